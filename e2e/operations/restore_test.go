package operations

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// advanceRevision writes that many times to something that the controller does not watch.
func advanceRevision(env *harness.Env, writes int) {
	env.T.Helper()
	for i := range writes {
		env.Applyf("{apiVersion: v1, kind: ConfigMap, metadata: {name: filler}, data: {count: '%d'}}", i)
	}
}

func TestEveryWatchNoticesARestoreOfEtcd(t *testing.T) {
	env := harness.Private(t, harness.Options{Defaults: true, NoCertManager: true, NoController: true, Helm: consul.HelmArgs})
	env.In(harness.ControllerNamespace).Applyf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}, spec: {holderIdentity: another, leaseDurationSeconds: 3600}}", harness.LeaseName)
	leader, address := consul.StartWebhook(env), harness.FreeAddress(t)
	standby := env.StartController(harness.ControllerOptions{
		Flags: []string{"--leader-elect=true", "--public-bind-address=" + address, "--webhook-bind-address=0"},
	})
	const ca = "kmsclusterissuer/ca"
	allow := func(name string) { env.Patch(ca, "spec: {policy: {allowedDNSNames: ["+name+"]}}") }
	env.ReadyIssuer(ca, "policy: {allowedDNSNames: [first.test]}")
	ask := func(name string) {
		env.UnapprovedRequest(name, ca, harness.CSR(t, name))
		env.Approve(name)
	}
	isServed := func() error {
		_, err := harness.HTTPGet("http://" + address + "/bundle/undone.pem")
		return err
	}
	hasCertificate := func(account string) func() error {
		_, name := consul.CreateWithCertificate(env, account, "ca")
		return func() error {
			_, err := env.TryGet("certificate/" + name)
			return err
		}
	}
	snapshot := env.SnapshotEtcd()

	for _, isOvertaken := range []bool{false, true} {
		t.Log("the restored cluster overtakes the old one's revision before the controller sees it:", isOvertaken)
		advanceRevision(env, 100)
		allow("undone.test")
		env.WaitReady(ca)
		ask("undone.test")
		env.WaitIssued("undone.test")
		env.ReadyIssuer("kmsclusterissuer/undone", "trustBundle: {public: true}")
		harness.Eventually(t, "the standby to serve a bundle", isServed)
		harness.Eventually(t, "a Consul pod's Certificate", hasCertificate("web"))

		if isOvertaken {
			leader.Signal(syscall.SIGSTOP)
			standby.Signal(syscall.SIGSTOP)
		}
		env.RestoreEtcd(snapshot)
		// It gets the generation that the undone edit had.
		allow("new.test")
		ask("new.test")
		if isOvertaken {
			advanceRevision(env, 200)
			leader.Signal(syscall.SIGCONT)
			standby.Signal(syscall.SIGCONT)
		}

		deadline := time.Now().Add(time.Minute)
		inTime := func(what string, check func() error) {
			t.Helper()
			harness.EventuallyWithin(t, time.Until(deadline), what, check)
		}
		inTime("the standby to forget the undone issuer", func() error {
			if err := isServed(); err == nil || !strings.Contains(err.Error(), "404") {
				return fmt.Errorf("its bundle gives %v", err)
			}
			return nil
		})
		inTime("the undone Certificate to be made again", hasCertificate("web"))
		inTime("the new request to be answered", func() error {
			if ready := env.Get("certificaterequest/new.test").Condition("Ready"); ready.Reason != "Issued" {
				return fmt.Errorf("it says %+v", ready)
			}
			return nil
		})
		ask("undone.test")
		env.WaitFailed("undone.test", "allowedDNSNames")
		env.Delete("certificaterequest/undone.test")
		env.Delete("certificaterequest/new.test")
	}
}
