package stress

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// paddedCSR has an extension that is not copied, which makes it large at no cost to the signer.
func paddedCSR(t *testing.T, size int) []byte {
	padding := pkix.Extension{Id: []int{1, 3, 6, 1, 4, 1, 32473, 1}, Value: make([]byte, size)}
	request := &x509.CertificateRequest{DNSNames: []string{"a.test"}, ExtraExtensions: []pkix.Extension{padding}}
	return harness.CSRFrom(t, request, harness.NewKey(t))
}

func TestRequestsBeyondTheMemoryBoundAreListedAgainAndSigned(t *testing.T) {
	const count = 128 // 24 MB
	env := harness.Exclusive(t, harness.Options{NoController: true})
	big, small := env.NewNamespace(), env.NewNamespace()
	big.DisableValidation() // the webhook refuses so large a CSR
	var lists atomic.Int64
	proxy := env.StartProxy(func(call *http.Request) {
		if listsRequests(call) {
			lists.Add(1)
		}
	})
	csr := paddedCSR(t, 185_000)
	for i := range count {
		big.Request(fmt.Sprint("big-", i), "ca", csr)
	}
	env.Controller = env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})
	env.Controller.WaitMetric(count, "kms_issuer_backlog_requests")
	small.WaitNotReady(small.Request("small", "ca", harness.CSR(t, "a.test")).Ref(), "Pending")
	env.Controller.WaitMetric(count+1, "kms_issuer_backlog_requests")

	small.ReadyIssuer("ca")
	small.WaitIssued("small").Verify(t)
	listsBefore := lists.Load()
	_, key := big.ReadyIssuer("ca")
	for i := range count {
		big.WaitIssued(fmt.Sprint("big-", i))
	}

	env.Controller.WaitMetric(0, "kms_issuer_backlog_requests")
	harness.ExpectEqual(t, "the count of signatures, the root's included", env.Signatures(key), count+1)
	if lists.Load() == listsBefore {
		t.Error("every large request was held in memory")
	}
}

func TestBacklogAtASharedIssuerHoldsUpNoOtherNamespace(t *testing.T) {
	const backlog, issuer = 60, "kmsclusterissuer/shared"
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-sign-rate=1"}})
	_, key := env.ReadyIssuer(issuer, harness.AnyName)
	csr := harness.CSR(t, "a.test")
	for i := range backlog {
		env.Request(fmt.Sprint("waiting-", i), issuer, csr)
	}
	env.WaitCondition(fmt.Sprint("certificaterequest/waiting-", backlog-1), "Approved", "True", "cert-manager.io")

	env.NewNamespace().Issue("served", issuer, csr)

	if ahead := env.Signatures(key); ahead >= backlog {
		t.Errorf("all %d of the other namespace's signatures went first", ahead)
	}
}

func TestWaitingRequestsAreNotRewrittenAtEachChangeOfTheirIssuer(t *testing.T) {
	const count, changes = 10, 30
	env := harness.Shared(t)
	csr := harness.CSR(t, "a.test")
	missingKey := func(change int) string {
		alias := fmt.Sprint("alias/", env.Namespace, "-missing-", change)
		env.WaitNotReady(env.Issuer("ca", alias).Ref(), "KeyUnavailable", alias)
		return alias
	}
	missingKey(0)
	apiCalls := env.RecordAPICalls()
	for i := range count {
		env.WaitNotReady(env.Request(fmt.Sprint("web-", i), "ca", csr).Ref(), "Pending")
	}

	var last string
	for change := range changes {
		last = missingKey(change + 1)
	}

	for i := range count {
		env.WaitNotReady(fmt.Sprint("certificaterequest/web-", i), "Pending", last)
	}
	writes := 0
	for _, call := range apiCalls() {
		if call.Namespace == env.Namespace && call.Resource == "certificaterequests/status" {
			writes++
		}
	}
	// The pauses double from five seconds, so a seventh write takes over five minutes.
	if writes > 6*count {
		t.Errorf("%d requests were written %d times for %d changes", count, writes, changes)
	}
}
