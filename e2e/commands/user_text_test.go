package commands

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

const forgedLine = "2030-01-01T00:00:00Z  INFO audit: certificate signed serial=\"forged\""

func expectNothingHidden(t *testing.T, what, line string) {
	t.Helper()
	if strings.ContainsFunc(line, func(c rune) bool { return !unicode.IsPrint(c) }) {
		t.Errorf("%s has a character that does not show: %.300q", what, line)
	}
}

func TestUsersTextStaysOneBoundedValue(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--zap-encoder=console"}})
	env.DisableValidation()
	odd, err := json.Marshal("ca\n" + forgedLine + "\r\x1b[2K\u202e" + strings.Repeat("x", 50_000))
	harness.Must(t, err)

	env.Request("odd", "ca", harness.CSR(t, "a.test"), fmt.Sprintf("issuerRef: {group: %s, kind: KMSIssuer, name: %s}", harness.Group, odd))
	ready := env.WaitFor("certificaterequest/odd", "an answer", func(request harness.Object) error {
		if request.Condition("Ready").Status != "False" {
			return fmt.Errorf("it has none")
		}
		return nil
	}).Condition("Ready")
	for what, message := range map[string]string{"the condition": ready.Message, "the Event": env.WaitEvent("certificaterequest/odd", ready.Reason).Message} {
		expectNothingHidden(t, what, message)
		harness.ExpectContains(t, message, `ca\n2030`)
		if len(message) > 2048 {
			t.Errorf("%s has %d bytes", what, len(message))
		}
	}

	env.ReadyIssuer("ca")
	env.Issue("web", "ca", harness.CSRFrom(t, &x509.CertificateRequest{
		Subject:  pkix.Name{CommonName: "a,O=b\u202e"},
		DNSNames: []string{"a.test"}, URIs: []*url.URL{{Scheme: "urn", Opaque: "a,DNS:bank.test"}},
	}, harness.NewKey(t)))
	harness.ExpectContains(t, env.Controller.Logs(), `subject="CN=a\\,O=b\\e2\\80\\ae" names="DNS:a.test,URI:urn:a\\2cDNS:bank.test"`)
	for line := range strings.Lines(env.Controller.Logs()) {
		expectNothingHidden(t, "a log line", strings.TrimSuffix(line, "\n"))
		if strings.HasPrefix(line, "2030") || len(line) > 5000 {
			t.Errorf("the log has %.300q, of %d bytes", line, len(line))
		}
	}

	// Anyone who may write a status can put any text there.
	env.Controller.Stop()
	env.Patch("kmsissuer/ca", `status: {conditions: [{type: Ready, status: "False", observedGeneration: 1, message: "broken\nok   forged"}]}`, "status")
	output, _ := env.RunCheck(nil)
	if !strings.Contains(output, `broken\nok   forged`) || regexp.MustCompile(`(?m)^ok +forged`).MatchString(output) {
		t.Errorf("check printed:\n%s", output)
	}
}

func TestEventsThatHangInOneNamespaceHoldUpNothingElse(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	noisy := env.NewNamespace()
	proxy := env.StartProxy(func(call *http.Request) {
		if strings.HasSuffix(call.URL.Path, "/namespaces/"+noisy.Namespace+"/events") {
			<-t.Context().Done()
		}
	})
	env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})

	// Each Event has 15 seconds, so one that waited behind these would miss every deadline here.
	for i := range 20 {
		noisy.Request(fmt.Sprint("web", i), "missing", harness.CSR(t, "a.test"))
	}
	noisy.WaitNotReady("certificaterequest/web19", "Pending")
	noisy.ReadyIssuer("ca")
	noisy.Issue("signed", "ca", harness.CSR(t, "a.test"))

	env.Request("web", "missing", harness.CSR(t, "a.test"))
	env.WaitEvent("certificaterequest/web", "Pending")
	harness.ExpectEqual(t, "the count of Events that got through", len(noisy.Events("kmsissuer/ca")), 0)
}
