package stress

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	etcd "go.etcd.io/etcd/client/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FAULT_SEED picks the KMS calls that fail, each request's issuer, and the order of the outages.
func TestThousandCertificatesSurviveFaults(t *testing.T) {
	const total = 1000
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("FAULT_SEED"), "1"), 10, 64)
	harness.Must(t, err)
	t.Logf("FAULT_SEED=%d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	// Not Exclusive, which fails on any 403: a starting API server gives those until it has loaded RBAC.
	flags := []string{"--leader-elect=true", "--kms-timeout=5s"}
	env := harness.Private(t, harness.Options{Flags: flags, KMS: localkms.Options{Seed: seed}})
	replicas := faultsReplicas{env.Controller, env.StartController(harness.ControllerOptions{Flags: flags})}

	issuers, roots := make([]string, 3), make([]string, 3)
	for i, spec := range []string{localkms.RSA2048, localkms.P256, localkms.Ed25519} {
		issuers[i] = fmt.Sprint("ca-", i)
		key := env.Key(localkms.KeyOptions{Spec: spec, ReplicaRegions: []string{harness.SecondRegion, harness.ThirdRegion}})
		roots[i] = env.WaitFor(env.Issuer(issuers[i], key.ARN, harness.FailingOver).Ref(), "to be Ready", func(issuer harness.Object) error {
			if replicas.restartEnded(); issuer.Condition("Ready").Status != "True" {
				return errors.New("it is not")
			}
			return nil
		}).Str("status.trustBundle")
	}
	// etcd sees every version of every request, also while the API server is away.
	history := env.Etcd().Watch(t.Context(), "/registry/cert-manager.io/certificaterequests/"+env.Namespace+"/", etcd.WithPrefix(), etcd.WithCreatedNotify())
	<-history

	env.KMS.Inject(localkms.Fault{Latency: 20 * time.Millisecond})
	faults := []*localkms.Injection{
		env.KMS.Inject(localkms.Fault{Probability: 0.10, Error: localkms.Throttling}),
		env.KMS.Inject(localkms.Fault{Probability: 0.05, Error: localkms.Internal}),
		env.KMS.Inject(localkms.Fault{Probability: 0.03, Hang: true}),
		env.KMS.Inject(localkms.Fault{Probability: 0.03, LoseReply: true}),
		env.KMS.Inject(localkms.Fault{Probability: 0.05, CorruptSignature: true, Match: localkms.Match{Operation: "Sign"}}),
	}
	outages := []func(){
		env.RestartAPIServer,
		func() { faultsExpireWatches(t, env) },
		func() { replicas.leader(t).Kill() },
		func() { faultsTerminate(env, replicas.leader(t)) },
	}
	random.Shuffle(len(outages), func(i, j int) { outages[i], outages[j] = outages[j], outages[i] })

	certificates := map[string][]byte{}
	issued := func(want int) func() error {
		return func() error {
			replicas.restartEnded()
			faultsFollowHistory(t, history, certificates)
			if len(certificates) < want {
				return fmt.Errorf("%d are", len(certificates))
			}
			return nil
		}
	}

	// Each outage strikes as its batch arrives, once the leader is at work on it.
	// The keys' own region is lost for the whole of two batches, through whatever else strikes then.
	regionLosses := map[int]localkms.Fault{1: {Error: localkms.Internal}, 3: {Hang: true}}
	for batch, outage := range outages {
		replicas.leader(t)
		restoreRegion := func() {}
		if loss, isLost := regionLosses[batch]; isLost {
			loss.Match.Region = harness.OwnRegion
			lost := env.KMS.Inject(loss)
			faults, restoreRegion = append(faults, lost), func() {
				harness.EventuallyWithin(t, 5*harness.Deadline, "the batch to be Issued with its region lost", issued((batch+1)*total/len(outages)))
				lost.Remove()
			}
		}
		signatures := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}})
		for i := range total / len(outages) {
			name := fmt.Sprintf("r-%d-%d", batch, i)
			env.Request(name, issuers[random.IntN(len(issuers))], harness.CSR(t, name+".test"))
		}
		harness.Eventually(t, "signing to go on", func() error {
			if replicas.restartEnded(); signatures.Hits() == 0 {
				return fmt.Errorf("there was no Sign call")
			}
			return nil
		})
		outage()
		restoreRegion()
	}

	harness.EventuallyWithin(t, 5*harness.Deadline, "every request to be Issued", issued(total))

	// Once no replica runs, no write can come late, as from a call that timed out. The last write is then ours.
	for _, replica := range replicas {
		replica.Signal(syscall.SIGTERM)
	}
	for _, replica := range replicas {
		replica.ExitCode(t)
	}
	last, err := strconv.ParseInt(env.Patch("certificaterequest/r-0-0", "metadata: {labels: {last: write}}").GetResourceVersion(), 10, 64)
	harness.Must(t, err)
	harness.Eventually(t, "the end of the history", func() error {
		if reached := faultsFollowHistory(t, history, certificates); reached < last {
			return errors.New("it has not come")
		}
		return nil
	})

	for i, fault := range faults {
		if fault.Hits() == 0 {
			t.Errorf("fault %d never struck", i)
		}
	}
	faultsVerifyAll(t, env, total)
	for i, issuer := range issuers {
		harness.ExpectEqual(t, "the bundle of "+issuer, env.Get("kmsissuer/"+issuer).Str("status.trustBundle"), roots[i])
	}
}

// faultsTerminate expects a clean exit, unless a stall has cost the leader its Lease.
func faultsTerminate(env *harness.Env, leader *harness.Controller) {
	env.T.Helper()
	var code int
	stalled := env.StallsDuring(func() {
		leader.Signal(syscall.SIGTERM)
		code = leader.ExitCode(env.T)
	})
	if code != 0 && !(stalled && code == 1) {
		env.T.Fatalf("the leader exited with %d on SIGTERM", code)
	}
}

// faultsFollowHistory reads the versions written since its last call, and gives the last one's revision.
// None may be Failed, or change a certificate.
func faultsFollowHistory(t *testing.T, history etcd.WatchChan, certificates map[string][]byte) (revision int64) {
	t.Helper()
	for {
		select {
		case <-time.After(100 * time.Millisecond):
			return revision
		case changes := <-history:
			harness.Must(t, changes.Err())
			for _, change := range changes.Events {
				revision = change.Kv.ModRevision
				var request cmapi.CertificateRequest
				harness.Must(t, json.Unmarshal(change.Kv.Value, &request))
				first, issued := certificates[request.Name]
				switch {
				case request.Status.FailureTime != nil || slices.ContainsFunc(request.Status.Conditions, func(c cmapi.CertificateRequestCondition) bool { return c.Reason == "Failed" }):
					t.Fatalf("%s failed: %+v", request.Name, request.Status.Conditions)
				case issued && !bytes.Equal(first, request.Status.Certificate):
					t.Fatalf("the certificate of %s was rewritten", request.Name)
				case len(request.Status.Certificate) > 0:
					certificates[request.Name] = request.Status.Certificate
				}
			}
		}
	}
}

func faultsVerifyAll(t *testing.T, env *harness.Env, total int) {
	t.Helper()
	issuers := map[string]harness.Object{}
	for _, issuer := range env.List("kmsissuers") {
		issuers[issuer.GetName()] = issuer
	}
	serials := map[string]bool{}
	for _, request := range env.List("certificaterequests") {
		leaf := request.Cert("status.certificate")
		serials[leaf.SerialNumber.String()] = true
		harness.Must(t, harness.GoVerify(request.Certs("status.certificate"), issuers[request.Str("spec.issuerRef.name")].Certs("status.certificate")))
		harness.Must(t, leaf.VerifyHostname(request.GetName()+".test"))
		if ready := request.Condition("Ready"); ready.Reason != "Issued" {
			t.Errorf("%s has %+v", request.GetName(), ready)
		}
	}
	if len(serials) != total {
		t.Errorf("%d certificates have %d serials", total, len(serials))
	}
}

// faultsExpireWatches edits the CRD, which makes the API server drop its watches and their history.
func faultsExpireWatches(t *testing.T, env *harness.Env) {
	t.Helper()
	old := env.List("certificaterequests")[0].GetResourceVersion()
	env.Patch("customresourcedefinition/certificaterequests.cert-manager.io", "spec: {names: {categories: [edited]}}")

	requests := env.Dynamic.Resource(cmapi.SchemeGroupVersion.WithResource("certificaterequests"))
	harness.Eventually(t, "a watch from before to have expired", func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		watch, err := requests.Watch(ctx, metav1.ListOptions{ResourceVersion: old})
		if err != nil {
			return err
		}
		event := <-watch.ResultChan()
		if status, ok := event.Object.(*metav1.Status); !ok || !apierrors.IsResourceExpired(apierrors.FromObject(status)) {
			return fmt.Errorf("it gave %s", event.Type)
		}
		return nil
	})
}

// faultsReplicas does the kubelet's part.
type faultsReplicas []*harness.Controller

func (replicas faultsReplicas) restartEnded() {
	for _, replica := range replicas {
		if !replica.Running() {
			replica.Options.NoWait = true // it may lose the Lease again before it is ready
			replica.Start()
		}
	}
}

func (replicas faultsReplicas) leader(t *testing.T) (leader *harness.Controller) {
	t.Helper()
	harness.Eventually(t, "a leader", func() error {
		replicas.restartEnded()
		for _, leader = range replicas {
			// A replica that has just lost the Lease may end in mid-answer.
			if text, _ := harness.HTTPGet(leader.MetricsURL + "/metrics"); strings.Contains(text, "\nkms_issuer_leader 1") {
				return nil
			}
		}
		return fmt.Errorf("there is none")
	})
	return leader
}

// With so long a timeout, a hung call keeps whatever it holds for the whole test.
func TestHungKeyHoldsUpNoOtherIssuer(t *testing.T) {
	const backlog = 300
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-timeout=30m"}})
	_, key := env.ReadyIssuer("hung")
	env.ReadyIssuer("healthy")
	hang := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: key.ARN}, Hang: true})

	csr := harness.CSR(t, "a.test")
	for i := range backlog {
		env.Request(fmt.Sprint("stuck-", i), "hung", csr)
	}
	for i := range 40 {
		env.Issuer(fmt.Sprint("also-hung-", i), key.ARN)
	}
	env.Controller.WaitMetric(backlog, "kms_issuer_backlog_requests")
	harness.WaitForHits(t, hang, 2)

	env.Issue("served", "healthy", csr).Verify(t)
	env.ReadyIssuer("newcomer")
	env.Issue("also-served", "newcomer", csr).Verify(t)

	hang.Remove()
	env.Controller.WaitMetric(backlog+2, "kms_issuer_requests_total", `outcome="issued"`)
}

func TestBacklogUnderASignRateHoldsUpNoOtherIssuer(t *testing.T) {
	const backlog = 60
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-sign-rate=1"}})
	_, busy := env.ReadyIssuer("busy")
	env.ReadyIssuer("quiet")
	csr := harness.CSR(t, "a.test")
	for i := range backlog {
		env.Request(fmt.Sprint("waiting-", i), "busy", csr)
	}
	env.WaitCondition(fmt.Sprint("certificaterequest/waiting-", backlog-1), "Approved", "True", "cert-manager.io")

	env.Issue("served", "quiet", csr).Verify(t)
	if ahead := env.Signatures(busy); ahead >= backlog {
		t.Errorf("all %d of the other issuer's signatures went first", ahead)
	}
}

// cert-manager is left out because its own controllers cannot list past such a request.
func TestStoredObjectThatDoesNotParseStopsNothingElse(t *testing.T) {
	env := harness.Private(t, harness.Options{NoCertManager: true})
	store := env.Etcd()
	for path, object := range map[string]string{
		harness.Group + "/kmsissuers/$NS":         `"apiVersion": "` + harness.Group + `/v1alpha1", "kind": "KMSIssuer", "spec": {"keyId": ["a", "list"]}`,
		harness.Group + "/kmsclusterissuers":      `"apiVersion": "` + harness.Group + `/v1alpha1", "kind": "KMSClusterIssuer", "spec": {"keyId": "alias/a", "maxPathLen": "many"}`,
		harness.Group + "/kmskeys":                `"apiVersion": "` + harness.Group + `/v1alpha1", "kind": "KMSKey", "spec": {"aliasName": 7}`,
		"cert-manager.io/certificaterequests/$NS": `"apiVersion": "cert-manager.io/v1", "kind": "CertificateRequest", "spec": {"isCA": "perhaps", "issuerRef": {"group": "` + harness.Group + `", "name": "ca"}}`,
	} {
		// The API server would refuse these today; an older schema may not have.
		metadata := `"name": "garbled", "uid": "garbled", "generation": 1`
		if strings.Contains(path, "$NS") {
			path, metadata = strings.Replace(path, "$NS", env.Namespace, 1), metadata+`, "namespace": "`+env.Namespace+`"`
		}
		_, err := store.Put(t.Context(), "/registry/"+path+"/garbled", `{"metadata": {`+metadata+`}, `+object+`}`)
		harness.Must(t, err)
	}
	for _, kind := range []string{"kmsissuer", "kmsclusterissuer", "kmskey", "certificaterequest"} {
		env.Get(kind + "/garbled")
	}

	expectWork := func(name string) {
		t.Helper()
		env.Apply(env.Manifest("kmskey/"+name, "aliasName: alias/"+name))
		env.WaitReady(env.Issuer(name, "alias/"+name).Ref())
		env.ReadyIssuer("kmsclusterissuer/" + name)
		env.Request(name, name, harness.CSR(t, "a.test"))
		env.Approve(name)
		env.WaitIssued(name).Verify(t)
	}
	expectWork("seen-in-a-watch")
	env.Controller.Restart()
	expectWork("seen-in-a-list")
	harness.ExpectContains(t, env.Controller.Logs(), "garbled")
}
