package commands

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/manual"
)

// What differs from one day, or one cluster, to the next. The manual's own comparison allows for times.
var changing = regexp.MustCompile(`\d{4}-\d\d-\d\d\b|\bin \d+d\b|\bv1\.\d+\.\d+`)

// expectSample waits until the command prints the sample under a heading of status.md. names are pairs of the page's name and ours.
func expectSample(env *harness.Env, heading string, as harness.ControllerOptions, args []string, names ...string) {
	env.T.Helper()
	_, sample, _ := strings.Cut(harness.ReadFile(env.T, "docs/how-to/status.md"), "## "+heading+"\n")
	_, sample, _ = strings.Cut(sample, "```text\n")
	sample, _, _ = strings.Cut(sample, "```")
	page := manual.Step{Output: changing.ReplaceAllString(strings.NewReplacer(names...).Replace(sample), "_")}
	harness.Eventually(env.T, "the output that status.md prints", func() error {
		output, _ := env.ControllerCommand(as, args...).CombinedOutput() // both samples end with a failure
		if !page.Matches(changing.ReplaceAllString(string(output), "_")) {
			return fmt.Errorf("it is:\n%s\nThe page has:\n%s", output, page.Output)
		}
		return nil
	})
}

// Exclusive, since both commands name every cluster issuer.
func TestCheckAndStatusPrintTheManualsSamples(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	ns := env.Namespace
	root, _ := env.ReadyIssuer("kmsclusterissuer/$NS", "policy: {allowedChildren: [$NS/team], childrenOnly: false}")
	env.Certificate("api", root.Ref(), "dnsNames: [api.$NS.svc]")
	env.Apply("{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web}," +
		" spec: {secretName: web, dnsNames: [web.$NS.svc], issuerRef: {group: " + harness.Group + ", name: $NS}}}")
	expectSample(env, "Why is my Certificate stuck?", teamMember(env), []string{"check", "-n", ns},
		"shop", ns, "name: ca", "name: "+ns, "KMSClusterIssuer ca", "KMSClusterIssuer "+ns)

	env.Patch(root.Ref(), "spec: {crl: {configMapName: $NS}}")
	env.In(harness.ControllerNamespace).WaitForCRLs(ns, 1)
	team, key := env.ReadyIssuer("team", harness.ClusterParent, "duration: 4000h")
	env.Certificate("db", "team", "dnsNames: [db.$NS.svc]")
	env.WaitCertificate("db")
	env.StageRotation(root.Ref(), env.Key())
	env.WaitForCounts(team.Ref(), harness.Counts{Total: 1, Outdated: 1})
	key.Disable()
	env.LookAtKMSNow(team.Ref())
	expectSample(env, "Is my CA healthy?", harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}, []string{"status"},
		"company-root", ns, "payments/ca", ns+"/team")
}
