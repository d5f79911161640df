package revocation

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// storedCRLRef names the ConfigMap that stores the CRL of a leaf's CA.
func storedCRLRef(leaf *x509.Certificate) string {
	return "configmap/kms-issuer-crl-" + strings.TrimSuffix(path.Base(leaf.CRLDistributionPoints[0]), ".crl")
}

// waitForStoredCRL waits until the stored CRL is no older than known, and lists the leaves.
func waitForStoredCRL(env *harness.Env, known *x509.RevocationList, leaves ...*x509.Certificate) {
	env.T.Helper()
	harness.EventuallyWithin(env.T, 3*time.Minute, "the stored CRL to be put back", func() error {
		stored, err := env.In(harness.ControllerNamespace).TryGet(storedCRLRef(leaves[0]))
		if err != nil {
			return err
		}
		crl, err := x509.ParseRevocationList(stored.Bytes("binaryData.crl.der"))
		harness.Must(env.T, err)
		for _, leaf := range leaves {
			if crl.Number.Cmp(known.Number) < 0 || (harness.CRLs{crl}).Listing(leaf) == 0 {
				return fmt.Errorf("it has the number %s and %d entries", crl.Number, len(crl.RevokedCertificateEntries))
			}
		}
		return nil
	})
}

// The steps share one cluster. In each, one process alone knows of the revocation that the restore undoes.
func TestRestoreOfEtcdUndoesNoRevocationThatAReplicaKnows(t *testing.T) {
	cluster := harness.Private(t, harness.Options{Defaults: true})
	step := harness.InstallSteps(t, cluster)
	cluster.ReadyIssuer("ca", harness.WithCRL("crls"))
	issue := func(env *harness.Env, name, issuer string) *x509.Certificate {
		return env.Issue(name, issuer, harness.CSR(env.T, "a.test")).Leaf
	}
	revoke := func(env *harness.Env, leaf *x509.Certificate) *x509.RevocationList {
		env.Revoke("ca", leaf)
		return env.WaitForCRLs("crls", 1, leaf)[0]
	}
	var leaves []*x509.Certificate
	for _, name := range []string{"first", "second", "third"} {
		leaves = append(leaves, issue(cluster, name, "ca"))
	}
	withLease := harness.ControllerOptions{Flags: []string{"--leader-elect=true"}}

	step("a controller that runs on", func(t *testing.T, env *harness.Env) {
		snapshot := env.SnapshotEtcd()
		known := revoke(env, leaves[0])
		env.ReadyIssuer("younger", harness.WithCRL("younger"))
		ofYounger := issue(env, "of-younger", "younger")
		env.Revoke("younger", ofYounger)
		youngers := env.WaitForCRLs("younger", 1, ofYounger)[0]

		env.RestoreEtcd(snapshot)
		waitForStoredCRL(env, known, leaves[0])
		waitForStoredCRL(env, youngers, ofYounger)
		harness.ExpectEqual(t, "the number in ca.crl", env.WaitForCRLs("crls", 1, leaves[0])[0].Number, known.Number)
		env.Controller.Stop()
	})

	step("a leader that loses the Lease meanwhile", func(t *testing.T, env *harness.Env) {
		leader := env.StartController(withLease)
		snapshot := env.SnapshotEtcd()
		known := revoke(env, leaves[1])
		env.StopAPIServer()
		leader.WaitMetric(0, "kms_issuer_leader")
		env.RestoreEtcd(snapshot)
		harness.ExpectEqual(t, "its exit code", leader.ExitCode(t), 1)
		waitForStoredCRL(env, known, leaves[:2]...)
	})

	step("a standby, after a new leader has signed from the old list", func(t *testing.T, env *harness.Env) {
		env.In(harness.ControllerNamespace).Applyf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}, spec: {holderIdentity: another, leaseDurationSeconds: 3600}}", harness.LeaseName)
		env.Controller.Start()
		snapshot := env.SnapshotEtcd()
		revoke(env, leaves[2])

		// It puts back only what it has read, so one put back shows that it has read the list.
		standby := env.StartController(withLease)
		env.Controller.Stop()
		system, ref := env.In(harness.ControllerNamespace), storedCRLRef(leaves[2])
		harness.Eventually(t, "the standby to know the list", func() error {
			good := system.Get(ref).Str("data.header.json")
			system.Patch(ref, "data: {header.json: damaged}")
			time.Sleep(time.Second)
			if system.Get(ref).Str("data.header.json") != good {
				system.Patch(ref, fmt.Sprintf("data: {header.json: %q}", good))
				return fmt.Errorf("it has not mended %s", ref)
			}
			return nil
		})

		standby.Signal(syscall.SIGSTOP)
		env.RestoreEtcd(snapshot)
		env.Controller.Start()
		later := issue(env, "later", "ca")
		diverged := revoke(env, later)
		harness.ExpectEqual(t, "the lists with the lost entry", harness.CRLs{diverged}.Listing(leaves[2]), 0)
		standby.Signal(syscall.SIGCONT)
		waitForStoredCRL(env, diverged, append(leaves, later)...)
		env.WaitForCRLs("crls", 1, append(leaves, later)...)
	})
}

func TestStoredCRLsAreTakenBackFromAChildsConfigMap(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	system := env.In(harness.ControllerNamespace)
	env.ReadyIssuer("root", "crl: {url: 'http://crl.test'}")
	env.ReadyIssuer("ca", harness.ChildOf("root"), harness.WithCRL("crls"))
	ofRoot, ofChild := env.Issue("of-root", "root", harness.CSR(t, "a.test")).Leaf, env.Issue("of-child", "ca", harness.CSR(t, "a.test")).Leaf
	backup := system.Get(storedCRLRef(ofChild))
	env.DeleteAndWait(env.Revoke("root", ofRoot).Ref())
	env.DeleteAndWait(env.Revoke("ca", ofChild).Ref())
	known := env.WaitForCRLs("crls", 2, ofRoot, ofChild)

	env.Controller.Stop()
	system.DeleteAndWait(storedCRLRef(ofRoot))
	system.Patch(backup.Ref(), fmt.Sprintf("{data: {header.json: %q}, binaryData: {crl.der: %s, notes.der: %s}}",
		backup.Str("data.header.json"), backup.Str("binaryData.crl.der"), backup.Str("binaryData.notes.der")))
	env.Controller.Start()
	waitForStoredCRL(env, known[0], ofChild)
	waitForStoredCRL(env, known[1], ofRoot)

	// With every copy in the cluster gone, one that was saved outside it still counts.
	env.Controller.Stop()
	system.DeleteAndWait(storedCRLRef(ofChild))
	env.DeleteAndWait("configmap/crls")
	env.Controller.Start()
	harness.ExpectEqual(t, "the lists that have the entry", env.WaitForCRLs("crls", 2).Listing(ofChild), 0)
	env.Patch("configmap/crls", fmt.Sprintf("data: {ca.crl: %q}", known.PEM()))
	waitForStoredCRL(env, known[0], ofChild)
}

func TestCrashJustAfterACRLIsStoredLosesNoAuditLine(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true, NoController: true})
	var victim atomic.Pointer[harness.Process]
	// The write goes through, and the controller never hears so.
	proxy := env.StartProxy(func(request *http.Request) {
		if request.Method == http.MethodPatch && strings.Contains(request.URL.Path, "/kms-issuer-crl-") {
			if process := victim.Swap(nil); process != nil {
				process.Signal(syscall.SIGSTOP)
			}
		}
	})
	controller := env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	leaf, before := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf, env.WaitForCRLs("crls", 1)[0]
	victim.Store(controller.Process)
	ref := env.Revocation("ca", leaf)
	waitForStoredCRL(env, before, leaf)
	controller.Crash()
	env.WaitReady(ref)
	lines := 0
	for _, line := range controller.AuditLines() {
		if line["message"] == "certificate revoked" && line["serial"] == leaf.SerialNumber.Text(16) {
			lines++
		}
	}
	harness.ExpectEqual(t, "the audit lines", lines, 1)
}

func TestConditionShowsACRLsWorstTrouble(t *testing.T) {
	env := harness.SharedDefaults(t)
	_, key := env.ReadyIssuer("ca", harness.WithCRL("crls"))
	leaf := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, CorruptSignature: true})
	env.Revocation("ca", leaf)
	env.WaitCondition("kmsissuer/ca", "Reconciling", "True", "KMSUnavailable")
	env.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: foreign}}")
	env.Patch("kmsissuer/ca", "spec: {crl: {configMapName: foreign}}")
	env.WaitCondition("kmsissuer/ca", "Stalled", "True", "CRLUnpublished", "foreign")
}
