package commands

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// teamMember can view its namespace. No controller manager aggregates roles here, so it binds the chart's part of view by itself.
func teamMember(env *harness.Env) harness.ControllerOptions {
	env.T.Helper()
	labels := env.Get("clusterrole/kms-issuer-view").GetLabels()
	harness.ExpectEqual(env.T, "the label that adds it to view", labels["rbac.authorization.k8s.io/aggregate-to-view"], "true")
	env.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: view},
 rules: [{apiGroups: [cert-manager.io], resources: [certificates, certificaterequests, issuers], verbs: [get, list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: view}, roleRef: {kind: Role, name: view}, subjects: [{kind: ServiceAccount, name: default}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: ours}, roleRef: {kind: ClusterRole, name: kms-issuer-view}, subjects: [{kind: ServiceAccount, name: default}]}`)
	env.WaitForRBAC()
	return harness.ControllerOptions{Kubeconfig: env.KubeconfigFor(env.Namespace, "default"), Bare: true, Env: []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}}
}

func problemsOf(report harness.CheckReport) (subjects []string) {
	for _, finding := range report.Findings {
		if finding.Status != "ok" {
			subjects = append(subjects, finding.Status+" "+finding.Subject)
		}
	}
	return subjects
}

// Exclusive, since another test's cluster issuer could make these KMSIssuers wait for a while.
func TestCheckTellsATeamEachMistakeOnce(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	team, ns, shared := teamMember(env), env.Namespace, "kmsclusterissuer/"+env.Namespace
	env.ReadyIssuer(shared, `policy: {maxDuration: 2400h, grants: [{namespaces: [$NS], allowedDNSNames: [shop.test]}, {namespaces: [other], allowedDNSNames: [other.test]}]}`)
	env.Certificate("good", shared, "dnsNames: [shop.test]")
	env.WaitCertificate("good")
	harness.ExpectEqual(t, "the problems at first", problemsOf(env.CheckJSONAs(team)), []string(nil))

	env.WaitNotReady(env.Issuer("broken", "alias/$NS-missing").Ref(), "KeyUnavailable")
	env.WaitNotReady(env.Issuer("below", env.Key().ARN, harness.ChildOf("broken")).Ref(), "ParentNotReady")
	env.Certificate("refused", shared, "dnsNames: [other.test]")
	env.Certificate("no-group", shared, "dnsNames: [shop.test]", "issuerRef: {kind: ClusterIssuer, name: $NS}")
	env.Certificate("misspelt", "absent", "dnsNames: [shop.test]")
	env.Certificate("waits", "broken", "dnsNames: [a.test]")
	env.Certificate("waits-below", "below", "dnsNames: [a.test]")
	env.WaitFailed("refused-1")
	for _, name := range []string{"no-group", "misspelt", "waits", "waits-below"} {
		env.WaitNotReady("certificaterequest/"+name+"-1", "Pending")
	}

	want := []string{"fail Certificate " + ns + "/misspelt", "fail Certificate " + ns + "/no-group", "fail Certificate " + ns + "/refused", "fail KMSIssuer " + ns + "/broken"}
	for _, flags := range [][]string{{"-n", ns}, nil} {
		report := env.CheckJSONAs(team, flags...)
		harness.ExpectEqual(t, fmt.Sprint("the problems with ", flags), problemsOf(report), want)
		report.Expect("ok", "Certificate $NS/good", "valid until")
		report.Expect("fail", "Certificate $NS/refused", "refused-1", `"other.test"`)
		report.Expect("fail", "Certificate $NS/no-group", "use issuerRef: {group: "+harness.Group)
		report.Expect("fail", "Certificate $NS/misspelt", "KMSIssuer $NS/absent was not found")
		report.Expect("fail", "KMSIssuer $NS/broken", "alias/$NS-missing", "Certificate waits, Certificate waits-below")
		report.Expect("ok", "names from KMSClusterIssuer $NS", `"**.$NS.svc"`, `"shop.test", for at most 2400h`)
	}
	for name, want := range map[string][]string{
		"certificate/good": nil,
		"cert/refused":     {"fail Certificate " + ns + "/refused"},
		"cert/waits-below": {"fail KMSIssuer " + ns + "/broken"},
		"cert/absent":      {"fail Certificate " + ns + "/absent"},
	} {
		harness.ExpectEqual(t, "the problems of "+name, problemsOf(env.CheckJSONAs(team, name)), want)
	}
	harness.ExpectEqual(t, "the problems elsewhere", problemsOf(env.CheckJSONAs(team, "-n", "default")), []string{"fail Certificates"})
	if _, err := env.Kubectl("--kubeconfig", team.Kubeconfig, "delete", "kmsissuer/broken"); !strings.Contains(fmt.Sprint(err), "forbidden") {
		t.Errorf("a viewer's deletion ended with: %v", err)
	}

	// A cluster issuer that the team may not read is not taken for a missing one.
	env.InstallChart("--set-json=rbac.clusterIssuerReaders=[]")
	env.WaitForRBAC()
	harness.ExpectEqual(t, "the problems with no right to cluster issuers", problemsOf(env.CheckJSONAs(team, "cert/good")), []string{"warn kmsclusterissuers"})

	// The check of the whole installation names a wrong issuerRef once too, and lists each kind once.
	env.Controller.Stop()
	whole := env.CheckJSONAs(harness.ControllerOptions{})
	whole.Expect("fail", "Certificate $NS/misspelt")
	whole.ExpectNothingAbout(ns + "/misspelt-1")
	// A stall has a command run again, so the calls are those of the last run alone.
	var calls func() []harness.APICall
	env.WithoutStall(func() {
		calls = env.RecordAPICalls()
		_, _ = harness.Output(env.ControllerCommand(harness.ControllerOptions{}, "check", "-o", "json")) // it fails, as above
	})
	for _, resource := range []string{"kmsclusterissuers", "kmsissuers", "certificates", "certificaterequests"} {
		harness.Eventually(t, "one list of "+resource, func() error {
			lists := slices.DeleteFunc(slices.Clone(calls()), func(call harness.APICall) bool {
				return call.Verb != "list" || call.Resource != resource || call.Routine()
			})
			if len(lists) != 1 {
				return fmt.Errorf("there are %v", lists)
			}
			return nil
		})
	}
}

func TestStatusShowsTheTreeAndFailsOnlyForAnUnhealthyCA(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	admin := harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}
	status := func(options harness.ControllerOptions, flags ...string) (output string, code int) {
		env.WithoutStall(func() {
			cmd := env.ControllerCommand(options, append([]string{"status"}, flags...)...)
			output, _ = harness.Output(cmd) // the exit code tells
			code = cmd.ProcessState.ExitCode()
		})
		return output, code
	}
	root, _ := env.ReadyIssuer("kmsclusterissuer/$NS", harness.WithCRL("$NS"), "policy: {allowedChildren: [$NS/team]}")
	team, key := env.ReadyIssuer("team", harness.ClusterParent)
	env.Certificate("web", "team", "dnsNames: [web.$NS.svc]")
	env.WaitForCounts(team.Ref(), harness.Counts{Total: 1})
	env.Certificate("stuck", "absent", "dnsNames: [a.test]")
	env.In(harness.ControllerNamespace).WaitForCRLs(env.Namespace, 1)

	harness.Eventually(t, "every CA to be healthy", func() error {
		if output, code := status(admin); code != 0 {
			return fmt.Errorf("it exits with %d:\n%s", code, output)
		}
		return nil
	})
	output, _ := status(admin)
	harness.ExpectContains(t, strings.Join(strings.Fields(output), " "),
		"ISSUER HEALTH EXPIRES ROTATES CRL ENDS CERTIFICATES",
		fmt.Sprintf("KMSClusterIssuer %s healthy %.10s - 20", env.Namespace, root.Str("status.notAfter")),
		fmt.Sprintf("└─ KMSIssuer %s/team healthy %.10s", env.Namespace, team.Str("status.notAfter")),
		"Next CRL to end: KMSClusterIssuer "+env.Namespace+", in ", "Next CA to end: ")

	env.StageRotation(root.Ref(), env.Key())
	key.Disable()
	env.LookAtKMSNow(team.Ref())
	env.WaitNotReady(team.Ref(), "", "DisabledException")
	member := teamMember(env)
	output, code := status(member)
	harness.ExpectEqual(t, "the exit code with a disabled key", code, 1)
	harness.ExpectContains(t, output, "DisabledException", "Next rotation: KMSClusterIssuer")

	type row struct {
		Name, Parent, RotatesAt string
		Healthy                 bool
	}
	var rows []row
	output, _ = status(member, "-o", "json")
	harness.Must(t, json.Unmarshal([]byte(output), &rows))
	rows = slices.DeleteFunc(rows, func(one row) bool { return one.Name != env.Namespace && one.Name != "team" })
	harness.ExpectEqual(t, "the root", []any{rows[0].Name, rows[0].RotatesAt != ""}, []any{env.Namespace, true})
	harness.ExpectEqual(t, "the team's CA", []any{rows[1].Parent, rows[1].Healthy}, []any{"KMSClusterIssuer " + env.Namespace, false})
	_, code = status(member, "-A")
	harness.ExpectEqual(t, "the exit code when it cannot tell", code, 2)
}

func TestItWorksAsKubectlsPluginAndCompletesInBash(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	dir := t.TempDir()
	for _, name := range []string{"kms-issuer", "kubectl-kms_issuer"} {
		harness.Must(t, os.Symlink(harness.Binary(t), filepath.Join(dir, name)))
	}
	for script, want := range map[string]string{
		"kubectl kms-issuer status --context local -n $NS": "KMSIssuer $NS/ca",
		"kubectl kms-issuer":           "Usage: kubectl kms-issuer",
		"kubectl kms-issuer check web": "write it as certificate/NAME",
		"source <(kms-issuer completion bash); COMP_WORDS=(kms-issuer certificates --exp) COMP_CWORD=2; " +
			`$(complete -p kms-issuer | grep -o '_kms[a-z_-]*') kms-issuer --exp certificates; echo "${COMPREPLY[@]}"`: "--expires-within",
	} {
		expand := strings.NewReplacer("$NS", env.Namespace).Replace
		cmd := env.Command("bash", "-c", "PATH="+dir+":$PATH; "+expand(script))
		cmd.Env = append(cmd.Env, env.KMS.Env(localkms.Anyone("user"))...)
		output, _ := cmd.CombinedOutput() // some are meant to fail
		harness.ExpectContains(t, string(output), expand(want))
	}
}
