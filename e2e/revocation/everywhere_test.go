package revocation

import (
	"crypto/x509"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestARevocationFromGitHoldsInAClusterThatNeverSawTheCertificate(t *testing.T) {
	first := harness.Shared(t)
	second := harness.Beside(t, harness.Options{NoCertManager: true, NoController: true})
	second.KMS = first.KMS
	second.Controller = second.StartController(harness.ControllerOptions{})
	name, rootKey, childKey := first.Namespace, first.Key(), first.Key()
	root, child := "kmsclusterissuer/"+name, "kmsclusterissuer/"+name+"-child"
	for _, cluster := range []*harness.Env{first, second} {
		cluster.Issuer(root, rootKey.ARN, harness.WithCRL(name), "policy: {allowAnyName: true, allowedChildren: ["+name+"-child, "+name+"-own]}")
		cluster.WaitReady(cluster.Issuer(child, childKey.ARN, harness.UnderClusterIssuer(name), harness.WithCRL(name+"-child"), "duration: 4000h").Ref())
	}
	forGit := func(args ...string) string {
		manifest, _ := adminRevoker(first).revoke(nil, append(args, "--dry-run", "-o", "yaml")...)
		return manifest
	}
	home := second.In(harness.ControllerNamespace)

	// The second cluster lacks the namespace of the leaked certificate.
	csr := harness.CSRFrom(t, &x509.CertificateRequest{DNSNames: []string{"a.test"}}, harness.NewKey(t))
	leaked := first.Issue("leaked", child, csr)
	revocation := home.WaitReady(home.Apply(forGit("cr/leaked", "-n", name, "--reason=keyCompromise")).Ref())
	harness.ExpectEqual(t, "the end of its entry", revocation.Time("status.notAfter").UTC(), leaked.Leaf.NotAfter)
	expectRevokedByOpenSSL(t, leaked, home.WaitForCRLs(name+"-child", 2, leaked.Leaf))
	table, err := home.Kubectl("get", "kmsrevocations")
	harness.Must(t, err)
	harness.ExpectEqual(t, "the serial's count in the name and in its column", strings.Count(table, revokedSerial(leaked.Leaf)), 2)
	second.Request("again", child, csr)
	second.Approve("again")
	second.WaitFailed("again", "this key was revoked")

	// Where the issuer has another intermediate, it refuses the key all the same.
	own := "kmsclusterissuer/" + name + "-own"
	first.WaitReady(first.Issuer(own, first.Key().ARN, harness.UnderClusterIssuer(name), harness.WithCRL(name+"-own")).Ref())
	second.WaitReady(second.Issuer(own, first.Key().ARN, harness.UnderClusterIssuer(name), harness.WithCRL(name+"-own")).Ref())
	otherCSR := harness.CSR(t, "c.test")
	first.Issue("elsewhere", own, otherCSR)
	home.WaitCondition(home.Apply(forGit("cr/elsewhere", "-n", name, "--reason=keyCompromise")).Ref(), "Ready", "True", "OtherCA")
	second.Request("elsewhere", own, otherCSR)
	second.Approve("elsewhere")
	second.WaitFailed("elsewhere", "this key was revoked")

	// It has two certificates of its own for the intermediate's key, of which the older lives only in a chain.
	older := second.Get(child).Cert("status.certificate")
	second.Request("below", child, harness.CSR(t, "b.test"))
	second.Approve("below")
	below := second.WaitIssued("below")
	second.Controller.WaitMetric(1, "kms_issuer_certificates", `name="`+name+`-child"`)
	second.Patch(child, "spec: {duration: 5000h}")
	newer := second.WaitForNewCACertificate(child, older)
	second.Apply(forGit(child))
	second.WaitNotReady(child, "Revoked")
	crls := home.WaitForCRLs(name+"-child", 2, first.Get(child).Cert("status.certificate"), older, newer)
	expectRevokedByOpenSSL(t, below, crls)
}

func TestARevocationSaysWhatIsWrongWithItsCertificate(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	env.ReadyIssuer("other", "commonName: ca")
	holding := func(name string, pem []byte, specs ...string) string {
		return env.Manifest("KMSRevocation/"+name, append(specs, fmt.Sprintf("{issuerRef: {name: ca}, certificate: %q}", pem))...)
	}
	foreign := harness.CertsPEM(env.Issue("foreign", "other", harness.CSR(t, "a.test")).Leaf)
	env.WaitNotReady(env.Apply(holding("foreign", foreign)).Ref(), "NotAllowed", "does not have the CA")
	env.WaitNotReady(env.Apply(holding("cut", foreign[:200])).Ref(), "InvalidSpec", "certificate is cut short")
	for _, manifest := range []string{holding("both", foreign, "serialNumber: '1'"), env.Manifest("KMSRevocation/neither", "issuerRef: {name: ca}")} {
		harness.ExpectContains(t, fmt.Sprint(env.DryRun(manifest)), "either certificate or serialNumber")
	}
}

func TestRevokeWithTheFileBarsAKeyThatItsSerialDidNot(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	csr := harness.CSR(t, "a.test")
	leaked := env.Issue("leaked", "ca", csr).Leaf
	env.DeleteAndWait("certificaterequest/leaked")
	admin := adminRevoker(env)
	admin.revoke(nil, "--serial", revokedSerial(leaked), "--reason=keyCompromise", "-n", env.Namespace)
	_, stderr := admin.revoke(harness.CertsPEM(leaked), "--file=-", "--reason=keyCompromise")
	harness.ExpectContains(t, stderr, "-keycompromise-pem")
	env.Request("again", "ca", csr)
	env.WaitFailed("again", "this key was revoked")
}
