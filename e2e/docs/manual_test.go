package docs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/manual"
)

// reader follows the manual in one terminal, in a folder that looks like a checkout.
type reader struct {
	env       *harness.Env
	dir, page string
	steps     []manual.Step // those of the open page that are yet to run
}

func newReader(env *harness.Env) *reader {
	t := env.T
	t.Helper()
	dir := harness.TempDir(t)
	for name, target := range map[string]string{"deploy": harness.RepoPath("deploy"), "crds": harness.RepoPath("crds"), "kms-issuer": harness.Binary(t)} {
		harness.Must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	harness.WriteFile(t, dir, ".variables", []byte("REGISTRY=registry.example.com\n"))
	return &reader{env: env, dir: dir}
}

func (r *reader) open(page string) *reader {
	r.env.T.Helper()
	// The one liberty taken with the page: the harness has a namespace of its own for the controller.
	text := strings.ReplaceAll(harness.ReadFile(r.env.T, page), "kms-issuer-system", harness.ControllerNamespace)
	r.page, r.steps = page, manual.Parse(text).Steps
	return r
}

// follow runs the steps that are left under these headings, or under all, and gives what they printed.
func (r *reader) follow(headings ...string) (printed string) {
	t := r.env.T
	t.Helper()
	isChosen := func(step manual.Step) bool { return len(headings) == 0 || slices.Contains(headings, step.Heading) }
	chosen := slices.DeleteFunc(slices.Clone(r.steps), func(step manual.Step) bool { return !isChosen(step) })
	if len(chosen) == 0 {
		t.Fatalf("%s has no commands under %q", r.page, headings)
	}
	for _, attempt := range manual.Attempts(chosen) {
		var output string
		try := func() (err error) {
			output, err = r.run(attempt)
			return err
		}
		if attempt[0].OnlyLooks() {
			harness.Eventually(t, "the output that the page prints", try)
		} else {
			harness.Must(t, try())
		}
		printed += output
	}
	r.steps = slices.DeleteFunc(r.steps, isChosen)
	return printed
}

func (r *reader) run(steps []manual.Step) (printed string, _ error) {
	const keepVariables = "set -a -o pipefail; PATH=$PWD:$PATH; . ./.variables; trap 'export -p >.variables' EXIT\n"
	for _, step := range steps {
		cmd := r.env.Command("bash", "-c", keepVariables+step.Command)
		cmd.Dir, cmd.Env = r.dir, append(cmd.Env, r.env.KMS.Env(localkms.Anyone("reader"))...)
		output, err := outputByDeadline(cmd)
		if (err != nil) != step.ShowsFailure() || !step.Matches(output) {
			return "", fmt.Errorf("%s:%d:\n$ %s\nended with the error %v, and printed:\n%s\nThe page has:\n%s", r.page, step.Line, step.Command, err, output, step.Output)
		}
		printed += output
	}
	return printed, nil
}

// A command such as `kubectl delete` would wait for ever on a controller that is stuck.
func outputByDeadline(cmd *exec.Cmd) (string, error) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, harness.Deadline
	if err := cmd.Start(); err != nil {
		return "", err
	}
	defer time.AfterFunc(harness.Deadline, func() { _ = cmd.Process.Kill() }).Stop()
	err := cmd.Wait()
	return output.String(), err
}

// example gives the open page's first code block in that language.
func (r *reader) example(language string) []byte {
	r.env.T.Helper()
	_, block, _ := strings.Cut(harness.ReadFile(r.env.T, r.page), "```"+language+"\n")
	block, _, _ = strings.Cut(block, "```")
	return []byte(block)
}

// The pages have fixed names, and the tutorial begins with an empty cluster. The others then share its installation.
func TestManualWorksAsPrinted(t *testing.T) {
	env := harness.Private(t, harness.Options{NoChart: true, Defaults: true})
	tutorial := newReader(env).open("docs/tutorial.md")
	tutorial.follow("1-install")
	// The harness does the kubelet's part.
	env.WaitForCRDs()
	env.WaitForRBAC()
	env.UseDeployment(harness.Release)
	env.Controller = env.StartController(harness.ControllerOptions{})
	// Later, one page's waiting issuer would fail another's check.
	tutorial.follow("2-check-the-installation")
	newReader(env).open("docs/how-to/troubleshooting.md").follow()

	beside := func(name string, body func(r *reader)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			body(newReader(env.For(t)))
		})
	}
	beside("tutorial and compromise", func(r *reader) {
		r.page, r.steps = tutorial.page, tutorial.steps
		r.follow()

		abused := env.KMS.Key("alias/kms-issuer/shared-2")
		r.open("docs/how-to/compromise.md")
		harness.ExpectEqual(r.env.T, "the key to stop", r.follow("1-stop-the-key"), abused.ARN)
		abused.Disable()
		fingerprint := abused.PublicKeySHA256()
		harness.ExpectEqual(r.env.T, "the key's fingerprint, read both ways", r.follow("2-read-its-fingerprint"), fingerprint+"\n"+fingerprint+"\n")
		r.follow()
	})
	beside("the quick start and what builds on it", func(r *reader) {
		r.open("README.md").follow()
		r.open("docs/how-to/auditing.md").follow()
		expectAuditLineAsPrinted(r)
		r.open("docs/how-to/revocation.md").follow()
		r.open("docs/how-to/gitops.md").follow("in-a-script")
		for _, page := range []string{"share-a-ca", "distribute-trust", "team-ca", "kubernetes-csrs", "backup"} {
			r.open("docs/how-to/" + page + ".md").follow()
		}
	})
	beside("keys and regions", func(r *reader) {
		r.open("docs/how-to/keys.md").follow()
		r.open("docs/how-to/regions.md")
		harness.WriteFile(r.env.T, r.dir, "company-ca.yaml", r.example("yaml"))
		r.follow()
	})
	beside("moving in", func(r *reader) {
		env := r.env.In("orders")
		env.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: orders}}")
		env.StartCAIssuer("orders-ca", "Orders CA", "web")
		r.open("docs/how-to/moving-in.md").follow()
		env.WaitForCounts("kmsissuer/orders-ca", harness.Counts{Total: 1})
	})
	beside("post-quantum", func(r *reader) {
		r.open("docs/how-to/post-quantum.md")
		harness.WriteFile(r.env.T, r.dir, "post-quantum.yaml", r.example("yaml"))
		r.follow()
	})
	beside("several clusters", func(r *reader) {
		r.env.Key(localkms.KeyOptions{Alias: "alias/kms-issuer/example-pki-root", Spec: localkms.P384})
		r.env.KMS.CreateBucket("example-pki-published", localkms.BucketOptions{})
		r.env.Key(localkms.KeyOptions{Alias: "alias/kms-issuer/east/ca"})
		r.open("docs/how-to/several-clusters.md").follow()
	})
	beside("outside CA", func(r *reader) {
		harness.OpenSSLIn(r.env.T, r.dir)("req -x509 -newkey rsa:2048 -noenc -keyout root.key -out root.pem -days 3650 -subj /CN=root")
		r.open("docs/how-to/outside-ca.md").follow()
	})
	// Helm allows one of these at a time.
	beside("upgrades of the release", func(r *reader) {
		r.open("docs/how-to/migrating.md").follow()
		harness.WriteFile(r.env.T, r.dir, "proxy-ca.pem", env.TLSCertPEM)
		r.open("docs/how-to/networks.md").follow()
	})
}

// The harness has no pod for `kubectl logs`, so this reads the controller's log itself.
func expectAuditLineAsPrinted(r *reader) {
	t := r.env.T
	t.Helper()
	var printed map[string]any
	harness.Must(t, json.Unmarshal(r.example("json"), &printed))
	lines := r.env.Controller.AuditLines()
	at := slices.IndexFunc(lines, func(line map[string]any) bool { return line["request"] == printed["request"] })
	if at < 0 {
		t.Fatalf("no audit line is for %v", printed["request"])
	}
	harness.ExpectEqual(t, "the list of the audit line's fields", slices.Sorted(maps.Keys(lines[at])), slices.Sorted(maps.Keys(printed)))
	for _, field := range []string{"message", "names", "certificate", "requester", "issuer"} {
		harness.ExpectEqual(t, "the audit line's "+field, lines[at][field], printed[field])
	}
}
