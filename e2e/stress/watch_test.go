package stress

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func listsRequests(call *http.Request) bool {
	return strings.HasSuffix(call.URL.Path, "/certificaterequests") && !call.URL.Query().Has("watch") && !harness.AsksForTheVersion(call.URL.RawQuery)
}

func TestChangesDuringTheFirstListAreActedOnAndOutrankIt(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	env.Controller.Stop()
	csr := harness.CSR(t, "a.example.com")
	for _, name := range []string{"a-first", "deleted", "finished", "waiting"} {
		env.WaitCondition(env.Request(name, "ca", csr).Ref(), "Approved", "True", "")
	}
	// The first page has one request, and the second is held back.
	gate := harness.NewGate(t)
	env.Controller.Options.Kubeconfig = env.StartProxy(func(call *http.Request) {
		switch query := call.URL.Query(); {
		case listsRequests(call) && query.Has("continue"):
			gate.Pass()
		case listsRequests(call):
			query.Set("limit", "1")
			call.URL.RawQuery = query.Encode()
		}
	}).Kubeconfig
	env.Controller.Start()
	gate.WaitFor(1)

	env.Delete("certificaterequest/deleted")
	env.AddCondition("certificaterequest/finished", harness.Condition{Type: "Ready", Status: "True", Reason: "Issued"})
	env.Issue("new", "ca", csr).Verify(t)
	harness.ExpectEqual(t, "the certificate of a request on the held page", env.Get("certificaterequest/waiting").Str("status.certificate"), "")
	gate.Release()

	env.WaitIssued("a-first")
	env.WaitIssued("waiting")
	env.Controller.Stop()
	harness.ExpectEqual(t, "the count of signatures for the root, a-first, new and waiting", env.Signatures(key), 4)
}

// A broken watch may hide a restore of etcd.
func TestBrokenWatchCostsOneListAndNoSignature(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	var lists atomic.Int64
	proxy := env.StartProxy(func(call *http.Request) {
		if listsRequests(call) {
			lists.Add(1)
		}
	})
	env.Controller = env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig, Flags: harness.PatientController.Flags})
	_, key := env.ReadyIssuer("ca")
	csr := harness.CSR(t, "a.example.com")
	env.Issue("before", "ca", csr)
	listsBefore := lists.Load()

	proxy.CloseClientConnections()

	env.Issue("after", "ca", csr).Verify(t)
	harness.ExpectEqual(t, "the count of lists", lists.Load(), listsBefore+1)
	harness.ExpectEqual(t, "the count of signatures, the root's included", env.Signatures(key), 3)
}
