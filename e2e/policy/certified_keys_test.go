package policy

import (
	"crypto/x509"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const certifiedElsewhere = "signs only under that issuer"

// applyParent applies a cluster issuer that has the namespace's name and allows its child "ca".
func applyParent(env *harness.Env, specs ...string) harness.Object {
	env.T.Helper()
	policy := "policy: {allowedChildren: [$NS/ca], allowedDNSNames: ['*.team.test']}"
	parent, _ := env.ReadyIssuer("kmsclusterissuer/$NS", append([]string{policy}, specs...)...)
	return parent
}

func TestChildsKeySignsOnlyUnderItsClusterIssuer(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	parent := applyParent(env)
	child, key := env.ReadyIssuer("ca", harness.UnderClusterIssuer("$NS"))
	_, lowerKey := env.ReadyIssuer("lower", harness.ChildOf("ca"))
	expectRefused := func(name string, key *localkms.Key) {
		t.Helper()
		signatures := env.Signatures(key)
		env.WaitNotReady(env.Issuer(name, key.ARN, "commonName: ca").Ref(), "KeyNotAllowed", parent.GetName(), certifiedElsewhere)
		env.ExpectRequestWaits(name, name)
		env.ExpectNoMoreSignatures(key, signatures)
	}
	expectRefused("second", key)
	expectRefused("second-lower", lowerKey)

	env.Patch(child.Ref(), "spec: {parentRef: null, rotation: {overlap: 0s}}")
	env.WaitCondition(child.Ref(), "Ready", "True", "ChangeBlocked", certifiedElsewhere)
	env.Request("outside", "ca", harness.CSR(t, "other.test"))
	env.WaitFailed("outside", "allowedDNSNames")

	// With the child gone and the controller started again, only the saved keyring knows.
	env.DeleteAndWait("kmsissuer/lower")
	env.DeleteAndWait(child.Ref())
	env.Controller.Restart()
	expectRefused("third", key)
	env.Issuer("ca", key.ARN, "rotation: {overlap: 0s}")
	env.WaitCondition(child.Ref(), "Ready", "True", "ChangeBlocked", certifiedElsewhere)
	env.Request("again", "ca", harness.CSR(t, "other.test"))
	env.WaitFailed("again", "allowedDNSNames")

	// A team may leave with another key, and the first stays behind.
	own := env.GivenKey()
	env.Patch(child.Ref(), "spec: {keyId: "+own.ARN+"}")
	env.WaitCondition(child.Ref(), "Ready", "True", "Issued")
	env.ExpectSignerIs("free", "ca", own)
	expectRefused("fourth", key)
}

func TestKeyIsFreeOnceItsCertificateHasEnded(t *testing.T) {
	env := harness.SharedDefaults(t)
	applyParent(env)
	child, key := env.ReadyIssuer("ca", harness.UnderClusterIssuer("$NS"), "duration: 60s")
	env.DeleteAndWait(child.Ref())
	env.WaitNotReady(env.Issuer("second", key.ARN).Ref(), "KeyNotAllowed", certifiedElsewhere)
	root := env.WaitReady("kmsissuer/second")
	if ready := root.Time("status.conditions.0.lastTransitionTime"); ready.Before(child.Cert("status.certificate").NotAfter) {
		t.Errorf("it was Ready at %s, while the child's certificate was valid", ready)
	}
}

func TestKeyThatSignedAsARootIsNotCertifiedByAClusterIssuer(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	parent := applyParent(env)
	parentKey := env.KMS.Key(parent.Str("status.keyArn"))
	signatures := env.Signatures(parentKey)
	first, key := env.ReadyIssuer("first", "commonName: ca")
	stolen := env.Issue("stolen", "first", harness.CSR(t, "web.b.svc"))
	env.DeleteAndWait(first.Ref())
	env.Controller.Restart()
	issuer := env.Issuer("ca", key.ARN, harness.ClusterParent)
	env.WaitNotReady(issuer.Ref(), "KeyNotAllowed", env.Namespace+"/first", "a new key")

	// Nor can a root move there with the key that it has.
	env.WaitCondition(env.Issuer("ca", env.GivenKey().ARN).Ref(), "Ready", "True", "Issued")
	env.Patch(issuer.Ref(), "spec: {"+harness.ClusterParent+", rotation: {overlap: 0s}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "a new key")
	env.ExpectNoMoreSignatures(parentKey, signatures)

	env.Patch(issuer.Ref(), "spec: {keyId: "+env.GivenKey().ARN+"}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	inside, roots := env.Issue("inside", "ca", harness.CSR(t, "web.team.test")), parent.Certs("status.trustBundle")
	harness.Verify(t, inside.Chain, roots)
	if harness.GoVerify([]*x509.Certificate{stolen.Leaf, inside.Chain[1]}, roots) == nil {
		t.Error("what the team signed as a root chains to the cluster's root")
	}
}

func TestSecondIssuerOnAChildsKeyRevokesNothing(t *testing.T) {
	env := harness.SharedDefaults(t)
	applyParent(env)
	_, key := env.ReadyIssuer("ca", harness.ClusterParent)
	leaf := env.Issue("leaf", "ca", harness.CSR(t, "web.team.test")).Leaf
	// Only with credentials of its own can it have come by a CA.
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: env.Namespace}))
	twin := env.WaitReady(env.Issuer("twin", key.ARN, "{commonName: ca, crl: {}}", harness.OwnAWSSecret).Ref())
	env.Patch(twin.Ref(), "spec: {credentialsSecretRef: null}")
	env.WaitNotReady(twin.Ref(), "KeyNotAllowed", certifiedElsewhere)
	expectNoRevocation(env, "twin", leaf, key, certifiedElsewhere)
}

func expectNoRevocation(env *harness.Env, issuer string, leaf *x509.Certificate, key *localkms.Key, why string) {
	env.T.Helper()
	env.Barrier()
	signatures := env.Signatures(key)
	env.WaitNotReady(env.Revocation(issuer, leaf), "", why)
	env.ExpectNoMoreSignatures(key, signatures)
}

func TestIssuerWhoseKeyIsRefusedRevokesNothing(t *testing.T) {
	env := harness.SharedDefaults(t)
	ref := env.ApplyKMSKey("$NS", "allowedNamespaces: [$NS]")
	key := env.KeyOfKMSKey(ref)
	env.Issuer("ca", key.ARN, "crl: {}")
	leaf := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf

	env.Patch(ref, "spec: {allowedNamespaces: null}")
	env.WaitNotReady("kmsissuer/ca", "KeyNotAllowed")
	env.ExpectRequestWaits("late", "ca")
	expectNoRevocation(env, "ca", leaf, key, "may not use this key")
}

func TestCheckWarnsOfATeamWithItsOwnCredentialsAndNoNameConstraints(t *testing.T) {
	env := harness.SharedDefaults(t)
	const constraints = "nameConstraints: {permitted: {dnsDomains: [team.test]}}"
	bound, open, ambient := env, env.NewNamespace(), env.NewNamespace()
	applyParent(bound, constraints)
	applyParent(open)
	applyParent(ambient)
	for _, team := range []*harness.Env{bound, open} {
		team.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: team.Namespace}))
		// The team can take its own constraints away.
		team.ReadyIssuer("ca", harness.UnderClusterIssuer("$NS"), harness.OwnAWSSecret, constraints)
	}
	ambient.ReadyIssuer("ca", harness.UnderClusterIssuer("$NS"))

	const subject = "name constraints above KMSIssuer "
	report := env.CheckJSON()
	report.Expect("warn", subject+open.Namespace+"/ca", "credentials of its own", "nameConstraints")
	report.ExpectNothingAbout(subject+bound.Namespace, subject+ambient.Namespace)
}
