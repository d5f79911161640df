package terraform

import (
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/manual"
)

// guide reads a how-to guide, with the harness's namespace and the account's copy of the deploy folder put in.
func guide(t *testing.T, page string) string {
	t.Helper()
	ours := strings.NewReplacer("kms-issuer-system", harness.ControllerNamespace, "./kms-issuer/deploy/", "./deploy/")
	return ours.Replace(harness.ReadFile(t, "docs/how-to/"+page))
}

func section(t *testing.T, page, heading string) string {
	t.Helper()
	_, text, found := strings.Cut(guide(t, page), "## "+heading+"\n")
	if !found {
		t.Fatalf("%s has no heading %q", page, heading)
	}
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

// manualBlocks gives the code blocks in one language under a heading.
func manualBlocks(t *testing.T, page, heading, language string) (blocks []string) {
	t.Helper()
	for _, rest := range strings.Split(section(t, page, heading), "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	return blocks
}

func manualCommands(t *testing.T, page, heading string) []string {
	t.Helper()
	return manualBlocks(t, page, heading, "sh")
}

// pageSteps gives the commands of the console blocks under these anchors. The package docs checks what they print.
func pageSteps(t *testing.T, page string, anchors ...string) []manual.Step {
	t.Helper()
	steps := slices.DeleteFunc(manual.Parse(guide(t, page)).Steps, func(step manual.Step) bool { return !slices.Contains(anchors, step.Heading) })
	if len(steps) == 0 {
		t.Fatalf("%s has no commands under %q", page, anchors)
	}
	return steps
}

// terminal is one person's shell in the account's folder, for one cluster and the local KMS.
type terminal struct {
	env         *harness.Env
	dir         string
	credentials localkms.Credentials
}

func (a *account) terminal(env *harness.Env, credentials localkms.Credentials) terminal {
	return terminal{env, a.dir, credentials}
}

func (s terminal) run(script string) (string, error) {
	cmd := shell(s.env, s.dir, script)
	cmd.Env = append(cmd.Env, s.env.KMS.Env(s.credentials)...)
	return harness.Output(cmd)
}

func (s terminal) must(script string) string {
	s.env.T.Helper()
	output, err := s.run(script)
	harness.Must(s.env.T, err)
	return output
}

func (s terminal) follow(steps []manual.Step) {
	s.env.T.Helper()
	for _, attempt := range manual.Attempts(steps) {
		var script string
		for _, step := range attempt {
			script += step.Command + "\n"
		}
		if !attempt[0].OnlyLooks() {
			s.must(script)
			continue
		}
		harness.Eventually(s.env.T, script, func() error {
			_, err := s.run(script)
			return err
		})
	}
}
