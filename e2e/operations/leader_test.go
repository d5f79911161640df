package operations

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// leaseGiveToGoIssuer writes the Lease as client-go's leader election does.
func leaseGiveToGoIssuer(env *harness.Env, seconds int) {
	env.T.Helper()
	env.In(harness.ControllerNamespace).Applyf(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s},
		spec: {holderIdentity: go-issuer_1, leaseDurationSeconds: %d, acquireTime: %[3]q, renewTime: %[3]q}}`,
		harness.LeaseName, seconds, time.Now().UTC().Format(metav1.RFC3339Micro))
}

func leaseIsHeldBy(controller *harness.Controller) bool {
	value, _ := controller.Metric("kms_issuer_leader")
	return value == 1
}

func TestLeaderFinishesItsWorkAndHandsOverOnSIGTERM(t *testing.T) {
	harness.Timed(t, harness.Options{}, func(t harness.T, env *harness.Env) {
		_, key := env.ReadyIssuer("ca")
		leader, holder := env.Controller, env.LeaseHolder()
		standby := env.StartController(harness.ControllerOptions{Env: env.KMS.Env(localkms.Anyone("standby"))})
		if !leaseIsHeldBy(leader) || leaseIsHeldBy(standby) {
			t.Errorf("kms_issuer_leader must be 1 on the leader alone")
		}

		gate := env.Hold(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, Times: 1})
		env.Request("in-flight", "ca", harness.CSR(t, "a.test"))
		gate.WaitFor(1)
		leader.Signal(syscall.SIGTERM)
		signalled := time.Now()
		harness.HoldsUntil(t, "the leader to keep the Lease while it signs", func() error {
			if !leader.Running() || env.LeaseHolder() != holder {
				return errors.New("it has left")
			}
			return nil
		}, func() error {
			if renewed := env.Lease().Time("spec.renewTime"); renewed.Sub(signalled) < time.Second {
				return fmt.Errorf("it was last renewed at %s", renewed)
			}
			return nil
		})
		gate.Release()

		if code := leader.ExitCode(t); code != 0 {
			t.Errorf("the leader exited with %d", code)
		}
		if env.LeaseHolder() == holder {
			t.Errorf("the Lease was left to expire")
		}
		if env.Get("certificaterequest/in-flight").Condition("Ready").Reason != "Issued" {
			t.Errorf("the leader left its request unfinished")
		}
		env.Issue("next", "ca", harness.CSR(t, "b.test")).Verify(t)
		if all, own := env.Signatures(key), env.KMS.Count(localkms.Match{Operation: "Sign", Caller: "standby"}); all != 3 || own != 1 {
			t.Errorf("expected 3 signatures (the root and two requests), the last by the standby; got %d and %d", all, own)
		}
	})
}

func TestLeaderStopsWhenItsLeaseIsTaken(t *testing.T) {
	harness.Timed(t, harness.Options{Flags: []string{"--kms-timeout=10m"}}, func(t harness.T, env *harness.Env) {
		env.ReadyIssuer("ca")
		hung := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, Hang: true})
		env.Request("in-flight", "ca", harness.CSR(t, "a.test"))
		harness.WaitForHits(t, hung, 1)

		leaseGiveToGoIssuer(env, 3600)
		if code := env.Controller.ExitCode(t); code != 1 {
			t.Errorf("it exited with %d", code)
		}
		if holder := env.LeaseHolder(); holder != "go-issuer_1" {
			t.Errorf("the Lease went to %q", holder)
		}
	})
}

func TestLeaderStopsWhenItCannotRenewItsLease(t *testing.T) {
	harness.Timed(t, harness.Options{}, func(t harness.T, env *harness.Env) {
		env.ReadyIssuer("ca")
		env.StopAPIServer()
		defer env.StartAPIServer()
		if code := env.Controller.ExitCode(t); code != 1 {
			t.Errorf("it exited with %d", code)
		}
	})
}

func TestStandbyServesTheWebhookAndSignsOnlyOnceTheLeaseExpires(t *testing.T) {
	harness.Timed(t, harness.Options{NoController: true, Helm: []string{"--set", "consulWebhook.enable=true"}}, func(t harness.T, env *harness.Env) {
		leaseGiveToGoIssuer(env, 3600)
		address := harness.FreeAddress(t)
		standby := env.StartController(harness.ControllerOptions{Flags: []string{"--webhook-bind-address=" + address, "--webhook-cert-dir=" + env.Dir}})
		env.Issuer("ca", env.Key().ARN)
		env.Request("waiting", "ca", harness.CSR(t, "a.test"))

		client := http.Client{Timeout: harness.Deadline, Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: harness.Pool(harness.ParseCerts(t, env.TLSCertPEM)...)},
		}}
		response, err := client.Post("https://"+address+"/mutate-consul", "application/json", strings.NewReader(standbyReview))
		harness.Must(t, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		harness.ExpectContains(t, string(answer), `"allowed":true`, `"patch":`)

		env.WaitCondition("certificaterequest/waiting", "Approved", "True", "")
		apiCalls := env.RecordAPICalls()
		harness.WaitForCount(t, "more looks at the Lease", 8, func() int {
			return len(slices.DeleteFunc(apiCalls(), func(call harness.APICall) bool { return call.Resource != "leases" }))
		})
		if calls := env.KMS.Calls(localkms.Match{}); len(calls) > 0 || leaseIsHeldBy(standby) {
			t.Errorf("the standby leads, or made the calls %v", calls)
		}
		leaseGiveToGoIssuer(env, 1) // its last renewal: the Go issuer never releases the Lease
		env.WaitIssued("waiting").Verify(t)
	})
}

const standbyReview = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
	"uid": "1", "operation": "CREATE", "namespace": "default", "name": "web", "userInfo": {}, "dryRun": true,
	"kind": {"group": "", "version": "v1", "kind": "Pod"}, "resource": {"group": "", "version": "v1", "resource": "pods"},
	"object": {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "app", "image": "app"}]},
		"metadata": {"name": "web", "annotations": {
			"consul.cert-manager.skyscanner.net/secret": "tls", "consul.cert-manager.skyscanner.net/containers": "app"}}}}}`
