package operations

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestProbesSayAliveButNotReadyUntilTheControllerCanRead(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	apiCalls := env.RecordAPICallsOf("default")
	controller := env.StartController(harness.ControllerOptions{
		Kubeconfig: env.KubeconfigFor(env.Namespace, "default"), NoWait: true,
	})
	probe := func(path string) func() error {
		return func() error { _, err := harness.HTTPGet(controller.ProbeURL + path); return err }
	}
	controller.WaitUntil(t, "/healthz", probe("/healthz"))
	harness.HoldsUntil(t, "/readyz to fail without RBAC", func() error {
		if err := probe("/readyz")(); err == nil || !strings.Contains(err.Error(), "503") {
			return fmt.Errorf("it gave %v", err)
		}
		return nil
	}, func() error {
		refused := slices.DeleteFunc(apiCalls(), func(call harness.APICall) bool { return call.Code != 403 })
		if len(refused) == 0 || refused[len(refused)-1].Time.Sub(refused[0].Time) < 2*time.Second {
			return fmt.Errorf("it has not yet tried again after two seconds: %v", refused)
		}
		return nil
	})

	env.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NS},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kms-issuer-manager-role},
		subjects: [{kind: ServiceAccount, name: default, namespace: $NS}]}`)
	controller.WaitUntil(t, "/readyz", probe("/readyz"))
	controller.WaitMetric(1, "kms_issuer_leader")

	// A restart would not mend KMS, and would take the webhook down.
	env.KMS.Inject(localkms.Fault{Error: localkms.Unavailable})
	env.WaitNotReady(env.Issuer("ca", env.Key().ARN).Ref(), "KMSUnavailable")
	harness.Must(t, probe("/healthz")())
	harness.Must(t, probe("/readyz")())
}

func TestMetricsTellWhatHappened(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	expect := func(want float64, name string, labels ...string) {
		t.Helper()
		env.Controller.WaitMetric(want, "kms_issuer_"+name, labels...)
	}
	// increase() misses the first count of a series that did not start at zero.
	expect(0, "requests_total", `outcome="failed"`)
	expect(0, "kms_errors_total", `class="bad_signature"`)

	env.WaitReady(env.Apply(env.Manifest("kmskey/$NS", "aliasName: alias/$NS")).Ref())
	issuer, key := env.ReadyIssuer("ca", "policy: {allowedDNSNames: [a.test]}", "crl: {}", harness.FailingOver)
	root, ca := issuer.Cert("status.certificate"), []string{`kind="KMSIssuer"`, `namespace="` + env.Namespace + `"`, `name="ca"`}
	expect(1, "key_ready", `name="`+env.Namespace+`"`)
	expect(1, "issuer_ready", ca...)
	expect(0, "issuer_blocked", ca...)
	expect(float64(root.NotAfter.Unix()), "ca_expiration_timestamp_seconds", ca...)
	expect(float64(root.NotBefore.Unix()), "ca_not_before_timestamp_seconds", ca...)

	expect(0, "crl_entries", ca...)
	stray := env.Revocation("missing", root)
	expect(1, "revocations_unpublished", `name=""`)
	env.Delete(stray)

	sign := localkms.Match{Operation: "Sign"}
	env.KMS.Inject(localkms.Fault{Match: sign, Times: 2, Error: localkms.Throttling})
	env.KMS.Inject(localkms.Fault{Match: sign, Skip: 2, Times: 1, CorruptSignature: true})
	env.Issue("request-issued", "ca", harness.CSR(t, "a.test"))
	env.Request("request-failed", "ca", harness.CSR(t, "b.test"))
	env.UnapprovedRequest("request-denied", "ca", harness.CSR(t, "a.test"))
	env.Deny("request-denied")
	for _, outcome := range []string{"issued", "failed", "denied"} {
		expect(1, "requests_total", `outcome="`+outcome+`"`)
	}
	expect(2, "kms_errors_total", `operation="Sign"`, `class="throttled"`)
	expect(1, "kms_errors_total", `operation="Sign"`, `class="bad_signature"`)
	// The issuer may try its key again at any time, so KMS's count is read anew too.
	harness.Eventually(t, "each call to Sign to be timed", func() error {
		made := env.KMS.Count(sign) + env.KMS.Count(localkms.Match{Operation: "Sign", DryRun: true})
		if timed, _ := env.Controller.Metric("kms_issuer_kms_request_duration_seconds_count", `operation="Sign"`); timed != float64(made) {
			return fmt.Errorf("%v of %d are", timed, made)
		}
		return nil
	})
	expect(1, "signing_duration_seconds_count")
	expect(1, "certificates", ca...)

	env.Issuer("broken", "alias/missing")
	env.Request("request-waiting", "broken", harness.CSR(t, "a.test"))
	expect(0, "issuer_ready", `name="broken"`)
	expect(1, "backlog_requests")
	env.Delete("certificaterequest/request-waiting")
	expect(0, "backlog_requests")
	env.Patch("kmsissuer/ca", "spec: {keyId: alias/missing}")
	expect(1, "issuer_blocked", ca...)

	outside, belowKey := harness.NewOutsideRoot(t, "outside"), env.Key()
	list := x509.RevocationList{Number: big.NewInt(1), ThisUpdate: time.Now(), NextUpdate: time.Now().Add(time.Hour)}
	signed, err := x509.CreateRevocationList(rand.Reader, &list, outside.Cert, outside.Key)
	harness.Must(t, err)
	chain := harness.CertsPEM(outside.Certify("below", belowKey.Signer().Public()), outside.Cert)
	env.Issuer("below", belowKey.ARN, fmt.Sprintf("externalCA: {chain: %q, crls: %q}", chain, harness.CRLs{{Raw: signed}}.PEM()))
	expect(float64(list.ThisUpdate.Unix()), "external_crl_this_update_timestamp_seconds", `name="below"`)
	expect(float64(list.NextUpdate.Unix()), "external_crl_next_update_timestamp_seconds", `name="below"`)

	expect(0, "crl_failing", ca...)
	env.ReadyIssuer("kmsclusterissuer/$NS", "crl: {configMapName: $NS, namespaceSelector: {matchLabels: {$NS: wanted}}}")
	expect(0, "crl_copies_failed", `name="`+env.Namespace+`"`)

	metricsExpectEverySeriesIn(t, env.Controller, "deploy/chart/files/alerts.yaml")
	if text := env.Controller.Metrics(); strings.Contains(text, "request-") || strings.Contains(text, key.ID) {
		t.Errorf("a label holds the name of a request or key:\n%s", text)
	}

	env.Delete("kmsissuer/ca")
	harness.Eventually(t, "a deleted issuer's series to go, and its alerts with them", func() error {
		if text := env.Controller.Metrics(); strings.Contains(text, `name="ca"`) {
			return fmt.Errorf("they remain:\n%s", text)
		}
		return nil
	})
}

func metricsExpectEverySeriesIn(t *testing.T, controller *harness.Controller, ruleFile string) {
	t.Helper()
	selectors := regexp.MustCompile(`(kms_issuer_\w+)(?:\{(\w+="\w+")\})?`).FindAllStringSubmatch(harness.ReadFile(t, ruleFile), -1)
	if len(selectors) == 0 {
		t.Errorf("%s names no metric", ruleFile)
	}
	for _, selector := range selectors {
		if _, found := controller.Metric(selector[1], strings.Fields(selector[2])...); !found {
			t.Errorf("%s uses %s, which the controller does not export", ruleFile, selector[0])
		}
	}
}

func TestAuditLineJoinsACertificateWithItsKMSCall(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Times: 1, Error: localkms.Internal})
	leaf := env.Issue("web", "ca", harness.CSRFrom(t, &x509.CertificateRequest{
		Subject:  pkix.Name{CommonName: "two\nlines"},
		DNSNames: []string{"web.test"}, IPAddresses: []net.IP{{192, 0, 2, 1}}, EmailAddresses: []string{"web@example.com"},
	}, harness.NewKey(t))).Leaf

	var lines []map[string]any
	harness.Eventually(t, "the audit line", func() error {
		lines = nil
		for _, line := range env.Controller.AuditLines() {
			if strings.Contains(fmt.Sprint(line["request"]), env.Namespace+"/web") {
				lines = append(lines, line)
			}
		}
		if len(lines) != 1 {
			return fmt.Errorf("there are %d: %v", len(lines), lines)
		}
		return nil
	})
	field := func(name string) string { return fmt.Sprint(lines[0][name]) }

	if serial, _ := new(big.Int).SetString(field("serial"), 16); serial == nil || serial.Cmp(leaf.SerialNumber) != 0 {
		t.Errorf("the serial is %x, but the line has %s", leaf.SerialNumber, field("serial"))
	}
	for name, parts := range map[string][]string{
		"subject":    {"two", "lines"},
		"names":      {"web.test", "192.0.2.1", "web@example.com"},
		"not_before": {leaf.NotBefore.Format(time.RFC3339)},
		"not_after":  {leaf.NotAfter.Format(time.RFC3339)},
		"is_ca":      {"false"},
		"requester":  {"admin"},
		"issuer":     {"KMSIssuer", env.Namespace + "/ca"},
		"key_arn":    {key.ARN},
	} {
		harness.ExpectContains(t, name+": "+field(name), parts...)
	}

	digest := sha256.Sum256(leaf.RawTBSCertificate)
	for _, call := range env.KMS.Calls(localkms.Match{Operation: "Sign", Key: key.ARN}) {
		var body struct{ Message string }
		harness.Must(t, json.Unmarshal([]byte(call.Body), &body))
		if call.RequestID == field("kms_request_id") && call.Error == "" && body.Message == base64.StdEncoding.EncodeToString(digest[:]) {
			return
		}
	}
	t.Errorf("%s is not the id of the call that signed this certificate", field("kms_request_id"))
}
