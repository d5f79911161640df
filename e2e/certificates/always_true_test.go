package certificates

import (
	"crypto/x509"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestRootDeletedInMidRotationCarriesOnWithItsChildren(t *testing.T) {
	env := harness.Shared(t)
	root, oldKey := env.ReadyIssuer("root", harness.WithConfigMap)
	env.ReadyIssuer("child", harness.ChildOf("root"))
	newKey := env.Key()
	signsAt := env.StageRotation(root.Ref(), newKey).Str("status.rotation.signsAt")

	env.DeleteAndWait(root.Ref())
	env.Issuer("root", newKey.ARN, harness.WithConfigMap)
	again := env.WaitCondition(root.Ref(), "Ready", "True", "Rotating")
	env.WaitEvent(root.Ref(), "RootsInherited")
	harness.ExpectEqual(t, "the time of the switch", again.Str("status.rotation.signsAt"), signsAt)
	env.ExpectSignerIs("direct", "root", oldKey)
	harness.Verify(t, env.Issue("during", "child", harness.CSR(t, "a.test")).Chain, env.WaitForBundle("roots", oldKey, newKey))

	env.SwitchNow(root.Ref())
	env.ExpectSignerIs("after", "root", newKey)
}

func TestRootAppliedAgainWithAnotherKeyStartsARotation(t *testing.T) {
	env := harness.SharedDefaults(t)
	root, oldKey := env.ReadyIssuer("root", harness.WithConfigMap)
	env.WaitForBundle("roots", oldKey)
	env.DeleteIssuer(root)
	env.Delete("configmap/roots")
	_, newKey := env.ReadyIssuer("root", harness.WithConfigMap)
	env.WaitForBundle("roots", oldKey, newKey)
	env.ExpectSignerIs("leaf", "root", oldKey)
}

func TestChildIsCertifiedAgainWhenItsParentsKeyIdentifierChanges(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("root")
	child, _ := env.ReadyIssuer("child", harness.ChildOf("root"), "duration: 4000h")
	outside := harness.NewOutsideRoot(t, "corporate")
	certified := outside.Certify("root", rootKey.Signer().Public(), func(cert *x509.Certificate) { cert.SubjectKeyId = []byte("twenty bytes by SHA1") })
	env.Patch(root.Ref(), "spec: {rotation: {overlap: 0s}, "+harness.ExternalChain(certified, outside.Cert)+"}")
	env.WaitForNewCACertificate(child.Ref(), child.Cert("status.certificate"))
	harness.Verify(t, env.Issue("leaf", "child", harness.CSR(t, "a.test")).Chain, []*x509.Certificate{outside.Cert})
}

func TestIntermediateMovedThroughCrossSignedRootsKeepsThemAll(t *testing.T) {
	env := harness.Shared(t)
	key, middle := env.Key(), harness.NewOutsideRoot(t, "middle")
	ours := middle.Certify("ca", key.Signer().Public())
	var leaves []harness.Issued
	for _, name := range []string{"r1", "r2", "r3"} {
		root := harness.NewOutsideRoot(t, name)
		env.WaitReady(env.Issuer("ca", key.ARN, "rotation: {overlap: 0s}", harness.ExternalChain(ours, root.Certify("middle", middle.Key.Public()), root.Cert)).Ref())
		leaves = append(leaves, env.Issue(name, "ca", harness.CSR(t, "a.test")))
	}
	harness.ExpectCommonNames(t, leaves[2].Roots, "r3", "r1", "r2")
	harness.Verify(t, leaves[0].Chain, leaves[2].Roots)
}

func TestChildKeepsEveryRootOfADeletedParent(t *testing.T) {
	env := harness.Shared(t)
	partner, partnerKey := env.ReadyIssuer("partner")
	root, oldKey := env.ReadyIssuer("root", fmt.Sprintf("trustBundle: {additionalRoots: %q}", partner.Bytes("status.certificate")))
	child, _ := env.ReadyIssuer("child", harness.ChildOf("root"), harness.WithConfigMap)
	newKey := env.Key()
	env.StageRotation(root.Ref(), newKey)
	env.WaitForBundle("roots", oldKey, newKey, partnerKey)

	env.Delete(root.Ref())
	orphan := env.WaitNotReady(child.Ref(), "ParentNotReady")
	harness.Must(t, harness.HaveKeys(orphan.Certs("status.trustBundle"), oldKey, newKey, partnerKey))
	env.WaitForBundle("roots", oldKey, newKey, partnerKey)
}

func TestNewRootWaitsForAConfigMapThatCannotBeWritten(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca", harness.WithConfigMap)
	env.WaitForBundle("roots", oldKey)
	env.Patch("configmap/roots", "immutable: true")
	newKey := env.Key()
	env.Patch(issuer.Ref(), "spec: {keyId: "+newKey.ARN+", rotation: {overlap: 0s}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "ConfigMap", "immutable")
	env.ExpectSignerIs("blocked", "ca", oldKey)

	env.Delete("configmap/roots")
	env.WaitForBundle("roots", oldKey, newKey)
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	env.ExpectSignerIs("after", "ca", newKey)
}

func TestClusterIssuerWithBrokenCredentialsStillClosesItsKey(t *testing.T) {
	t.Parallel()
	for name, identity := range map[string]string{
		"missing Secret": "credentialsSecretRef: {name: missing-$NS}",
		"unknown role":   "roleArn: arn:aws:iam::" + localkms.DefaultAccount + ":role/missing-$NS",
	} {
		t.Run(name, func(t *testing.T) {
			env := harness.Shared(t)
			key := env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
			tenant := env.WaitReady(env.Issuer("ca", key.ARN).Ref())
			env.WaitNotReady(env.Issuer("kmsclusterissuer/$NS", "alias/$NS", identity).Ref(), "CredentialsUnavailable")
			env.WaitNotReady(tenant.Ref(), "KeyNotAllowed", "KMSClusterIssuer")
			env.ExpectRequestWaits("leaf", "ca")
		})
	}
}

func TestCARenewedMoreOftenThanTheLimitIsRefusedAndKeepsItsRoot(t *testing.T) {
	env := harness.Shared(t)
	env.WaitNotReady(env.Issuer("brief", env.Key().ARN, "duration: 3s").Ref(), "InvalidSpec", "5s")
	issuer, key := env.ReadyIssuer("ca")
	env.Patch(issuer.Ref(), "spec: {renewBefore: 26279h59m59s}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "5s")
	env.ExpectSignerIs("leaf", "ca", key)
	env.ExpectNoMoreSignatures(key, 2)
}

func TestHierarchyEndsAtTenLevels(t *testing.T) {
	env := harness.Shared(t)
	env.Issuer("level1", env.Key().ARN)
	for level := 2; level <= 12; level++ {
		env.Issuer(fmt.Sprint("level", level), env.Key().ARN, harness.ChildOf(fmt.Sprint("level", level-1)))
	}
	env.Issue("leaf", "level10", harness.CSR(t, "a.test")).Verify(t)
	env.WaitNotReady("kmsissuer/level11", "LimitExceeded", "10 levels")
	env.WaitNotReady("kmsissuer/level12", "LimitExceeded", "10 levels")
}

func TestRenamingsStopBeforeStatusOutgrowsEtcd(t *testing.T) {
	env := harness.Shared(t)
	units := make([]string, 100)
	for i := range units {
		units[i] = fmt.Sprintf("unit-%059d", i)
	}
	issuer, key := env.ReadyIssuer("ca", "{rotation: {overlap: 0s}, subject: {organizationalUnits: ["+strings.Join(units, ",")+"]}}")
	first := env.Issue("first", "ca", harness.CSR(t, "a.test"))
	for i := range 19 {
		env.Patch(issuer.Ref(), fmt.Sprintf("spec: {commonName: name-%d}", i))
		env.WaitReady(issuer.Ref())
	}
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "limit of 128 KiB")
	harness.Verify(t, first.Chain, env.ExpectSignerIs("last", "ca", key).Roots)
}
