package pods

import (
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// These run in TestPodCertificates.

// expectPodSignedBy reads the bundle only after the certificate, and does not wait for it.
func expectPodSignedBy(env *harness.Env, name string, issuer harness.Object, key *localkms.Key) {
	env.T.Helper()
	env.RequestForPod(name, harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	chain := env.WaitPodIssued(name)
	harness.Must(env.T, harness.SignedWith(chain[0], key))
	harness.Verify(env.T, chain, harness.ParseCerts(env.T, []byte(env.Get(harness.ClusterBundleOf(issuer)).Str("spec.trustBundle"))))
}

func clusterBundleFollowsARotation(env *harness.Env) {
	// Kubernetes would refuse the whole bundle for this one.
	notACA, _ := harness.SelfSigned(env.T, x509.Certificate{DNSNames: []string{"pinned.test"}})
	issuer, first := env.ReadyIssuer("kmsclusterissuer/$NS", forPods, fmt.Sprintf("trustBundle: {clusterTrustBundle: true, additionalRoots: %q}", notACA))
	bundle := harness.ClusterBundleOf(issuer)
	expectPodSignedBy(env, "first", issuer, first)
	harness.ExpectEqual(env.T, "the signer name", env.Get(bundle).Str("spec.signerName"), harness.SignerNameOf(issuer))

	env.Patch(bundle, fmt.Sprintf("spec: {trustBundle: %q}", harness.CertsPEM(harness.NewOutsideRoot(env.T, "stray").Cert)))
	env.WaitForClusterBundle(issuer, first)
	env.Delete(bundle)
	env.WaitForClusterBundle(issuer, first)

	second := env.Key()
	env.StageRotation(issuer.Ref(), second)
	env.WaitForClusterBundle(issuer, first, second)
	expectPodSignedBy(env, "staged", issuer, first)
	env.Patch(issuer.Ref(), "spec: {rotation: {overlap: 0s, retireAfter: 5s}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	expectPodSignedBy(env, "switched", issuer, second)
	env.WaitForCounts(issuer.Ref(), harness.Counts{Total: 3, Outdated: 2})
	env.WaitForClusterBundle(issuer, first, second)
	env.Delete("podcertificaterequest/first")
	env.Delete("podcertificaterequest/staged")
	env.WaitForCounts(issuer.Ref(), harness.Counts{Total: 1})
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued", harness.HeldByPods)
	env.WaitForClusterBundle(issuer, first, second)
	env.Patch(issuer.Ref(), "spec: {"+harness.Distrusting(first)+"}")
	env.WaitForClusterBundle(issuer, second)

	env.Patch(issuer.Ref(), fmt.Sprintf("spec: {trustBundle: {distrustedKeys: [%q, %q]}}", first.PublicKeySHA256(), second.PublicKeySHA256()))
	env.WaitGone(bundle)
	third := env.Key()
	env.Patch(issuer.Ref(), "spec: {keyId: "+third.ARN+"}")
	env.WaitForClusterBundle(issuer, third)
	expectPodSignedBy(env, "recovered", issuer, third)
}

const frozenBundle = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $NS}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [certificates.k8s.io], apiVersions: ["*"], resources: [clustertrustbundles], operations: [UPDATE]}]
  validations: [{expression: "!object.metadata.name.contains('$NS')", message: frozen}]
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS, validationActions: [Deny]}}`

func unpublishedRootSignsForNoPod(env *harness.Env) {
	issuer, old := env.ReadyIssuer("kmsclusterissuer/$NS", forPods, withClusterBundle)
	binding := env.Apply(frozenBundle)
	harness.Eventually(env.T, "the bundle to be frozen", func() error {
		if _, err := env.TryPatch(harness.ClusterBundleOf(issuer), "metadata: {labels: {probe: a}}"); err == nil || !strings.Contains(err.Error(), "frozen") {
			return errors.Join(errors.New("it is not"), err)
		}
		return nil
	})
	next := env.Key()
	env.Patch(issuer.Ref(), "spec: {keyId: "+next.ARN+", rotation: {overlap: 0s}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "waits until it is in the trust bundle's ClusterTrustBundle", "frozen")
	expectPodSignedBy(env, "meanwhile", issuer, old)

	env.Delete(binding.Ref())
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	expectPodSignedBy(env, "after", issuer, next)
	env.WaitForClusterBundle(issuer, old, next)
}

func clusterBundleOutlivesItsIssuer(env *harness.Env) {
	issuer, old := env.ReadyIssuer("kmsclusterissuer/$NS", forPods, withClusterBundle)
	next := env.Key()
	env.StageRotation(issuer.Ref(), next)
	env.DeleteAndWait(issuer.Ref())
	env.Issuer(issuer.Ref(), next.ARN, forPods, withClusterBundle)
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Rotating")
	expectPodSignedBy(env, "still-old", issuer, old)
	env.WaitForClusterBundle(issuer, old, next)
}
