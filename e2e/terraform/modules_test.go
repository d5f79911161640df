package terraform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// testSettings go over the manual's configuration. They try the other identity and the chart in one of its clusters.
const testSettings = `
provider "aws" {
  alias   = "root"
  profile = null
}

module "root" {
  operator_arns = ["arn:aws:iam::111122223333:user/operator"]
}

module "east" {
  namespace         = "kms-issuer"
  identity          = "irsa"
  oidc_provider_arn = "arn:aws:iam::111122223333:oidc-provider/kubernetes.default.svc"
  keys              = { ca = "ECC_NIST_P256", alone = "ECC_NIST_P256", team = "RSA_2048" }
  issuer_key        = "alone"
  install_chart     = true
  wait_for_chart    = false
  helm_values       = ["image: {repository: registry.example.com/kms-issuer}"]
}

module "west" {
  namespace = "kms-issuer"
}`

// The steps share one moto, and one cluster until the last adds a second.
func TestModulesSetUpAllThatTheControllerNeeds(t *testing.T) {
	cluster := harness.Private(t, harness.Options{NoChart: true, Defaults: true})
	step, aws := harness.InstallSteps(t, cluster), newAccount(t, cluster)
	must := func(t *testing.T, script string) {
		t.Helper()
		_, err := aws.run(script)
		harness.Must(t, err)
	}

	step("the manual's three steps lead to a certificate", func(t *testing.T, env *harness.Env) {
		commands := manualCommands(t, "install.md", "From an empty account to a certificate")
		must(t, commands[0]+commands[1])
		made := aws.state(t, "deploy/terraform/cluster")
		key, role := made.key(env, `module.key["ca"]`), made.role(t, "", "controller")
		env.WaitForCRDs()
		env.WaitForRBAC()
		env.UseDeployment(harness.Release)
		associated := func(name string) string { return made.text(t, "aws_eks_pod_identity_association.controller[0]", name) }
		harness.ExpectEqual(t, "the association",
			[]string{associated("namespace"), associated("service_account"), associated("role_arn")},
			[]string{harness.ControllerNamespace, env.ServiceAccount(), env.KMS.AddRole(role)})
		cluster.Controller = cluster.StartController(harness.ControllerOptions{Env: env.KMS.Env(env.KMS.NewSession(role))})

		must(t, commands[2])
		issued := env.In("default").WaitCertificate("first")
		issued.Verify(t)
		harness.Must(t, harness.SignedWith(issued.Leaf, key))
		harness.ExpectEqual(t, "what the role needed", env.KMS.Exercised(role.Name), []string{"kms:GetPublicKey", "kms:Sign"})
		env.WaitNotReady(env.Issuer("kmsclusterissuer/other", env.Key().ARN).Ref(), "KeyUnavailable", localkms.AccessDenied)

		// The key policy alone stops someone whom IAM allows everything.
		env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: "administrator"}))
		env.WaitNotReady(env.Issuer("ca", key.ARN, harness.OwnAWSSecret).Ref(), "", localkms.AccessDenied, "kms:Sign")
	})

	step("KMSKeys adopt the keys of a root and a shared intermediate", func(t *testing.T, env *harness.Env) {
		commands := manualCommands(t, "share-a-ca.md", "1. Make the root and the intermediate")[0]
		inAWS, inCluster, _ := strings.Cut(commands, "\nsed ")
		must(t, inAWS)
		made := aws.state(t, "deploy/terraform/cluster")
		made.key(env, `module.key["company-root"]`)
		key := made.key(env, `module.key["workloads"]`)
		env.KMS.AddRole(made.role(t, "", "controller"))
		must(t, "sed "+inCluster)
		env.WaitReady("kmskey/workloads")
		env.WaitReady("kmsclusterissuer/workloads")
		aws.terminal(env, localkms.Anyone("reader")).follow(pageSteps(t, "share-a-ca.md", "2-let-each-team-ask", "3-give-a-team-another-name"))
		harness.Must(t, harness.SignedWith(env.In("billing").WaitCertificate("api").Leaf, key))
	})

	step("a key is never replaced, destroyed or given to another cluster", func(t *testing.T, _ *harness.Env) {
		_, err := aws.run(`terraform -chdir=deploy/terraform/cluster apply -var 'keys={ca="RSA_2048"}'`)
		harness.ExpectContains(t, fmt.Sprint(err), "prevent_destroy")
		_, err = aws.run(`terraform -chdir=deploy/terraform/cluster apply -var cluster_name=east`)
		harness.ExpectContains(t, fmt.Sprint(err), "This state has the keys of the cluster dev")
	})

	step("a company's cluster signs, records and publishes under both modules' policies", func(t *testing.T, env *harness.Env) {
		// The cluster starts afresh, with no saved keyring that would make the new key a rotation.
		cluster.Controller.Stop()
		must(t, `kubectl get kmskeys -o name | xargs kubectl patch --type=merge -p '{"metadata": {"finalizers": null}}'
			kubectl delete -A --all certificates,kmsissuers,kmsclusterissuers,kmskeys
			kubectl delete -n $TF_VAR_namespace --all configmaps
			helm uninstall kms-issuer --namespace $TF_VAR_namespace`)
		harness.WriteFile(t, aws.dir, "main.tf", []byte(manualBlocks(t, "aws-access.md", "The root's module", "hcl")[0]))
		harness.WriteFile(t, aws.dir, "override.tf", []byte(testSettings))
		harness.WriteFile(t, aws.dir, "issuer.tf", []byte(`output "issuer" { value = module.east.issuer }`))
		must(t, manualCommands(t, "aws-access.md", "The root's module")[0])
		made := aws.state(t, ".")
		record, published := made.bucket(env, "record"), made.bucket(env, "published")
		key, rootKey := made.key(env, `module.east.module.key["alone"]`), made.key(env, "module.root.module.key")
		teamKey := made.key(env, `module.east.module.key["team"]`)
		operator := env.KMS.AddRole(made.role(t, "module.root.", "operator"))
		harness.ExpectEqual(t, "the record's lock", made.text(t, "module.root.aws_s3_bucket_object_lock_configuration.record", "rule"),
			"[map[default_retention:[map[days:400 mode:COMPLIANCE years:0]]]]")

		env.UseDeployment(harness.Release)
		env.WaitForRBAC()
		role := made.role(t, "module.east.", "controller")
		cluster.Controller = cluster.StartController(harness.ControllerOptions{Env: underIRSA(env, role)})
		must(t, "terraform output -raw issuer | kubectl apply -f -")
		leaf := env.Issue("web", "kmsclusterissuer/ca", harness.CSR(t, "web."+env.Namespace+".svc")).Leaf
		harness.Must(t, harness.SignedWith(leaf, key))
		waitForFile(t, published, "pki/crl/")

		// A KMSKey adopts a key with the role's two rights, and gives it to a team.
		env.WaitReady(env.Apply(env.Manifest("kmskey/team", "{aliasName: alias/kms-issuer/east/team, allowedNamespaces: [$NS]}")).Ref())
		env.Issuer("team", "alias/kms-issuer/east/team")
		env.ExpectSignerIs("own", "team", teamKey)
		teamKey.Disable()
		env.LookAtKMSNow("kmskey/team")
		env.WaitNotReady("kmskey/team", "KeyUnavailable", "DisabledException")
		for _, call := range env.KMS.Calls(localkms.Match{Caller: role.Name}) {
			if call.Error == localkms.AccessDenied && call.Operation != "DescribeKey" {
				t.Errorf("the policies deny %s %s", call.Operation, call.Body)
			}
		}

		// The cluster can neither sign with the root's key nor choose who is trusted.
		env.WaitNotReady(env.Issuer("kmsclusterissuer/root", rootKey.ARN).Ref(), "KeyUnavailable", localkms.AccessDenied)
		env.Patch("kmsclusterissuer/ca", "spec: {trustBundle: {s3URL: "+published.URL("pki")+"}}")
		env.WaitCondition("kmsclusterissuer/ca", "Ready", "True", "", "bundle/", "allow s3:")
		harness.ExpectEqual(t, "the bundles", published.Keys("pki/bundle/"), []string(nil))

		person := harness.ControllerOptions{Bare: true, Env: env.KMS.Env(env.KMS.AddUser(localkms.Identity{Name: "operator"}))}
		history, err := harness.Output(env.ControllerCommand(person, "history", "--record-url", record.URL("record"), "--role-arn", operator, "--cluster", "east", "-o", "csv"))
		harness.Must(t, err)
		harness.ExpectContains(t, history, leaf.SerialNumber.Text(16))
	})

	step("two clusters enrol, a leaked key is revoked in both, and an auditor is answered", func(t *testing.T, east *harness.Env) {
		followTheCompanysJobs(t, aws, east)
	})
}

// underIRSA gives the variables that EKS would give the chart's pod, with a real token for the role's trust policy to judge.
func underIRSA(env *harness.Env, role localkms.Role) []string {
	t, system := env.T, env.In(harness.ControllerNamespace)
	env.KMS.AddOIDCProvider("https://kubernetes.default.svc", harness.ParseCerts(t, env.TLSCertPEM)[0].PublicKey)
	env.KMS.AddRole(role)
	token, err := system.Kubectl("create", "token", env.ServiceAccount(), "--audience", localkms.Audience)
	harness.Must(t, err)
	return []string{
		"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
		"AWS_ROLE_ARN=" + system.Get("serviceaccount/" + env.ServiceAccount()).GetAnnotations()["eks.amazonaws.com/role-arn"],
		"AWS_WEB_IDENTITY_TOKEN_FILE=" + harness.WriteFile(t, env.Dir, "token", []byte(strings.TrimSpace(token))),
	}
}

func waitForFile(t *testing.T, bucket *localkms.Bucket, prefix string) {
	t.Helper()
	harness.Eventually(t, "a file under "+prefix, func() error {
		if len(bucket.Keys(prefix)) == 0 {
			return fmt.Errorf("the bucket has %q", bucket.Keys(""))
		}
		return nil
	})
}
