package rotation

import (
	"crypto/x509"
	"maps"
	"slices"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// triggers counts the controller's accepted writes to each Certificate of the namespace.
func triggers(env *harness.Env, calls []harness.APICall) map[string]int {
	counts := map[string]int{}
	for _, call := range calls {
		if call.Resource == "certificates/status" && call.Namespace == env.Namespace && call.Code == 200 {
			counts[call.Name]++
		}
	}
	return counts
}

// expectTriggersAtMost goes by our writes and not by revisions: with a stale cache, cert-manager sometimes issues again by itself.
func expectTriggersAtMost(env *harness.Env, most int, apiCalls func() []harness.APICall) {
	env.T.Helper()
	env.Barrier()
	counts := triggers(env, apiCalls())
	if len(counts) == 0 || slices.Max(slices.Collect(maps.Values(counts))) > most {
		env.T.Errorf("expected at most %d triggers for each Certificate, got %v", most, counts)
	}
}

// The overlap is far shorter than the pace needs, so only the wait for the Certificates keeps them connected.
func TestOneEditMovesEveryWorkloadToANewRootWithNoFailedHandshake(t *testing.T) {
	env := harness.Shared(t)
	const root = "kmsclusterissuer/$NS"
	env.ReadyIssuer("KMSClusterIssuer/$NS", "policy: {allowedChildren: [$NS/team], childrenOnly: false, allowAnyName: true}", "reissue: {perMinute: 90}", "rotation: {overlap: 1s, retireAfter: 0s}")
	env.ReadyIssuer("team", harness.ClusterParent)
	names := []string{"api", "db", "web", "job"}
	env.Workloads("KMSClusterIssuer/$NS", names[:2]...)
	env.Workloads("team", names[2:]...)

	apiCalls, next := env.RecordAPICalls(), env.Key()
	env.HandshakeUntil(names,
		func() { env.Patch(root, "spec: {keyId: "+next.ARN+"}") },
		func(_ string, held harness.Issued) bool { return harness.HaveKeys(held.Roots, next) == nil })

	env.WaitForCounts(root, harness.Counts{Total: 4})
	env.WaitForCounts("kmsissuer/team", harness.Counts{Total: 2})
	env.WaitEvent(root, "RootRetired")
	// One each for the new root, the switch and the old root's leaving.
	expectTriggersAtMost(env, 3, apiCalls)
	for _, name := range names {
		env.TLSSecret(name).Verify(t)
	}
}

func TestReissueFollowsAnOutsideCAToANewRoot(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key()
	chainUnder := func(root harness.OutsideCA) string {
		return harness.ExternalChain(root.Certify("ca", key.Signer().Public()), root.Cert)
	}
	old, next := harness.NewOutsideRoot(t, "old"), harness.NewOutsideRoot(t, "next")
	env.Issuer("ca", key.ARN, chainUnder(old), "reissue: {}", "rotation: {overlap: 1s, retireAfter: 0s}")
	names := []string{"client", "server"}
	env.Workloads("ca", names...)

	env.HandshakeUntil(names,
		func() { env.Patch("kmsissuer/ca", "spec: {"+chainUnder(next)+"}") },
		func(_ string, held harness.Issued) bool {
			return slices.EqualFunc(held.Roots, []*x509.Certificate{next.Cert}, (*x509.Certificate).Equal)
		})
}

func TestCrashesDuringAReissueCauseNoSecondIssuance(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	_, stolen := env.ReadyIssuer("ca", "reissue: {perMinute: 120}")
	names := []string{"a", "b", "c", "d", "e"}
	env.Workloads("ca", names...)
	apiCalls, next := env.RecordAPICalls(), env.Key()

	env.ReplaceStolenKey("kmsissuer/ca", stolen, next)
	// Just after a trigger, then just after an issuance, and at the end.
	harness.WaitForCount(t, "triggers", 1, func() int { return len(triggers(env, apiCalls())) })
	env.Controller.Crash()
	env.WaitForLeaves(next, "b")
	env.Controller.Crash()
	env.WaitForLeaves(next, names...)
	env.Controller.Crash()

	env.WaitForCounts("kmsissuer/ca", harness.Counts{Total: 5})
	expectTriggersAtMost(env, 1, apiCalls)
	for _, call := range apiCalls() {
		if call.Resource == "secrets" && call.Verb != "get" {
			t.Errorf("the controller may only read a Secret by name, but did %v", call)
		}
	}
}

func TestAFailingCertificateHoldsUpNeitherTheOthersNorTheSwitch(t *testing.T) {
	env := harness.Shared(t)
	const ca = "kmsissuer/ca"
	_, old := env.ReadyIssuer("ca", "reissue: {}", "rotation: {overlap: 1s, retireAfter: 0s}")
	env.Workloads("ca", "bad", "good")

	next := env.Key()
	env.Patch(ca, "spec: {keyId: "+next.ARN+", policy: {deniedDNSNames: [bad.test]}}")
	env.WaitForLeaves(next, "good")
	env.WaitCondition(ca, "Ready", "True", "Issued", "1 of 2 certificates are outdated", "an old root stays past rotation.retireAfter")
	env.WaitForRoots(ca, old, next)

	env.Patch(ca, "spec: {policy: null}")
	env.WaitForLeaves(next, "bad")
	env.WaitForRoots(ca, next)
	env.WaitForCounts(ca, harness.Counts{Total: 2})
}
