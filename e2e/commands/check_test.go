package commands

import (
	"errors"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// checkFeatures are the parts of an issuer's spec for which the chart grants rights.
var checkFeatures = []string{
	"reissue: {}", "policy: {namespaceSelector: {}}", "credentialsSecretRef: {name: aws}", "trustBundle: {configMapName: roots}",
	"crl: {configMapName: crls}",
}

// The steps share one cluster, in which the controller runs only for a moment.
func TestCheckNamesEachProblemAndItsFix(t *testing.T) {
	cluster := harness.Private(t, harness.Options{NoChart: true, NoCertManager: true})
	step := harness.InstallSteps(t, cluster)

	step("our CRDs are missing", func(_ *testing.T, env *harness.Env) {
		env.ExpectCheckFails(nil, "kmsissuers", "kms-issuer crds | kubectl apply")
	})

	step("cert-manager may not approve", func(_ *testing.T, env *harness.Env) {
		env.InstallChart("--set", "certManagerApprovalRBAC.namespace=elsewhere")
		env.ExpectCheckFails(nil, "cert-manager/cert-manager", "approve", "certManagerApprovalRBAC")
		env.ExpectCheckPasses("--cert-manager-service-account=elsewhere/cert-manager")
		env.InstallChart()
	})

	step("cert-manager runs as another account", func(_ *testing.T, env *harness.Env) {
		env.Apply(`{apiVersion: apps/v1, kind: Deployment,
			metadata: {name: cm, labels: {app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}},
			spec: {selector: {matchLabels: {app: cm}}, template: {metadata: {labels: {app: cm}},
				spec: {serviceAccountName: custom, containers: [{name: cm, image: cm}]}}}}`)
		env.ExpectCheckFails(nil, env.Namespace+"/custom", "approve")
		env.Delete("deployment/cm")
	})

	key := cluster.Key()
	cluster.Issuer("ca", key.ARN)
	cluster.Issuer("kmsclusterissuer/company", cluster.Key().ARN, harness.AnyName)

	step("the controller has never run", func(_ *testing.T, env *harness.Env) {
		env.ExpectCheckFails(nil, env.Namespace+"/ca", "make sure that the controller runs")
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
		output := env.CheckAsController()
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
		env.CheckAsController()
	})

	step("there are no credentials", func(_ *testing.T, env *harness.Env) {
		env.ExpectCheckFails([]string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}, "credentials")
	})

	step("the role may not use the key", func(_ *testing.T, env *harness.Env) {
		powerless := env.KMS.AddUser(localkms.Identity{Name: "powerless", Actions: []string{"kms:ListKeys"}})
		env.ExpectCheckFails(env.KMS.Env(powerless), env.Namespace+"/ca", "kms:GetPublicKey")
	})

	step("the role may read the key but not sign", func(t *testing.T, env *harness.Env) {
		reader := env.KMS.AddUser(localkms.Identity{Name: "reader", Actions: []string{"kms:GetPublicKey"}})
		env.ExpectCheckFails(env.KMS.Env(reader), "FAIL key of KMSIssuer "+env.Namespace+"/ca", "allow kms:Sign")
		harness.ExpectEqual(t, "the count of real signatures", env.Signatures(key), 0)
	})

	step("the key before a change cannot sign", func(_ *testing.T, env *harness.Env) {
		next := env.Key()
		env.Issuer("old", next.ARN)
		env.Patch("kmsissuer/old", "status: {keyArn: "+key.ARN+"}", "status")
		denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.AccessDenied})
		report := env.CheckJSON()
		report.Expect("ok", "key of KMSIssuer $NS/old", next.ARN, "can sign")
		report.Expect("fail", "signing key of KMSIssuer $NS/old", key.ARN, "allow kms:Sign")
		denial.Remove()
		env.Delete("kmsissuer/old")
	})

	step("a cluster issuer is open to all", func(t *testing.T, env *harness.Env) {
		report := env.CheckJSON()
		report.Expect("warn", "policy of KMSClusterIssuer company", "open to all", "policy.allowedNamespaces")
		report.ExpectNothingAbout("policy of KMSIssuer")
		harness.ExpectEqual(t, "ok", report.OK, true)
	})

	step("the chart grants the rights of each feature", func(_ *testing.T, env *harness.Env) {
		env.InstallChart("--set", "consulWebhook.enable=true,args.clusterResourceNamespace="+env.Namespace)
		env.Issuer("kmsclusterissuer/all", key.ARN, checkFeatures...)
		env.WaitForRBAC()
		report := env.CheckJSON()
		report.Expect("ok", "rights", "kms-issuer/kms-issuer", "signing", "leader election", "reissue", "namespaceSelector",
			"credentialsSecretRef", "trustBundle.configMapName", "CRLs", "crl.configMapName", "Consul")
		report.ExpectNothingAbout("rights for")
		// It took the cluster resource namespace from the Deployment.
		report.Expect("fail", "key of KMSClusterIssuer all", "the Secret $NS/aws was not found")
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
		report := env.CheckJSON("--controller-service-account="+env.Namespace+"/default", "--cluster-resource-namespace="+env.Namespace)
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
			report.Expect(row.status, "rights for "+row.feature, "$NS/default lacks "+row.lacking)
		}
		if strings.Contains(report.Text, "configmaps named own") {
			env.T.Errorf("a Role in the issuer's namespace did not count:\n%s", report.Text)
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
			env.ExpectCheckFails(nil, "FAIL key of KMSIssuer "+env.Namespace+"/broken", row.message)
		}
		env.Delete("kmsissuer/broken")
		env.ExpectCheckPasses()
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
		env.ExpectCheckFails(nil, "install cert-manager")
	})
}
