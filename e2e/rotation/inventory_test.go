package rotation

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// restoreWithoutRequests leaves the Certificates as a backup would: with their Secrets, and no request.
func restoreWithoutRequests(env *harness.Env) {
	env.T.Helper()
	env.Controller.Stop()
	for _, request := range env.List("certificaterequests") {
		env.Delete(request.Ref())
	}
}

func TestWithoutReissueCertificatesAreLeftAloneUntilTheyAreUntrusted(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	const ca = "kmsissuer/ca"
	_, old := env.ReadyIssuer("ca")
	env.Workloads("ca", "restored")
	restoreWithoutRequests(env)
	env.Controller.Start()
	env.Workloads("ca", "web")
	env.Issue("lone", "ca", harness.CSR(t, "lone.test"))
	env.WaitForCounts(ca, harness.Counts{Total: 3})

	// A restart finds the same counts, and so writes nothing.
	before, apiCalls := env.Get(ca), env.RecordAPICalls()
	env.Controller.Restart()
	harness.WaitForCount(t, "reads of the restored Secret", 1, func() int {
		return len(slices.DeleteFunc(apiCalls(), func(call harness.APICall) bool { return call.Name != "restored" }))
	})
	env.Barrier()
	env.ExpectUnchanged(before)

	next := env.Key()
	env.StageRotation(ca, next)
	env.WaitForCounts(ca, harness.Counts{Total: 3, Outdated: 3})
	env.WaitEvent(ca, "CertificatesOutdated", "3 certificates", "set reissue")
	env.Controller.WaitMetric(3, "kms_issuer_certificates_outdated", `name="ca"`)
	table, err := env.Kubectl("get", ca)
	harness.Must(t, err)
	harness.ExpectContains(t, strings.Join(strings.Fields(table), " "), "CERTIFICATES OUTDATED", " 3 3 ")

	for _, call := range apiCalls() {
		if strings.HasPrefix(call.Resource, "certificates") && call.Writes() {
			t.Errorf("without reissue no trusted Certificate may be touched, but the controller did %v", call)
		}
	}

	env.ReplaceStolenKey(ca, old, next)
	warning := env.WaitEvent(ca, "DistrustedRootInUse", "3 certificates", old.PublicKeySHA256())
	harness.ExpectEqual(t, "the Event's type", warning.Type, "Warning")
	env.WaitForLeaves(next, "restored", "web")
	env.WaitForCounts(ca, harness.Counts{Total: 3, Outdated: 1, Untrusted: 1})
	env.ExpectCheckFails(nil, "1 certificates", "no longer trusted", "belong to no Certificate")

	env.Delete("certificaterequest/lone")
	env.WaitEvent(ca, "CertificatesUpToDate", "all 2")
	env.ExpectCheckPasses()
}

func TestForgedAndHugeStatusesKeepNoRootInUse(t *testing.T) {
	env := harness.Shared(t)
	const ca = "kmsissuer/ca"
	issuer, _ := env.ReadyIssuer("ca", "reissue: {}", harness.RetireAtOnce)
	root := harness.CertsPEM(issuer.Cert("status.certificate"))
	forged := harness.CertsPEM(harness.NewOutsideRoot(t, "ca").Subordinate("forged").Cert)
	for name, status := range map[string][2][]byte{
		"forged":     {forged, root},
		"huge-ca":    {forged, slices.Repeat(root, 1000)},
		"huge-chain": {slices.Repeat(forged, 1000), root},
		"junk":       {[]byte("junk"), root},
	} {
		request, encode := env.UnapprovedRequest(name, "ca", harness.CSR(t, "a.test")), base64.StdEncoding.EncodeToString
		env.Patch(request.Ref(), fmt.Sprintf("status: {certificate: %q, ca: %q}", encode(status[0]), encode(status[1])), "status")
	}
	env.Workloads("ca", "web")
	env.WaitForCounts(ca, harness.Counts{Total: 1})

	next := env.Key()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitForRoots(ca, next)
}

func TestMissingRightsAreNamedAndHoldBackTheRotationButNotSigning(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	const ca = "kmsissuer/ca"
	_, old := env.ReadyIssuer("ca", "reissue: {}", "rotation: {overlap: 1s, retireAfter: 0s}")
	env.Workloads("ca", "restored")
	restoreWithoutRequests(env)
	env.GrantAllBut("certificates", "certificates/status", "secrets")
	env.Controller.Options.Kubeconfig = env.KubeconfigFor(env.Namespace, "limited")
	env.Controller.Start()

	next := env.Key()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitCondition(ca, "Ready", "True", "Rotating", "the switch waits", "list and watch on certificates.cert-manager.io")
	env.ExpectCheckFails(nil, "list and watch on certificates.cert-manager.io")
	harness.Must(t, harness.SignedWith(env.Issue("meanwhile", "ca", harness.CSR(t, "a.test"), "duration: 5s").Leaf, old))
	env.Delete("certificaterequest/meanwhile")

	env.GrantAllBut("certificates/status", "secrets")
	env.Patch(ca, "spec: {rotation: {overlap: 0s}}")
	env.WaitForCounts(ca, harness.Counts{Unknown: 1})
	env.WaitCondition(ca, "Ready", "True", "Issued", "the root of some Certificates is not known", "1 Certificates is unknown", "get on those Secrets")
	env.ExpectCheckFails(nil, "get on those Secrets")

	env.GrantAllBut("certificates/status")
	env.WaitCondition(ca, "Ready", "True", "Issued", "patch on certificates/status")
	env.ExpectCheckFails(nil, "patch on certificates/status")
	env.WaitForRoots(ca, old, next)

	env.GrantAllBut()
	env.WaitForLeaves(next, "restored")
	env.WaitForRoots(ca, next)
}

func TestSwitchWaitsForCertificatesForADayAtMost(t *testing.T) {
	env := harness.Shared(t)
	const ca = "kmsissuer/ca"
	env.ReadyIssuer("ca", "reissue: {perMinute: 1}", "rotation: {overlap: 1s}")
	env.Workloads("ca", "a", "b", "c", "d", "e")
	next := env.Key()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitCondition(ca, "Ready", "True", "Rotating", "the switch waits", "or until")

	env.Patch(ca, fmt.Sprintf("status: {rotation: {stagedAt: %q}}", time.Now().Add(-25*time.Hour).UTC().Format(time.RFC3339)), "status")
	env.WaitEvent(ca, "RotationCompleted")
	env.ExpectSignerIs("after", "ca", next)
}

func TestOldRootStaysForTheCertificatesOfAnotherIssuerThatHasIt(t *testing.T) {
	env := harness.Shared(t)
	const ca = "kmsissuer/ca"
	_, old := env.ReadyIssuer("ca", "rotation: {overlap: 0s, retireAfter: 0s}")
	env.WaitReady(env.Issuer("twin", old.ARN, "commonName: ca").Ref())
	env.Workloads("twin", "web")
	env.WaitForCounts("kmsissuer/twin", harness.Counts{Total: 1})

	next := env.Key()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitCondition(ca, "Ready", "True", "Issued", "an old root stays")
	env.WaitForRoots(ca, old, next)
	env.Delete("certificate/web")
	env.Delete("certificaterequest/web-1")
	env.WaitForRoots(ca, next)
}
