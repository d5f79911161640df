// Package record tests the record in S3, and the command that reads it.
package record

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The manual's policies name this bucket and prefix.
const (
	bucketName = "example-pki"
	recordURL  = "s3://" + bucketName + "/record"
)

// startController makes env.Controller one that keeps a record in the buckets at urls.
func startController(env *harness.Env, variables []string, urls ...string) {
	flags := []string{"--cluster-name=prod-1"}
	for _, url := range urls {
		flags = append(flags, "--record-url="+url)
	}
	env.Controller = env.StartController(harness.ControllerOptions{Flags: flags, Env: variables})
}

type line map[string]any

// linesIn reads every version of every object, and fails if one was ever written over.
func linesIn(t *testing.T, bucket *localkms.Bucket) (lines []line) {
	t.Helper()
	keys := map[string]bool{}
	for _, version := range bucket.Versions("record/") {
		if keys[version.Key] {
			t.Errorf("%s was written twice", version.Key)
		}
		keys[version.Key] = true
		for text := range bytes.Lines(version.Body) {
			var one line
			harness.Must(t, json.Unmarshal(text, &one))
			if day := fmt.Sprintf("record/date=%.10s/", one["timestamp"]); !strings.HasPrefix(version.Key, day) {
				t.Errorf("%s has a line that belongs under %s", version.Key, day)
			}
			lines = append(lines, one)
		}
	}
	return lines
}

func having(lines []line, field string, value any) []line {
	return slices.DeleteFunc(slices.Clone(lines), func(one line) bool { return one[field] != value })
}

func (l line) der(t *testing.T) []byte {
	block, _ := pem.Decode([]byte(fmt.Sprint(l["pem"])))
	if block == nil {
		t.Fatalf("this line has no PEM: %v", l)
	}
	return block.Bytes
}

// expectRecorded wants exactly one line that holds the certificate.
func expectRecorded(t *testing.T, bucket *localkms.Bucket, cert *x509.Certificate) line {
	t.Helper()
	found := having(linesIn(t, bucket), "serial", serialOf(cert))
	found = having(found, "message", "certificate signed")
	if len(found) != 1 || !bytes.Equal(found[0].der(t), cert.Raw) {
		t.Fatalf("expected one line with the certificate %s, got %v", serialOf(cert), found)
	}
	return found[0]
}

// waitUntilFound waits for the line that a new leader adds for a stored CRL.
func waitUntilFound(t *testing.T, bucket *localkms.Bucket, crl *x509.RevocationList) {
	t.Helper()
	harness.WaitForCount(t, "lines for the CRL", 1, func() int {
		isOther := func(one line) bool { return !bytes.Equal(one.der(t), crl.Raw) }
		return len(slices.DeleteFunc(having(linesIn(t, bucket), "message", "CRL found"), isOther))
	})
}

// withoutRevocations is for counting objects, since a reused cluster may hold the CRLs of an earlier test.
func withoutRevocations(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return strings.HasSuffix(key, ".revoked.jsonl") })
}

func serialOf(cert *x509.Certificate) string { return fmt.Sprintf("%x", cert.SerialNumber.Bytes()) }

// historyCommand has no cluster to reach.
func historyCommand(env *harness.Env, variables []string, args ...string) *exec.Cmd {
	variables = append([]string{"KMS_ISSUER_RECORD_URL=" + recordURL}, variables...)
	options := harness.ControllerOptions{Bare: true, Kubeconfig: "/nonexistent", Env: variables}
	return env.ControllerCommand(options, append([]string{"history", "--kms-timeout=1m"}, args...)...)
}

type result struct {
	stdout, stderr string
	code           int
}

func history(env *harness.Env, variables []string, args ...string) result {
	cmd := historyCommand(env, variables, args...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		harness.Must(env.T, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// rows reads the output of -o json.
func (r result) rows(t *testing.T, code int) (rows []line) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &rows); err != nil || r.code != code {
		t.Fatalf("expected JSON and the exit code %d, got %d (%v):\n%s%s", code, r.code, err, r.stdout, r.stderr)
	}
	return rows
}

func column(rows []line, field string) (values []string) {
	for _, row := range rows {
		values = append(values, fmt.Sprint(row[field]))
	}
	return values
}

// onTerminal runs a command whose standard error is a terminal, and gives what that was sent.
func onTerminal(t *testing.T, cmd *exec.Cmd) string {
	user, program := harness.OpenTerminal(t)
	cmd.Stderr = program
	harness.Must(t, cmd.Start())
	harness.Must(t, program.Close())
	text, _ := io.ReadAll(user) // It ends with an error once the command has.
	harness.Must(t, cmd.Wait())
	return string(text)
}
