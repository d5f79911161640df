package pods

import (
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func onlyAClusterIssuerWidensTheDefaultListForPods(env *harness.Env) {
	const names = `podCertificates: {trustDomain: example.org, dnsNames: ["{serviceAccount}.{namespace}.pods.test"]}`
	parent, _ := env.ReadyIssuer("kmsclusterissuer/$NS", names, "policy: {allowedChildren: [$NS/same, $NS/greedy], childrenOnly: false}")
	same, _ := env.ReadyIssuer("same", harness.ClusterParent, names)
	greedy, _ := env.ReadyIssuer("greedy", harness.ClusterParent, "podCertificates: {dnsNames: [server.dc1.consul]}")
	host := "web." + env.Namespace + ".pods.test"

	for _, issuer := range []harness.Object{parent, same} {
		env.RequestForPod(issuer.GetName(), harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
		harness.ExpectEqual(env.T, "the DNS names", env.WaitPodIssued(issuer.GetName())[0].DNSNames, []string{host})
	}
	env.RequestForPod("greedy", harness.PodRequest{Signer: harness.SignerNameOf(greedy)})
	env.WaitPodAnswer("greedy", "Denied", "PolicyRefused", "default policy", "server.dc1.consul")

	env.Request("no-pod", parent.Ref(), harness.CSR(env.T, host))
	env.Approve("no-pod")
	env.WaitFailed("no-pod", "default policy", host)
}

func podWaitsForTheCAThatMaySignItsNames(env *harness.Env) {
	issuer, _ := env.ReadyIssuer("ca", forPods, "nameConstraints: {permitted: {dnsDomains: [old.test]}}")
	env.Patch(issuer.Ref(), "spec: {keyId: "+env.Key().ARN+", podCertificates: {dnsNames: [new.test]}, nameConstraints: {permitted: {dnsDomains: [new.test]}}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Rotating")

	env.RequestForPod("web", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	env.WaitEvent("pod/web", "CertificatePending", "new.test", "name constraints")
	expectUnanswered(env, "web")

	switched := env.SwitchNow(issuer.Ref())
	harness.Verify(env.T, env.WaitPodIssued("web"), switched.Certs("status.certificate"))
}
