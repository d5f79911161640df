package pods

import (
	"fmt"
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func podsGetTheCommonNameOfTheirIssuer(env *harness.Env) {
	t := env.T
	issuer, _ := env.ReadyIssuer("kmsclusterissuer/$NS", `podCertificates: {commonName: "{serviceAccount}.{namespace}"}`,
		"policy: {allowedChildren: [$NS/greedy], childrenOnly: false}")
	signer := harness.SignerNameOf(issuer)
	env.RequestForPod("named", harness.PodRequest{Signer: signer})
	chain := env.WaitPodIssued("named")
	harness.Verify(t, chain, issuer.Certs("status.trustBundle"))
	harness.Lint(t, chain[0])
	harness.ExpectEqual(t, "the subject", chain[0].Subject, "CN=web."+env.Namespace)

	env.RequestForPod("dotted", harness.PodRequest{Signer: signer, Account: "db.other"})
	env.WaitPodAnswer("dotted", "Failed", "SigningError", "has a dot")
	env.RequestForPod("long", harness.PodRequest{Signer: signer, Account: strings.Repeat("a", 60)})
	env.WaitPodAnswer("long", "Failed", "SigningError", "over 64 characters")

	greedy, _ := env.ReadyIssuer("greedy", harness.ClusterParent, "podCertificates: {commonName: admin.kube-system}")
	env.RequestForPod("greedy", harness.PodRequest{Signer: harness.SignerNameOf(greedy)})
	env.WaitPodAnswer("greedy", "Denied", "PolicyRefused", "admin.kube-system")
	glued := env.Manifest("ca", `podCertificates: {commonName: "{namespace}-{serviceAccount}"}`)
	harness.ExpectContains(t, fmt.Sprint(env.DryRun(glued)), "a whole one may be")
}
