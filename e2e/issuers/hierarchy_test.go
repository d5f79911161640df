package issuers

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestIntermediatesChainToAnyDepthAcrossKeySpecs(t *testing.T) {
	env := harness.Shared(t)
	key := func(spec string) string { return env.Key(localkms.KeyOptions{Spec: spec}).ARN }
	// Children first: each waits for its parent.
	env.Issuer("third", key(localkms.P256), harness.ChildOf("second"))
	env.Issuer("second", key(localkms.Ed25519), harness.ChildOf("first"))
	env.Issuer("first", key(localkms.P384), harness.ChildOf("root"))
	env.WaitNotReady("kmsissuer/first", "ParentNotReady", "root")
	env.Issuer("root", key(localkms.RSA2048), "signatureAlgorithm: RSASSA_PSS_SHA_256")

	for issuer, intermediates := range map[string][]string{"first": {"first"}, "third": {"third", "second", "first"}} {
		env.Certificate(issuer, issuer, "dnsNames: [a.test]")
		issued := env.WaitCertificate(issuer)
		issued.Verify(t)
		harness.Lint(t, issued.Chain...)
		harness.ExpectCommonNames(t, issued.Chain[1:], intermediates...)
		harness.ExpectCommonNames(t, issued.Roots, "root")
	}
}

func TestIntermediateRenewsItself(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("root")
	env.ReadyIssuer("child", harness.ChildOf("root"), "{duration: 1h, renewBefore: 59m55s}")
	before := env.Issue("before", "child", harness.CSR(t, "a.test"))
	renewed := env.WaitForNewCACertificate("kmsissuer/child", before.Chain[1])
	if !renewed.NotAfter.After(before.Chain[1].NotAfter) {
		t.Errorf("the renewed certificate ends at %s, no later than the old one", renewed.NotAfter)
	}
	env.WaitEvent("kmsissuer/child", "CARenewed")
	harness.Verify(t, []*x509.Certificate{before.Leaf, renewed}, before.Roots)
}

func TestIntermediateNeverOutlivesItsParentAndSettles(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("root", "duration: 8760h")
	child, childKey := env.ReadyIssuer("child", harness.ChildOf("root"), "duration: 87600h")
	if ends, limit := child.Cert("status.certificate").NotAfter, root.Cert("status.certificate").NotAfter; ends.After(limit) {
		t.Errorf("the child ends at %s, after its parent at %s", ends, limit)
	}
	// Cut short, it is within its renewBefore from the start, and must not be renewed in a loop.
	signatures := env.Signatures(rootKey)
	harness.WaitPast(time.Now().Add(5 * time.Second)) // no CA is renewed sooner
	env.WaitForPass(child.Ref(), localkms.Match{Operation: "GetPublicKey", Key: childKey.ARN})
	env.ExpectNoMoreSignatures(rootKey, signatures)
}

func TestParentCyclesAreRefused(t *testing.T) {
	env := harness.Shared(t)
	parents := map[string]string{"self": "self", "a": "b", "b": "c", "c": "a"}
	for name, parent := range parents {
		env.Issuer(name, env.Key().ARN, harness.ChildOf(parent))
	}
	for name := range parents {
		env.WaitNotReady("kmsissuer/"+name, "ParentRefused", "cycle")
	}
	env.Patch("kmsissuer/c", "spec: {parentRef: null}")
	harness.ExpectCommonNames(t, env.Issue("leaf", "a", harness.CSR(t, "a.test")).Chain[1:], "a", "b")
}

func TestIssuerCannotHaveTwoKindsOfParent(t *testing.T) {
	env := harness.Shared(t)
	err := env.DryRun(env.Manifest("ca", "{keyId: alias/ca, commonName: ca, externalCA: {}}", harness.ChildOf("root")))
	harness.ExpectContains(t, fmt.Sprint(err), "parentRef", "externalCA")
}

func TestClusterIssuerSignsOnlyTheChildrenThatItLists(t *testing.T) {
	env := harness.Shared(t)
	parent, _ := env.ReadyIssuer("kmsclusterissuer/$NS", "policy: {allowedChildren: [$NS/listed, listed-$NS], allowAnyName: true}")
	env.ReadyIssuer("listed", harness.ClusterParent)
	env.ReadyIssuer("kmsclusterissuer/listed-$NS", harness.ClusterParent)
	env.Issue("leaf", "listed", harness.CSR(t, "a.test")).Verify(t)

	stranger := env.NewNamespace()
	for view, names := range map[*harness.Env][]string{env: {"unlisted", "listed-$NS", "kmsclusterissuer/unlisted-$NS"}, stranger: {"listed"}} {
		for _, name := range names {
			child := view.Issuer(name, env.Key().ARN, "parentRef: {kind: KMSClusterIssuer, name: "+parent.GetName()+"}")
			view.WaitNotReady(child.Ref(), "ParentRefused", "allowedChildren")
		}
	}

	env.Patch(parent.Ref(), "spec: {policy: null}")
	env.WaitNotReady("kmsissuer/listed", "ParentRefused", "allowedChildren")
	env.ExpectRequestWaits("late", "listed")
}

func TestParentIsNotFoundInAnotherNamespace(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("root")
	other := env.NewNamespace()
	other.WaitNotReady(other.Issuer("child", env.Key().ARN, harness.ChildOf("root")).Ref(), "ParentNotReady", "root")
}

func TestDescendantsStopWhenAnAncestorIsDeleted(t *testing.T) {
	env := harness.Shared(t)
	_, rootKey := env.ReadyIssuer("root")
	env.ReadyIssuer("child", harness.ChildOf("root"))
	env.ReadyIssuer("grandchild", harness.ChildOf("child"))
	env.Delete("kmsissuer/root")
	env.WaitNotReady("kmsissuer/grandchild", "ParentNotReady")
	env.ExpectRequestWaits("leaf", "grandchild")
	env.Issuer("root", rootKey.ARN)
	env.WaitIssued("leaf").Verify(t)
}

func TestIntermediateSignsWhileItsParentsKeyIsDisabled(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("root")
	env.ReadyIssuer("child", harness.ChildOf("root"))
	rootKey.Disable()
	env.LookAtKMSNow(root.Ref())
	env.WaitNotReady(root.Ref(), "KeyUnavailable")
	env.LookAtKMSNow("kmsissuer/child")
	env.Issue("leaf", "child", harness.CSR(t, "a.test")).Verify(t)
}

func TestChildrenFollowTheirRootsRotation(t *testing.T) {
	env := harness.Shared(t)
	_, oldKey := env.ReadyIssuer("root")
	env.ReadyIssuer("child", harness.ChildOf("root"))
	grandchild, _ := env.ReadyIssuer("grandchild", harness.ChildOf("child"))
	before := env.Issue("before", "grandchild", harness.CSR(t, "a.test"))

	newKey := env.Key()
	env.StageRotation("kmsissuer/root", newKey)
	env.WaitForRoots(grandchild.Ref(), oldKey, newKey)
	harness.Verify(t, env.Issue("during", "grandchild", harness.CSR(t, "a.test")).Chain, before.Roots)

	newRoot := env.SwitchNow("kmsissuer/root").Cert("status.certificate")
	env.WaitFor(grandchild.Ref(), "to chain to the new root", func(issuer harness.Object) error {
		return harness.GoVerify(append(issuer.Certs("status.certificate"), issuer.Certs("status.chain")...), []*x509.Certificate{newRoot})
	})
	after := env.Issue("after", "grandchild", harness.CSR(t, "a.test"))
	harness.Verify(t, after.Chain, []*x509.Certificate{newRoot})
	harness.Verify(t, before.Chain, after.Roots)

	env.Patch("kmsissuer/root", "spec: {"+harness.Distrusting(oldKey)+"}")
	env.WaitForRoots(grandchild.Ref(), newKey)
}

func TestNewIntermediateKeyUnderTheSameRootNeedsNoOverlap(t *testing.T) {
	env := harness.Shared(t)
	_, rootKey := env.ReadyIssuer("root")
	child, _ := env.ReadyIssuer("child", harness.ChildOf("root"))
	newKey := env.Key()
	env.Patch(child.Ref(), "spec: {keyId: "+newKey.ID+"}")
	env.WaitCondition(child.Ref(), "Ready", "True", "Issued")
	env.ExpectSignerIs("leaf", "child", newKey)
	env.WaitForRoots(child.Ref(), rootKey)
}

func TestMoveToAnotherRootIsStaged(t *testing.T) {
	env := harness.Shared(t)
	_, oldKey := env.ReadyIssuer("old")
	newRoot, newKey := env.ReadyIssuer("new")
	child, _ := env.ReadyIssuer("child", harness.ChildOf("old"))
	oldRoots := child.Certs("status.trustBundle")
	env.Patch(child.Ref(), "spec: {"+harness.ChildOf("new")+"}")
	env.WaitCondition(child.Ref(), "Ready", "True", "Rotating")
	env.WaitForRoots(child.Ref(), oldKey, newKey)
	harness.Verify(t, env.Issue("during", "child", harness.CSR(t, "a.test")).Chain, oldRoots)

	env.SwitchNow(child.Ref())
	after := env.Issue("after", "child", harness.CSR(t, "a.test"))
	if !bytes.Equal(after.Chain[1].RawIssuer, newRoot.Cert("status.certificate").RawSubject) {
		t.Errorf("the child is still under %s", after.Chain[1].Issuer)
	}
	after.Verify(t)
	env.WaitForRoots(child.Ref(), oldKey, newKey)
}

func TestOutgoingIntermediateIsRenewedDuringTheOverlap(t *testing.T) {
	env := harness.Shared(t)
	oldRoot, _ := env.ReadyIssuer("old")
	env.ReadyIssuer("new")
	child, _ := env.ReadyIssuer("child", harness.ChildOf("old"), "{duration: 1h, renewBefore: 59m55s}")
	env.Patch(child.Ref(), "spec: {"+harness.ChildOf("new")+"}")
	outgoing := env.WaitCondition(child.Ref(), "Ready", "True", "Rotating").Cert("status.certificate")
	env.WaitForNewCACertificate(child.Ref(), outgoing)
	harness.Verify(t, env.Issue("leaf", "child", harness.CSR(t, "a.test")).Chain, oldRoot.Certs("status.certificate"))
	env.WaitCondition(child.Ref(), "Ready", "True", "Rotating")
}

func TestIntermediateKeepsItsKeyUntilTheNewOneSigns(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("root")
	child, oldKey := env.ReadyIssuer("child", harness.ChildOf("root"))
	newKey := env.Key()
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: newKey.ARN}, Error: localkms.AccessDenied})
	env.Patch(child.Ref(), "spec: {keyId: "+newKey.ARN+"}")
	env.WaitCondition(child.Ref(), "Ready", "True", "ChangeBlocked", "kms:Sign")
	env.ExpectSignerIs("blocked", "child", oldKey)
	denial.Remove()
	env.WaitCondition(child.Ref(), "Ready", "True", "Issued")
	env.ExpectSignerIs("switched", "child", newKey)
}
