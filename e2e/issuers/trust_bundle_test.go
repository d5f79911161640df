package issuers

import (
	"crypto/x509"
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestTrustBundleIsKeptCurrentAndRepaired(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca", "trustBundle: {configMapName: roots}")
	env.WaitForBundle("roots", oldKey)
	newKey := env.Key()
	env.StageRotation(issuer.Ref(), newKey)
	env.WaitForBundle("roots", oldKey, newKey)

	env.Patch("configmap/roots", "data: {ca.crt: spoiled}")
	env.WaitForBundle("roots", oldKey, newKey)
	env.Delete("configmap/roots")
	env.WaitForBundle("roots", oldKey, newKey)
	if owners := env.Get("configmap/roots").GetOwnerReferences(); len(owners) != 0 {
		t.Errorf("the bundle would be collected with %v", owners)
	}
}

func TestTrustBundleNeverOverwritesAnothersConfigMap(t *testing.T) {
	env := harness.Shared(t)
	env.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: users}, data: {ca.crt: theirs}}")
	_, ownerKey := env.ReadyIssuer("owner", "trustBundle: {configMapName: issuers}")
	env.WaitForBundle("issuers", ownerKey)

	for _, name := range []string{"users", "issuers"} {
		before := env.Get("configmap/" + name)
		intruder, key := env.ReadyIssuer("intruder-"+name, "trustBundle: {configMapName: "+name+"}")
		env.WaitEvent(intruder.Ref(), "TrustBundleConflict", name)
		env.WaitCondition(intruder.Ref(), "Ready", "True", "", "ConfigMap", name)
		env.ExpectSignerIs(name, intruder.GetName(), key)
		if after := env.Get(before.Ref()); after.GetResourceVersion() != before.GetResourceVersion() {
			t.Errorf("the ConfigMap was changed:\n%s", after)
		}
	}
}

func TestDistrustedRootLeavesAtOnceEvenFromAdditionalRoots(t *testing.T) {
	env := harness.Shared(t)
	issuer, compromised := env.ReadyIssuer("ca", "trustBundle: {configMapName: roots}")
	partner, partnerKey := env.ReadyIssuer("partner")
	additional := append(issuer.Bytes("status.certificate"), partner.Bytes("status.certificate")...)
	env.Patch(issuer.Ref(), fmt.Sprintf("spec: {trustBundle: {additionalRoots: %q}}", additional))
	env.WaitForBundle("roots", compromised, partnerKey)
	forged := env.ExpectSignerIs("forged", "ca", compromised)

	// The manual's procedure.
	compromised.Disable()
	fingerprint, replacement := harness.KeyFingerprint(issuer.Cert("status.certificate")), env.Key()
	env.Patch(issuer.Ref(), fmt.Sprintf("spec: {keyId: %s, rotation: {overlap: 0s}, trustBundle: {distrustedKeys: [%q]}}", replacement.ARN, fingerprint))
	roots := env.WaitForBundle("roots", replacement, partnerKey)
	if harness.OpenSSLVerify(t, forged.Chain, roots) == nil {
		t.Error("a certificate of the distrusted key still verifies")
	}
	harness.Must(t, harness.HaveKeys(env.ExpectSignerIs("after", "ca", replacement).Roots, replacement, partnerKey))
}

func TestDistrustedKeyNeverSigns(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("root", "trustBundle: {configMapName: roots}")
	child, childKey := env.ReadyIssuer("child", harness.ChildOf("root"))
	env.WaitForBundle("roots", rootKey)
	rootSignatures := env.Signatures(rootKey)

	env.Patch(root.Ref(), "spec: {"+harness.Distrusting(childKey)+"}")
	env.WaitNotReady(child.Ref(), "KeyDistrusted")
	env.ExpectRequestWaits("by-child", "child")

	env.Patch(root.Ref(), "spec: {"+harness.Distrusting(rootKey)+"}")
	env.WaitNotReady(root.Ref(), "KeyDistrusted")
	env.WaitForBundle("roots")
	env.ExpectRequestWaits("by-root", "root")
	env.ExpectNoMoreSignatures(childKey, 0)
	env.ExpectNoMoreSignatures(rootKey, rootSignatures)
}

func TestNewGrandchildNeverGetsAKeyThatTheRootDistrusts(t *testing.T) {
	env := harness.Shared(t)
	compromised := env.Key()
	env.ReadyIssuer("root", harness.Distrusting(compromised))
	_, childKey := env.ReadyIssuer("child", harness.ChildOf("root"))
	env.WaitNotReady(env.Issuer("grandchild", compromised.ARN, harness.ChildOf("child")).Ref(), "KeyDistrusted")
	env.ExpectNoMoreSignatures(childKey, 0)
}

func TestChildrenLeaveADistrustedRootForItsReplacement(t *testing.T) {
	env := harness.Shared(t)
	root, compromised := env.ReadyIssuer("root")
	env.ReadyIssuer("child", harness.ChildOf("root"))
	env.ReadyIssuer("grandchild", harness.ChildOf("child"), "trustBundle: {configMapName: roots}")
	compromised.Disable()
	replacement := env.Key()
	env.Patch(root.Ref(), "spec: {keyId: "+replacement.ARN+", rotation: {overlap: 0s}, "+harness.Distrusting(compromised)+"}")
	roots := env.WaitForBundle("roots", replacement)
	harness.Verify(t, env.Issue("leaf", "grandchild", harness.CSR(t, "a.test")).Chain, roots)
}

func TestNewRootTakesItsKeyIdentifierFromAdditionalRoots(t *testing.T) {
	env := harness.Shared(t)
	earlier := harness.NewOutsideRoot(t, "ca", func(c *x509.Certificate) { c.SubjectKeyId = []byte("of another method") })
	key := env.Key(localkms.KeyOptions{Material: earlier.Key})
	env.Issuer("ca", key.ARN, fmt.Sprintf("trustBundle: {additionalRoots: %q}", harness.CertsPEM(earlier.Cert)))
	harness.Verify(t, env.Issue("new", "ca", harness.CSR(t, "a.test")).Chain, []*x509.Certificate{earlier.Cert})
	harness.Verify(t, []*x509.Certificate{earlier.Subordinate("old").Cert}, env.Get("kmsissuer/ca").Certs("status.certificate"))
}

func TestDistrustTakesEffectWhileKMSIsDown(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca", "trustBundle: {configMapName: roots}")
	newKey := env.Key()
	env.StageRotation(issuer.Ref(), newKey)
	env.SwitchNow(issuer.Ref())
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: newKey.ARN}, Error: localkms.Unavailable})
	env.LookAtKMSNow(issuer.Ref())
	env.Patch(issuer.Ref(), "spec: {"+harness.Distrusting(oldKey)+"}")
	env.WaitForBundle("roots", newKey)
}

func TestClusterRestoredFromGitTrustsAndIsTrustedAsBefore(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	fromGit := func(rootSpec string) {
		for _, name := range []string{"old", "new", "child"} {
			env.ApplyKMSKey("$NS-" + name)
		}
		env.Issuer("root", "alias/$NS-old", rootSpec)
		env.Issuer("child", "alias/$NS-child", harness.ChildOf("root"))
	}
	fromGit("{}")
	first := env.Issue("first", "child", harness.CSR(t, "a.test"))
	oldKey, newKey := env.KeyOfKMSKey("kmskey/$NS-old"), env.KeyOfKMSKey("kmskey/$NS-new")
	bothRoots := env.StageRotation("kmsissuer/root", newKey).Bytes("status.trustBundle")
	midRotation := fmt.Sprintf("{keyId: alias/$NS-new, trustBundle: {configMapName: roots, additionalRoots: %q}}", bothRoots)
	fromGit(midRotation)
	env.WaitForRoots("kmsissuer/child", oldKey, newKey)
	before := env.Issue("before", "child", harness.CSR(t, "a.test"))

	env.WaitForBundle("roots", oldKey, newKey)
	env.Controller.Stop()
	for _, issuer := range env.List("kmsissuers") {
		env.In(harness.ControllerNamespace).DeleteAndWait(harness.SavedKeyring(issuer))
	}
	for _, ref := range []string{"kmsissuer/child", "kmsissuer/root", "configmap/roots", "kmskey/$NS-old", "kmskey/$NS-new", "kmskey/$NS-child"} {
		env.Patch(ref, "metadata: {finalizers: null}")
		env.DeleteAndWait(ref)
	}
	fromGit(midRotation)
	env.Controller.Start()

	after := env.Issue("after", "child", harness.CSR(t, "a.test"))
	harness.Verify(t, after.Chain, before.Roots)
	harness.Verify(t, first.Chain, after.Roots)
	harness.Verify(t, first.Chain, env.WaitForBundle("roots", oldKey, newKey))
	env.ExpectKeysMade(3)
}
