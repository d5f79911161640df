package e2e

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// checkRun runs `kms-issuer check` as a cluster administrator.
func checkRun(env *harness.Env, variables []string, flags ...string) (output string, code int) {
	env.T.Helper()
	env.WithoutStall(func() {
		cmd := env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true, Env: variables}, append([]string{"check"}, flags...)...)
		text, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			harness.Must(env.T, err)
		}
		output, code = string(text), cmd.ProcessState.ExitCode()
	})
	return output, code
}

// checkAsController runs `kms-issuer check` as the chart's service account, and expects success.
func checkAsController(env *harness.Env) (output string) {
	env.T.Helper()
	var err error
	env.WithoutStall(func() { output, err = harness.Output(env.ControllerCommand(harness.ControllerOptions{}, "check")) })
	harness.Must(env.T, err)
	return output
}

// checkExpectFailure expects a FAIL, and all of the parts from there on, where no ok line can supply them.
func checkExpectFailure(env *harness.Env, variables []string, parts ...string) {
	env.T.Helper()
	output, code := checkRun(env, variables)
	if code != 1 || !strings.Contains(output, "FAIL") {
		env.T.Fatalf("expected a FAIL and exit code 1, got %d:\n%s", code, output)
	}
	problems := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.HasPrefix(line, "ok") })
	harness.ExpectContains(env.T, strings.Join(problems, "\n"), parts...)
}

func checkExpectSuccess(env *harness.Env, flags ...string) string {
	env.T.Helper()
	output, code := checkRun(env, nil, flags...)
	if code != 0 || strings.Contains(output, "FAIL") {
		env.T.Errorf("expected no problem, got exit code %d:\n%s", code, output)
	}
	return output
}

// checkReport is what `check -o json` prints.
type checkReport struct {
	OK                 bool
	Failures, Warnings int
	Findings           []checkFinding
	env                *harness.Env
	text               string
}

type checkFinding struct{ Status, Subject, Message string }

// checkJSON runs `kms-issuer check -o json` as a cluster administrator.
func checkJSON(env *harness.Env, flags ...string) checkReport {
	env.T.Helper()
	return checkJSONAs(env, harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}, flags...)
}

// checkJSONAs also holds the totals and the exit code to the findings.
func checkJSONAs(env *harness.Env, options harness.ControllerOptions, flags ...string) checkReport {
	env.T.Helper()
	report := checkReport{env: env}
	var failure error
	env.WithoutStall(func() {
		report.text, failure = harness.Output(env.ControllerCommand(options, append([]string{"check", "-o", "json"}, flags...)...))
	})
	if err := json.Unmarshal([]byte(report.text), &report); err != nil {
		env.T.Fatalf("check printed no JSON (%v): %v\n%s", err, failure, report.text)
	}
	counts := map[string]int{}
	for _, finding := range report.Findings {
		counts[finding.Status]++
	}
	isWell := counts["fail"] == 0
	harness.ExpectEqual(env.T, "the totals, ok, and whether it exited with 0",
		[]any{report.Failures, report.Warnings, report.OK, failure == nil}, []any{counts["fail"], counts["warn"], isWell, isWell})
	return report
}

// expect looks for one finding that has all of the parts. $NS stands for the namespace.
func (r checkReport) expect(status, subject string, parts ...string) {
	r.env.T.Helper()
	expand := strings.NewReplacer("$NS", r.env.Namespace).Replace
	fits := func(finding checkFinding) bool {
		lacks := func(part string) bool { return !strings.Contains(finding.Message, expand(part)) }
		return finding.Status == status && finding.Subject == expand(subject) && !slices.ContainsFunc(parts, lacks)
	}
	if !slices.ContainsFunc(r.Findings, fits) {
		r.env.T.Errorf("expected %s for %s with %q in:\n%s", status, subject, parts, r.text)
	}
}

func (r checkReport) expectNothingAbout(subjectParts ...string) {
	r.env.T.Helper()
	for _, finding := range r.Findings {
		if slices.ContainsFunc(subjectParts, func(part string) bool { return strings.Contains(finding.Subject, part) }) {
			r.env.T.Errorf("check says %+v", finding)
		}
	}
}

// checkFeatures are the parts of an issuer's spec for which the chart grants rights.
var checkFeatures = []string{
	"reissue: {}", "policy: {namespaceSelector: {}}", "credentialsSecretRef: {name: aws}", "trustBundle: {configMapName: roots}",
	"crl: {configMapName: crls}",
}

// The steps share one cluster, in which the controller runs only for a moment.
func TestCheckNamesEachProblemAndItsFix(t *testing.T) {
	cluster := harness.Private(t, harness.Options{NoChart: true, NoCertManager: true})
	step := installSteps(t, cluster)

	step("our CRDs are missing", func(_ *testing.T, env *harness.Env) {
		checkExpectFailure(env, nil, "kmsissuers", "kms-issuer crds | kubectl apply")
	})

	step("cert-manager may not approve", func(_ *testing.T, env *harness.Env) {
		env.InstallChart("--set", "certManagerApprovalRBAC.namespace=elsewhere")
		checkExpectFailure(env, nil, "cert-manager/cert-manager", "approve", "certManagerApprovalRBAC")
		checkExpectSuccess(env, "--cert-manager-service-account=elsewhere/cert-manager")
		env.InstallChart()
	})

	step("cert-manager runs as another account", func(_ *testing.T, env *harness.Env) {
		env.Apply(`{apiVersion: apps/v1, kind: Deployment,
			metadata: {name: cm, labels: {app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}},
			spec: {selector: {matchLabels: {app: cm}}, template: {metadata: {labels: {app: cm}},
				spec: {serviceAccountName: custom, containers: [{name: cm, image: cm}]}}}}`)
		checkExpectFailure(env, nil, env.Namespace+"/custom", "approve")
		env.Delete("deployment/cm")
	})

	key := cluster.Key()
	cluster.Issuer("ca", key.ARN)
	cluster.Issuer("kmsclusterissuer/company", cluster.Key().ARN, harness.AnyName)

	step("the controller has never run", func(_ *testing.T, env *harness.Env) {
		checkExpectFailure(env, nil, env.Namespace+"/ca", "make sure that the controller runs")
		controller := env.StartController(harness.ControllerOptions{})
		env.WaitReady("kmsissuer/ca")
		env.WaitReady("kmsclusterissuer/company")
		controller.Stop()
		env.KMS.ResetCalls()
	})

	step("all is well and nothing is changed", func(t *testing.T, env *harness.Env) {
		env.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: audited},
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
			subjects: [{kind: ServiceAccount, name: kms-issuer, namespace: kms-issuer}]}`)
		calls := env.RecordAPICalls()
		output := checkAsController(env)
		env.Delete("clusterrolebinding/audited")

		harness.ExpectContains(t, output, env.Namespace+"/ca", "company", key.ARN)
		if len(calls()) == 0 || env.KMS.Count(localkms.Match{Key: key.ARN}) == 0 {
			t.Errorf("it did not look at the cluster and the key")
		}
		for _, call := range calls() {
			if call.Verb != "get" && call.Verb != "list" && !strings.HasSuffix(call.Resource, "accessreviews") {
				t.Errorf("it called %v", call)
			}
		}
		for _, call := range env.KMS.Calls(localkms.Match{}) {
			if !strings.HasPrefix(call.Operation, "Get") {
				t.Errorf("it called %s", call.Operation)
			}
		}
	})

	step("it also runs with only the controller's rights", func(_ *testing.T, env *harness.Env) {
		checkAsController(env)
	})

	step("there are no credentials", func(_ *testing.T, env *harness.Env) {
		checkExpectFailure(env, []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}, "credentials")
	})

	step("the role may not use the key", func(_ *testing.T, env *harness.Env) {
		powerless := env.KMS.AddUser(localkms.Identity{Name: "powerless", Actions: []string{"kms:ListKeys"}})
		checkExpectFailure(env, env.KMS.Env(powerless), env.Namespace+"/ca", "kms:GetPublicKey")
	})

	step("the role may read the key but not sign", func(t *testing.T, env *harness.Env) {
		reader := env.KMS.AddUser(localkms.Identity{Name: "reader", Actions: []string{"kms:GetPublicKey"}})
		checkExpectFailure(env, env.KMS.Env(reader), "FAIL key of KMSIssuer "+env.Namespace+"/ca", "allow kms:Sign")
		harness.ExpectEqual(t, "the count of real signatures", env.Signatures(key), 0)
	})

	step("the key before a change cannot sign", func(_ *testing.T, env *harness.Env) {
		next := env.Key()
		env.Issuer("old", next.ARN)
		env.Patch("kmsissuer/old", "status: {keyArn: "+key.ARN+"}", "status")
		denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.AccessDenied})
		report := checkJSON(env)
		report.expect("ok", "key of KMSIssuer $NS/old", next.ARN, "can sign")
		report.expect("fail", "signing key of KMSIssuer $NS/old", key.ARN, "allow kms:Sign")
		denial.Remove()
		env.Delete("kmsissuer/old")
	})

	step("a cluster issuer is open to all", func(t *testing.T, env *harness.Env) {
		report := checkJSON(env)
		report.expect("warn", "policy of KMSClusterIssuer company", "open to all", "policy.allowedNamespaces")
		report.expectNothingAbout("policy of KMSIssuer")
		harness.ExpectEqual(t, "ok", report.OK, true)
	})

	step("the chart grants the rights of each feature", func(_ *testing.T, env *harness.Env) {
		env.InstallChart("--set", "consulWebhook.enable=true,args.clusterResourceNamespace="+env.Namespace)
		env.Issuer("kmsclusterissuer/all", key.ARN, checkFeatures...)
		env.WaitForRBAC()
		report := checkJSON(env)
		report.expect("ok", "rights", "kms-issuer/kms-issuer", "signing", "leader election", "reissue", "namespaceSelector",
			"credentialsSecretRef", "trustBundle.configMapName", "CRLs", "crl.configMapName", "Consul")
		report.expectNothingAbout("rights for")
		// It took the cluster resource namespace from the Deployment.
		report.expect("fail", "key of KMSClusterIssuer all", "the Secret $NS/aws was not found")
	})

	step("an account lacks them", func(_ *testing.T, env *harness.Env) {
		env.Issuer("own", key.ARN, "serviceAccountRef: {name: ca}", "roleArn: arn:aws:iam::111122223333:role/ca", "trustBundle: {configMapName: own}")
		elsewhere := env.NewNamespace()
		elsewhere.Issuer("far", key.ARN, "trustBundle: {configMapName: far}")
		env.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: maps}, rules: [{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: maps}, roleRef: {kind: Role, name: maps},
 subjects: [{kind: ServiceAccount, name: default, namespace: $NS}]}`)
		env.WaitForRBAC()
		report := checkJSON(env, "--controller-service-account="+env.Namespace+"/default", "--cluster-resource-namespace="+env.Namespace)
		for _, row := range []struct{ status, feature, lacking string }{
			{"fail", "signing", "patch on certificaterequests/status in cert-manager.io"},
			{"warn", "Events", "create on events"},
			{"fail", "counting certificates", "list and watch on certificates.cert-manager.io"},
			{"fail", "reissue", "patch on certificates/status"},
			{"fail", "policy.namespaceSelector", "get, list and watch on namespaces"},
			{"fail", "credentialsSecretRef", "get on secrets named aws in the namespace $NS"},
			{"fail", "serviceAccountRef", "create on serviceaccounts/token named ca in the namespace $NS"},
			{"fail", "trustBundle.configMapName", "get and patch on configmaps named far in the namespace " + elsewhere.Namespace},
			{"fail", "CRLs", "list and watch on kmsrevocations"},
			{"fail", "leader election", "get and update on leases.coordination.k8s.io"},
			{"fail", "the Consul webhook", "list and watch on pods"},
		} {
			report.expect(row.status, "rights for "+row.feature, "$NS/default lacks "+row.lacking)
		}
		if strings.Contains(report.text, "configmaps named own") {
			env.T.Errorf("a Role in the issuer's namespace did not count:\n%s", report.text)
		}
		elsewhere.Delete("kmsissuer/far")
		env.Delete("kmsissuer/own")
		env.Delete("kmsclusterissuer/all")
	})

	step("an issuer's key is missing or unfit", func(_ *testing.T, env *harness.Env) {
		disabled := env.Key()
		disabled.Disable()
		for _, row := range []struct{ keyID, spec, message string }{
			{"alias/missing", "", "alias/missing"},
			{disabled.ARN, "", "disabled"},
			{env.Key(localkms.KeyOptions{Spec: localkms.RSA2048, Usage: localkms.EncryptDecrypt}).ARN, "", "SIGN_VERIFY"},
			{key.ARN, "credentialsSecretRef: {name: absent}", "absent"},
		} {
			env.Issuer("broken", row.keyID, row.spec)
			checkExpectFailure(env, nil, "FAIL key of KMSIssuer "+env.Namespace+"/broken", row.message)
		}
		env.Delete("kmsissuer/broken")
		checkExpectSuccess(env)
	})

	step("cert-manager is missing", func(_ *testing.T, env *harness.Env) {
		env.Delete("customresourcedefinition/certificaterequests.cert-manager.io")
		harness.Eventually(env.T, "requests to be served no more", func() error {
			if _, err := env.Kubectl("get", "--raw", "/apis/cert-manager.io/v1/certificaterequests"); err == nil {
				return errors.New("they are")
			}
			return nil
		})
		env.WaitGone("customresourcedefinition/certificaterequests.cert-manager.io")
		checkExpectFailure(env, nil, "install cert-manager")
	})
}
