package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	etcd "go.etcd.io/etcd/client/v3"
)

const kmsLatency = 20 * time.Millisecond

// bench is a cluster with two Ready issuers. Between measurements it has no request and no running controller.
type bench struct {
	*harness.Env
	settings
	etcd     *etcd.Client
	observer *observer
	batches  int

	limit       *bareClient
	baseline    *harness.Controller
	peers       figures
	backlogRuns int

	csr                                   []byte
	unapproved, approved, other, finished harness.Object // requests to copy; other is for the second issuer
}

// startStack runs no cert-manager. Its webhook would slow every write, and so lower the limit.
func startStack(t harness.T, apiServerFlags ...string) *harness.Env {
	env := harness.Start(t, harness.Options{NoCertManager: true, APIServer: harness.APIServerOptions{Flags: apiServerFlags}})
	env.KMS.Inject(localkms.Fault{Latency: kmsLatency})
	return env
}

func startBench(t harness.T, chosen settings, apiServerFlags ...string) *bench {
	progress("starting the cluster")
	b := &bench{Env: startStack(t, apiServerFlags...), settings: chosen}
	b.etcd, b.observer = b.Etcd(), startObserver(b.Env)
	key, err := rsa.GenerateKey(rand.Reader, 2048) // cert-manager's default
	harness.Must(t, err)
	b.csr = harness.CSRFrom(t, &x509.CertificateRequest{DNSNames: []string{"web.default.svc.cluster.local"}}, key)

	b.createIssuers()
	b.Request("sample", "ca", b.csr)
	b.Approve("sample")
	b.WaitIssued("sample").Verify(t)
	b.finished = b.Get("certificaterequest/sample")
	b.Delete(b.finished.Ref())
	b.Controller.Stop()

	b.unapproved = b.Request("sample", "ca", b.csr)
	b.Delete(b.unapproved.Ref())
	b.approved, b.other = b.approvedRequest("ca"), b.approvedRequest("other")
	b.limit = newBareClient(b)
	return b
}

func (b *bench) createIssuers() {
	b.ReadyIssuer("ca")
	b.ReadyIssuer("other")
}

// approvedRequest makes a request to copy.
func (b *bench) approvedRequest(issuer string, specs ...string) harness.Object {
	b.Request("sample", issuer, b.csr, specs...)
	request := b.Approve("sample")
	b.Delete(request.Ref())
	return request
}

// startController returns the moment at which the process began, without waiting for it to be ready.
func (b *bench) startController() time.Time { return b.start(b.Controller) }

func (b *bench) start(controller *harness.Controller) time.Time {
	b.KMS.ResetCalls()
	controller.Options.NoWait = true
	controller.Start()
	return controller.Started
}

// startWarm starts the controller and has it issue one certificate, which it can do only once it has read the cluster.
func (b *bench) startWarm() {
	b.startController()
	first := b.store(b.approved, 1)
	b.waitIssued(first, 1)
	b.remove(first)
	time.Sleep(2 * time.Second)
}

// countWrites leaves out those that the controller makes by the clock.
func countWrites(calls []harness.APICall) (writes int) {
	for _, call := range calls {
		if call.Writes() && !call.Routine() {
			writes++
		}
	}
	return writes
}

// waitForWritesToEnd lets the Events be written that trail the objects' status.
func waitForWritesToEnd(env *harness.Env) { waitForQuiet(env.T, env.RecordAPICalls) }

func waitForQuiet(t harness.T, record func() func() []harness.APICall) {
	harness.EventuallyWithin(t, 5*harness.Deadline, "the controller to stop writing", func() error {
		calls := record()
		time.Sleep(2 * time.Second)
		if writes := countWrites(calls()); writes > 0 {
			return fmt.Errorf("it made %d more writes", writes)
		}
		return nil
	})
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// perSecond is the rate at which certificates were issued since start.
func (c counts) perSecond(start time.Time) float64 {
	return float64(c.issued) / c.lastIssued.Sub(start).Seconds()
}
