package install

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// The steps share one cluster, and each starts from what the one before left.
func TestControllerConfinedToSomeNamespaces(t *testing.T) {
	cluster := harness.Private(t, harness.Options{NoChart: true})
	listed, outside := cluster.Namespace, cluster.NewNamespace().Namespace
	confineTo := func(env *harness.Env, namespaces ...string) string {
		notes := env.InstallChart("--set=rbac.namespaces={"+strings.Join(namespaces, ",")+"}",
			"--set=consulWebhook.enable=true,public.enable=true,networkPolicy.enable=true,grafanaDashboard.enable=true",
			"--set=env[0].name=http_proxy,env[0].value=")
		env.WaitForRBAC()
		return notes
	}
	harness.ExpectContains(t, confineTo(cluster, listed), "Add the proxy's port to networkPolicy.extraEgress")
	calls := cluster.RecordAPICalls()
	controller := consul.StartWebhook(cluster)
	step := harness.InstallSteps(t, cluster)
	const bundle, crl = "trustBundle: {configMapName: roots}", "crl: {configMapName: crls}"
	fix := "add " + outside + " to rbac.namespaces"

	step("every feature works in a listed namespace and for a cluster issuer, with no call refused", func(t *testing.T, env *harness.Env) {
		for issuer, home := range map[string]*harness.Env{"kmsissuer/ca": env, "kmsclusterissuer/ca": env.In(harness.ControllerNamespace)} {
			home.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: home.Namespace}))
			_, key := home.ReadyIssuer(issuer, harness.OwnAWSSecret, bundle, crl, harness.AnyName)
			issued := home.Issue("leaf", issuer, harness.CSR(t, "a.test"))
			harness.Verify(t, issued.Chain, home.WaitForBundle("roots", key))
			home.Revoke(issuer, issued.Leaf)
			home.WaitForCRLs("crls", 1, issued.Leaf)
		}

		// Its own credentials have an issuer looked at often. Only the watch can mend this one's bundle in time.
		_, key := env.ReadyIssuer("watched", "trustBundle: {configMapName: watched}")
		env.Delete("configmap/watched")
		env.WaitForBundle("watched", key)

		pod := consul.Create(env, consul.NewPod("web", consul.Annotations{"issuer": "ca"}))
		env.WaitFor("secret/"+pod.Labels[consul.CertificateLabel], "to belong to its account", func(secret harness.Object) error {
			if len(secret.GetOwnerReferences()) == 0 {
				return errors.New("it has no owner")
			}
			return nil
		})
		if i := slices.IndexFunc(calls(), func(call harness.APICall) bool { return call.Code == 403 }); i >= 0 {
			t.Errorf("the chart does not let the controller %v", calls()[i])
		}

		report := env.CheckJSON()
		harness.ExpectEqual(t, "the failures in "+report.Text, report.Failures, 0)
		harness.ExpectContains(t, report.Text, "the Consul webhook")
	})

	step("elsewhere it can read no Secret or ConfigMap", func(t *testing.T, env *harness.Env) {
		for _, question := range []string{"get secrets", "patch secrets", "get configmaps", "list configmaps", "create configmaps"} {
			for namespace, want := range map[string]string{listed: "yes", harness.ControllerNamespace: "yes", outside: "no", "kube-system": "no"} {
				answer, _ := env.In(namespace).Kubectl(append([]string{"auth", "can-i", "--as=system:serviceaccount:kms-issuer:kms-issuer"}, strings.Fields(question)...)...)
				harness.ExpectEqual(t, "whether it can "+question+" in "+namespace, strings.TrimSpace(answer), want)
			}
		}
	})

	step("elsewhere it signs, and an issuer that needs more says what", func(t *testing.T, env *harness.Env) {
		env = env.In(outside)
		env.ReadyIssuer("plain")
		for name, issuer := range map[string]string{"own": "plain", "shared": "kmsclusterissuer/ca"} {
			env.Certificate(name, issuer, "dnsNames: [a.test]")
			env.WaitCertificate(name).Verify(t)
		}

		env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: outside}))
		env.WaitNotReady(env.Issuer("with-secret", env.Key().ARN, harness.OwnAWSSecret).Ref(), "CredentialsUnavailable", outside+"/aws", fix)
		env.WaitNotReady(env.Issuer("with-bundle", env.Key().ARN, bundle).Ref(), "TrustBundleUnpublished", outside+"/roots", fix)
		env.WaitCondition(env.Issuer("with-crl", env.Key().ARN, crl).Ref(), "Ready", "True", "", outside+"/crls", fix)

		consul.Create(env, consul.NewPod("web", consul.Annotations{"issuer": "plain"}))
		env.WaitEvent("serviceaccount/default", "ConsulCertificateFailed", "secrets", fix)
	})

	step("a change of the list mends those, and holds back a rotation in the namespace that has left it", func(t *testing.T, env *harness.Env) {
		env.Delete("mutatingwebhookconfiguration/zz-kms-issuer-consul") // helm cannot merge with the address that it was given
		confineTo(env, outside)
		controller.Restart()
		mended := env.In(outside)
		mended.WaitReady("kmsissuer/with-secret")
		mended.WaitForCRLs("crls", 1)
		mended.WaitForBundle("roots", env.KMS.Key(mended.WaitReady("kmsissuer/with-bundle").Str("spec.keyId")))

		published := harness.ParseCerts(t, []byte(env.Get("configmap/watched").Str("data.ca.crt")))
		env.Patch("kmsissuer/watched", "spec: {keyId: "+env.Key().ARN+", rotation: {overlap: 0s}}")
		env.WaitCondition("kmsissuer/watched", "Ready", "True", "ChangeBlocked", "add "+listed+" to rbac.namespaces")
		harness.Verify(t, env.Issue("blocked", "watched", harness.CSR(t, "a.test")).Chain, published)
	})
}
