package upgrade

import (
	"crypto/x509"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const takeOverCRDCommand = "kms-issuer crds | kubectl apply --server-side --force-conflicts -f -"

// The steps share one cluster. They take the harder order: the chart first, and the CRDs later.
func TestTakeOverFromTheGoIssuer(t *testing.T) {
	cluster := harness.Private(t, harness.Options{NoChart: true})
	step := harness.InstallSteps(t, cluster)
	system := cluster.In(harness.ControllerNamespace)
	helm := func(t *testing.T, args ...string) string {
		t.Helper()
		output, err := cluster.For(t).Helm(append(args, "--namespace", harness.ControllerNamespace)...)
		harness.Must(t, err)
		return output
	}

	const role = "arn:aws:iam::111122223333:role/kms-issuer"
	helm(t, "install", harness.Release, harness.RepoPath("e2e", "testdata", "go-chart"), "--create-namespace",
		"--server-side=false", // as Helm 3 did
		"--set", `serviceAccount.annotations.eks\.amazonaws\.com/role-arn=`+role)
	cluster.WaitForCRDs()
	deployment, account := system.Get("deployment/kms-issuer"), system.Get("serviceaccount/kms-issuer")

	issuers := harness.GoIssuerGenerations()
	before := map[string]harness.Issued{}
	for _, issuer := range issuers {
		issuer.Store(cluster)
		before[issuer.Name] = issuer.Issue(cluster, "old-"+issuer.Name)
	}
	failed := issuers[2].Fail(cluster, "stuck")
	cluster.Issuer("typo", "alias/v5", "duration: 3 years")
	cluster.GoIssuerKey("terminating").ScheduleDeletion()
	cluster.Delete("kmskey/terminating")
	cluster.Request("no-group", "v5", harness.CSR(t, "a.test"), "issuerRef: {name: v5}")

	signed := 0
	expectMutualTrust := func(t *testing.T, env *harness.Env, prefix string) {
		t.Helper()
		for _, issuer := range issuers {
			old, fresh := before[issuer.Name], env.Issue(prefix+issuer.Name, issuer.Name, harness.CSR(t, "new.test"))
			signed++
			takeOverVerify(t, fresh.Chain, old.Roots)
			takeOverVerify(t, old.Chain, fresh.Roots)
			if !env.Get("kmsissuer/" + issuer.Name).Cert("status.certificate").Equal(issuer.Root) {
				t.Errorf("the root of %s was replaced", issuer.Name)
			}
		}
	}

	step("helm upgrade keeps the workload", func(t *testing.T, _ *harness.Env) {
		for _, values := range []string{"--reuse-values", "--reset-then-reuse-values"} {
			helm(t, "upgrade", harness.Release, harness.ChartPath, values, "--set", "image.repository=registry.test/kms-issuer,crds.enable=false")
		}
		upgraded, kept := system.For(t).Get("deployment/kms-issuer"), system.For(t).Get("serviceaccount/kms-issuer")
		if upgraded.GetUID() != deployment.GetUID() || upgraded.Field("spec.template.spec.containers.0.command") != nil {
			t.Errorf("expected the same Deployment, without the old command:\n%s", upgraded)
		}
		if kept.GetUID() != account.GetUID() || kept.GetAnnotations()["eks.amazonaws.com/role-arn"] != role {
			t.Errorf("expected the same service account and role:\n%s", kept)
		}
	})

	cluster.UseDeployment(harness.Release)
	goRole := cluster.KMS.Env(cluster.KMS.AddUser(localkms.Identity{Name: "go-role", Actions: goIssuerRights}))
	controller := cluster.StartController(harness.ControllerOptions{Env: goRole})

	step("under the old CRDs it signs and says how to update them", func(t *testing.T, env *harness.Env) {
		expectMutualTrust(t, env, "early-")
		env.WaitCondition("kmsissuer/v5", "Ready", "True", "", takeOverCRDCommand)
		harness.ExpectContains(t, controller.Logs(), takeOverCRDCommand)
		env.ExpectCheckFails(nil, takeOverCRDCommand)
	})

	step("the command updates the CRDs with no restart", func(t *testing.T, env *harness.Env) {
		command := strings.Replace(takeOverCRDCommand, "kms-issuer", filepath.Clean(harness.Binary(t)), 1)
		_, err := harness.Output(env.Command("bash", "-o", "pipefail", "-c", command))
		harness.Must(t, err)
		for _, issuer := range issuers {
			for _, ref := range []string{"kmsissuer/" + issuer.Name, "kmskey/" + issuer.Name} {
				env.WaitFor(ref, "to be Ready with its key's ARN", func(object harness.Object) error {
					if ready := object.Condition("Ready"); object.Str("status.keyArn") != issuer.Key.ARN || ready.Reason != "Issued" || strings.Contains(ready.Message, "crds") {
						return fmt.Errorf("it has %+v", ready)
					}
					return nil
				})
			}
		}
		env.WaitForCRDs()
		env.ReadyIssuer("kmsclusterissuer/new-kind")
		signed++
		expectMutualTrust(t, env, "late-")
		giveCRDsToHelm(env)
		helm(t, "upgrade", harness.Release, harness.ChartPath, "--reset-then-reuse-values", "--set", "crds.enable=true")
	})

	step("what was stuck comes free or says why", func(t *testing.T, env *harness.Env) {
		env.WaitGone("kmskey/terminating")
		env.WaitNotReady("kmsissuer/typo", "InvalidSpec", "3 years")
		request := env.WaitFor(failed.Ref(), "to get a failureTime", func(request harness.Object) error {
			_, err := time.Parse(time.RFC3339, request.Str("status.failureTime"))
			return err
		})
		if request.Condition("Ready") != failed.Condition("Ready") {
			t.Errorf("its Ready condition changed:\n%s", request)
		}
		// cert-manager sets Issuing when its hour of backoff ends, and compares whole seconds.
		harness.WaitPast(request.Time("status.failureTime").Add(time.Second))
		env.AddCondition("certificate/stuck", harness.Condition{Type: "Issuing", Status: "True", Reason: "ManuallyTriggered"})
		takeOverVerify(t, env.WaitCertificate("stuck").Chain, before["v5"].Roots)
		signed++
	})

	step("nothing else was signed or changed", func(t *testing.T, env *harness.Env) {
		for _, issuer := range issuers {
			if !env.WaitCertificate("old-" + issuer.Name).Leaf.Equal(before[issuer.Name].Leaf) {
				t.Errorf("the certificate of %s was re-issued", issuer.Name)
			}
		}
		if ready := env.Get("certificaterequest/no-group").Condition("Ready"); ready.Status == "True" || strings.Contains(ready.Message, "KMS") {
			t.Errorf("a request with no group is cert-manager's, but has %+v", ready)
		}
		if got := env.KMS.Count(localkms.Match{Operation: "Sign"}); got != signed {
			t.Errorf("KMS signed %d times for %d new certificates", got, signed)
		}
		for _, call := range env.KMS.Calls(localkms.Match{}) {
			harmless := slices.Contains([]string{"Sign", "GetPublicKey", "DescribeKey"}, call.Operation) || strings.Contains(call.Body, "alias/terminating")
			if call.Error == localkms.AccessDenied || !harmless {
				t.Errorf("the take-over called %s %s: %s", call.Operation, call.Body, call.Error)
			}
		}
	})

	step("helm rollback leads back", func(t *testing.T, env *harness.Env) {
		helm(t, "rollback", harness.Release, "1")
		if command := system.For(t).Get("deployment/kms-issuer").Str("spec.template.spec.containers.0.command.0"); command != "/manager" {
			t.Errorf("the command is %q", command)
		}
		env.Get("kmskey/v5")
		expectCRDsKept(env)
	})
}

// Not strictly, since the Go issuer's oldest roots lack a key identifier.
func takeOverVerify(t *testing.T, chain, roots []*x509.Certificate) {
	t.Helper()
	harness.Must(t, harness.GoVerify(chain, roots))
	harness.Must(t, harness.OpenSSLVerify(t, chain, roots))
}

func TestKMSKeyIsMadeAndDeletedWithTheGoIssuersRights(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	env.StartController(harness.ControllerOptions{Env: env.KMS.Env(env.KMS.AddUser(localkms.Identity{Name: "go-role", Actions: goIssuerRights}))})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, key)

	// With no tag, a key whose reply was lost cannot be found, and so is not made again.
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey"}, Skip: 1, Times: 1, LoseReply: true})
	env.WaitNotReady(env.ApplyKMSKey("$NS"), "KeyUnavailable", "kms:TagResource", "give it the alias")
	env.ExpectKeysMade(2)
}

func TestTakeOverAcceptsTheGoIssuersFlags(t *testing.T) {
	harness.Timed(t, harness.Options{NoController: true}, func(t harness.T, env *harness.Env) {
		kubeconfig := env.KubeconfigFor(harness.ControllerNamespace, env.ServiceAccount())
		env.ApplyKMSKey("ca", "allowedNamespaces: [$NS]")
		env.Issuer("ca", env.Key(localkms.KeyOptions{Alias: "alias/ca"}).ID)
		for i, row := range []struct{ flags, variables []string }{
			{ // What its chart passes by default.
				[]string{"--leader-elect=true", "--enable-approved-check=true", "--local-aws-endpoint="},
				[]string{"AWS_REGION=", "AWS_DEFAULT_REGION=" + localkms.DefaultRegion},
			},
			{
				[]string{"-leader-elect", "-kubeconfig", kubeconfig, "-local-aws-endpoint", env.KMS.URL(), "-zap-devel=false",
					"-zap-encoder=console", "-zap-log-level=2", "-zap-stacktrace-level=error", "-zap-time-encoding=iso8601"},
				[]string{"KUBECONFIG=", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"},
			},
		} {
			controller := env.StartController(harness.ControllerOptions{Bare: true, Flags: row.flags, Env: row.variables})
			env.Issue(fmt.Sprint("row-", i), "ca", harness.CSR(t, "a.test")).Verify(t)
			if env.LeaseHolder() == "" {
				t.Errorf("%v: it does not hold the Go issuer's Lease", row.flags)
			}
			controller.Stop()
		}
	})
}
