package revocation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestRevocationIsRefusedWithItsCause(t *testing.T) {
	env := harness.Shared(t)
	manifest := func(serial string) string {
		return env.Manifest("KMSRevocation/one", fmt.Sprintf("{issuerRef: {name: ca}, serialNumber: %q}", serial))
	}
	for _, serial := range []string{"", "00", "12g4", "-1", strings.Repeat("1", 41)} {
		harness.ExpectContains(t, fmt.Sprint(env.DryRun(manifest(serial))), "must be a serial number")
	}
	for _, serial := range []string{"serial=0ABC\n", "00 0a bc", "0xabc", "00:" + strings.Repeat("Ff:", 19) + "ff"} {
		harness.Must(t, env.DryRun(manifest(serial)))
	}
	for crl, message := range map[string]string{"{url: crl.test}": "base URL", "{url: 'http://a.test/?b'}": "base URL", "{lifetime: 9s}": "at least 10s", "{lifetime: 7d}": "no unit for days"} {
		harness.ExpectContains(t, fmt.Sprint(env.DryRun(env.Manifest("ca", "crl: "+crl))), message)
	}

	ref := env.Apply(manifest("0A:BC")).Ref()
	harness.ExpectContains(t, fmt.Sprint(env.TryApply(manifest("0A:BD"))), "cannot be edited")
	env.WaitNotReady(ref, "IssuerNotFound", "KMSIssuer "+env.Namespace+"/ca")
	issuer, _ := env.ReadyIssuer("ca")
	env.WaitNotReady(ref, "NoCRL", "spec.crl")
	env.WaitEvent(ref, "NoCRL")
	env.Patch(issuer.Ref(), "spec: {crl: {}}")
	if revocation := env.WaitCondition(ref, "Ready", "True", "Revoked", "0abc"); revocation.Time("status.revokedAt").Before(revocation.GetCreationTimestamp().Time) {
		t.Errorf("it was revoked before it was asked for:\n%s", revocation)
	}
	env.WaitNotReady(env.Revocation("ca", issuer.Cert("status.certificate")), "NotAllowed", "distrustedKeys")
}

func TestTenantRevokesOnlyItsOwnCertificates(t *testing.T) {
	env := harness.Shared(t)
	other, system, issuer := env.NewNamespace(), env.In(harness.ControllerNamespace), "kmsclusterissuer/"+env.Namespace
	_, key := env.ReadyIssuer(issuer, harness.WithCRL("$NS"), harness.AnyName)
	own, others := env.Issue("own", issuer, harness.CSR(t, "a.test")).Leaf, other.Issue("others", issuer, harness.CSR(t, "b.test")).Leaf

	env.WaitNotReady(env.Revocation(issuer, others), "NotAllowed", harness.ControllerNamespace)
	env.Delete(env.Revocation(issuer, others))
	// Its own CA with the cluster's name, and an issuer of the cluster's key that may read it but not sign.
	env.ReadyIssuer("namesake", "{commonName: $NS, crl: {}}")
	env.Revoke("namesake", others)
	reader := env.NewNamespace()
	reader.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: reader.Namespace, Actions: []string{"kms:GetPublicKey"}}))
	victim := env.Get(issuer)
	reader.Issuer("thief", key.ARN, harness.OwnAWSSecret, "{commonName: "+env.Namespace+", crl: {}}")
	reader.Patch("kmsissuer/thief", fmt.Sprintf("status: {certificate: %s, keyArn: %s}", victim.Str("status.certificate"), key.ARN), "status")
	reader.WaitNotReady(reader.Revocation("thief", others), "Pending", "does not list it yet")

	// As in a cluster that shares the CA, and never held the certificate.
	env.DeleteAndWait("certificaterequest/own")
	env.Revoke(issuer, own)
	harness.ExpectEqual(t, "the CRLs that list the other tenant's", system.WaitForCRLs(env.Namespace, 1, own).Listing(others), 0)
	system.Revoke(issuer, others)
	system.WaitForCRLs(env.Namespace, 1, own, others)
}

func TestRevokedCertificateIsReplacedAndItsLeakedKeyIsNotCertifiedAgain(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	leaked, neighbour := crlClient(env, "leaked", "ca"), crlClient(env, "neighbour", "ca")
	env.Revoke("ca", leaked.Leaf, "reason: keyCompromise")
	replacement := env.WaitForNewLeaf("leaked", leaked)
	harness.Must(t, harness.OpenSSLCheckCRLs(t, replacement, env.WaitForCRLs("crls", 1, leaked.Leaf)))
	harness.ExpectEqual(t, "the neighbour's serial", env.TLSSecret("neighbour").Leaf.SerialNumber.String(), neighbour.Leaf.SerialNumber.String())

	csr := harness.CSR(t, "a.test")
	env.Revoke("ca", env.Issue("first", "ca", csr).Leaf, "reason: superseded")
	env.Revoke("ca", env.Issue("second", "ca", csr).Leaf, "reason: keyCompromise")
	env.Request("third", "ca", csr)
	env.WaitFailed("third", "revoked", "rotationPolicy")
}

func TestRevokedIntermediateStopsUntilItHasANewKey(t *testing.T) {
	env := harness.Shared(t)
	root := "kmsclusterissuer/" + env.Namespace
	env.ReadyIssuer(root, harness.WithCRL("$NS"), "policy: {allowedChildren: [$NS/child], allowAnyName: true}")
	child, key := env.ReadyIssuer("child", harness.ClusterParent, harness.WithCRL("child"))
	env.ReadyIssuer("grandchild", harness.ChildOf("child"), harness.WithCRL("crls"))
	issued, revoked := env.Issue("before", "grandchild", harness.CSR(t, "a.test")), child.Cert("status.certificate")
	harness.Must(t, harness.OpenSSLCheckCRLs(t, issued, env.WaitForCRLs("crls", 3)))

	env.Revoke(root, revoked, "reason: superseded")
	env.ExpectRequestWaits("waits", "grandchild")
	env.WaitNotReady(child.Ref(), "Revoked", "new key")
	env.WaitNotReady("kmsissuer/grandchild", "ParentNotReady", "revoked")
	expectRevokedByOpenSSL(t, issued, env.WaitForCRLs("crls", 3, revoked))

	env.DeleteAndWait(child.Ref())
	env.Issuer("child", key.ARN, harness.ClusterParent, harness.WithCRL("child"))
	env.WaitNotReady(child.Ref(), "Revoked", "not certified again")
	env.Patch(child.Ref(), "spec: {keyId: "+env.Key().ARN+"}")
	after := env.WaitIssued("waits")
	harness.Eventually(t, "the new chain's CRLs", func() error {
		// The child came back with its CAs, so the revoked one's CRL is there too.
		return harness.OpenSSLCheckCRLs(t, after, env.WaitForCRLs("crls", 4, revoked))
	})
}
