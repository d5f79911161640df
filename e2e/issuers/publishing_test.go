package issuers

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// A certificate is published only under the policy and chain that hold when it is written.

func denyTheName(env *harness.Env, issuer harness.Object) {
	env.T.Helper()
	env.Patch(issuer.Ref(), "spec: {policy: {deniedDNSNames: [a.test]}}")
	env.WaitReady(issuer.Ref())
}

func TestNameDeniedDuringSigningIsNotPublished(t *testing.T) {
	env := harness.Shared(t)
	parent, _ := env.ReadyIssuer("parent")
	_, key := env.ReadyIssuer("child", "parentRef: {name: parent}")
	gate := env.HoldSignatures(key)
	env.Request("web", "child", harness.CSR(t, "a.test"))
	gate.WaitFor(1)

	denyTheName(env, parent)
	gate.Release()

	env.WaitFailed("web", "policy.deniedDNSNames")
}

func TestKeyDistrustedDuringSigningPublishesNothing(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(oldKey)
	env.Request("web", "ca", harness.CSR(t, "a.test"))
	gate.WaitFor(1)

	newKey := env.Key()
	env.Patch(issuer.Ref(), "spec: {keyId: "+newKey.ARN+", rotation: {overlap: 0s}, "+harness.Distrusting(oldKey)+"}")
	env.WaitEvent(issuer.Ref(), "RotationCompleted")
	gate.Release()

	harness.Must(t, harness.SignedWith(env.WaitIssued("web").Leaf, newKey))
}

func TestIssuerDeletedDuringSigningPublishesNothing(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := env.Request("web", "ca", harness.CSR(t, "a.test")).Ref()
	gate.WaitFor(1)

	env.Delete(issuer.Ref())
	env.Barrier()
	gate.Release()

	harness.ExpectEqual(t, "status.certificate", env.WaitNotReady(ref, "Pending", "was not found").Str("status.certificate"), "")
}

func TestKubernetesCSREditedDuringSigningGetsWhatItAsksForNow(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := harness.KubeCSR{Signer: harness.SignerNameOf(issuer), Names: "CN:sub", Annotations: map[string]string{harness.IsCAAnnotation: "true"}}.Decide(env, "approve")
	gate.WaitFor(1)

	env.Patch(ref, "metadata: {annotations: {"+harness.IsCAAnnotation+": 'false', "+harness.DurationAnnotation+": 3h}}")
	gate.Release()

	if leaf := env.WaitForKubeCertificate(ref)[0]; leaf.IsCA || leaf.NotAfter.Sub(leaf.NotBefore) > 4*time.Hour {
		t.Errorf("it has isCA %v and ends at %s", leaf.IsCA, leaf.NotAfter)
	}
}

// refuseWrites starts a controller whose writes to requests get the code that is stored, unless that is 0.
func refuseWrites(env *harness.Env) (code *atomic.Int64, refused func() int) {
	code, count := &atomic.Int64{}, &atomic.Int64{}
	proxy := env.StartAnsweringProxy(func(reply http.ResponseWriter, call *http.Request) bool {
		refusal := int(code.Load())
		if refusal == 0 || call.Method != http.MethodPatch || !strings.Contains(call.URL.Path, "/certificaterequests/") {
			return false
		}
		count.Add(1)
		reply.Header().Set("Retry-After", "1")
		http.Error(reply, "refused by the test", refusal)
		return true
	})
	env.Controller = env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})
	return code, func() int { return int(count.Load()) }
}

// The Kubernetes client repeats a write by itself after 429, 503 and 504; after 500 the controller does.
func TestRetriedWriteKeepsItsCertificateUnlessTheNameIsDenied(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	refusal, refused := refuseWrites(env)
	for _, code := range []int64{429, 503, 504, 500} {
		team := env.NewNamespace()
		issuer, key := team.ReadyIssuer("ca")
		failToWrite := func(name string) {
			refusal.Store(code)
			before := refused()
			team.Request(name, "ca", harness.CSR(t, "a.test"))
			harness.WaitForCount(t, "refused writes", before+2, refused)
		}

		failToWrite("kept")
		refusal.Store(0)
		team.WaitIssued("kept").Verify(t)
		harness.ExpectEqual(t, "the count of signatures, the root's included", team.Signatures(key), 2)

		failToWrite("denied")
		denyTheName(team, issuer)
		refusal.Store(0)
		team.WaitFailed("denied", "policy.deniedDNSNames")
	}
}

func TestCertificateSignedBeforeTheLeaseRanOutIsNotPublished(t *testing.T) {
	harness.Timed(t, harness.PatientController, func(t harness.T, env *harness.Env) {
		_, key := env.ReadyIssuer("ca")
		gate := env.HoldSignatures(key)
		ref := env.Request("web", "ca", harness.CSR(t, "a.test")).Ref()
		gate.WaitFor(1)
		approved := env.Get(ref)

		env.Controller.Signal(syscall.SIGSTOP)
		harness.WaitPast(time.Now().Add(11 * time.Second)) // a leader stops ten seconds after its last renewal
		gate.Release()
		env.Controller.Signal(syscall.SIGCONT)

		harness.Eventually(t, "the controller to end", func() error {
			if env.Controller.Running() {
				return errors.New("it runs")
			}
			return nil
		})
		env.ExpectUnchanged(approved)
	})
}
