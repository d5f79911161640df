package upgrade

import (
	"crypto/x509"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	"sigs.k8s.io/yaml"
)

const keepAmbientCredentials = "--set args.issuerAmbientCredentials=true"

// followCheck takes the changelog's steps before the upgrade: it updates the CRDs, and runs each patch that check prints.
// It returns the step that replaces patterns, which comes after the upgrade.
func followCheck(env *harness.Env) (afterUpgrade func()) {
	env.T.Helper()
	giveCRDsToHelm(env)
	report := env.CheckJSON()
	patch := func(withGrants bool) {
		for _, finding := range report.Findings {
			if _, command, found := strings.Cut(finding.Message, ", run: kubectl "); found && strings.Contains(command, `"grants"`) == withGrants {
				harness.Eventually(env.T, "the API server to know the new fields", func() error {
					_, err := harness.Output(env.Command("bash", "-c", "kubectl --warnings-as-errors "+command))
					return err
				})
			}
		}
	}
	patch(false)
	return func() { patch(true) }
}

func TestUpgradeFromVersion2StopsNothing(t *testing.T) {
	env := harness.Private(t, harness.Options{NoChart: true, Defaults: true})
	system := env.In(harness.ControllerNamespace)
	system.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	env.Apply(version2.file(t, "crds.yaml"))
	env.WaitForCRDs()
	system.Apply(version2.file(t, "chart-defaults.yaml"))
	env.WaitForRBAC()
	env, v2 := version2.restore(env)
	shop := env.In("shop")
	for _, certificate := range v2.others["certificates"] {
		env.In(certificate.GetNamespace()).WaitCertificate(certificate.GetName())
	}

	// Whatever a team writes into a spec, check never advises giving it more than it had.
	env.Patch("kmskey/open", "spec: {allowedNamespaces: null}")
	env.Patch("kmsissuer/ambient", "spec: {keyId: alias/open, parentRef: {kind: KMSClusterIssuer, name: listed}}")
	env.CheckJSON().ExpectNothingAbout("namespaces of KMSKey open", "Certificate team/ambient")
	env.Patch("kmsissuer/ambient", "spec: {keyId: alias/ambient, parentRef: null}")

	report := env.CheckJSON()
	report.Expect("warn", "use of a key by KMSIssuer team/ambient", env.KMS.Key("alias/ambient").ARN, keepAmbientCredentials)
	report.Expect("fail", "renewal of Certificate shop/public", `"shop.example.com"`)
	report.Expect("fail", "policy of KMSClusterIssuer open", `"allowAnyName":true`)
	report.Expect("fail", "renewal of Certificate team/subject", "also limits the subject")
	report.Expect("fail", "policy of KMSClusterIssuer listed", "allowedCommonNames", "allowedOrganizations", "allowedOrganizationalUnits")
	report.Expect("fail", "policy of KMSClusterIssuer prefixed", `"{namespace}-*"`)
	report.Expect("fail", "policy of KMSClusterIssuer prefixed", `"team-*"`)
	report.Expect("fail", "renewal of Certificate team/direct", "childrenOnly")
	report.Expect("fail", "renewal of Certificate team/unconstrained", "nameConstraints")
	report.ExpectNothingAbout("Certificate shop/internal", "Certificate team/below", "Certificate team/rotating", "use of a key by KMSIssuer team/tenant")

	replacePatterns := followCheck(env)
	env.CheckJSON().ExpectNothingAbout("renewal")
	deleted := version2DeletedIssuers(env)
	env.Apply(deleted["gone"])
	env.InstallChart(append(strings.Fields(keepAmbientCredentials), "--take-ownership", "--force-conflicts")...)
	env.WaitForRBAC()
	env.Controller = env.StartController(harness.ControllerOptions{})
	replacePatterns()

	for _, certificate := range v2.others["certificates"] {
		own := env.In(certificate.GetNamespace())
		before := own.TLSSecret(certificate.GetName())
		after := own.RenewCertificate(certificate.GetName())
		harness.Must(t, harness.GoVerify(after.Chain, after.Roots))
		harness.Must(t, harness.GoVerify(before.Chain, after.Roots))
	}
	for _, stored := range slices.Concat(v2.kmsKeys, v2.issuers, v2.others["kmsrevocations"]) {
		now := env.In(stored.GetNamespace()).WaitReady(stored.Ref())
		status := stored.Field("status").(map[string]any)
		// The patches and renewals above have changed these.
		for _, field := range []string{"observedGeneration", "csr", "certificates"} {
			delete(status, field)
		}
		expectKept(t, stored.Ref()+" status", status, now.Field("status"))
	}

	// A cluster issuer may come back at any time, and a KMSIssuer came back before the upgrade.
	env.Apply(deleted["deleted"])
	for name, issuer := range map[string]string{"gone": "kmsissuer/gone", "deleted": "kmsclusterissuer/deleted"} {
		key := func(number string) *localkms.Key { return env.KMS.Key("alias/" + name + "-" + number) }
		env.WaitCondition(issuer, "Ready", "True", "Rotating")
		env.WaitForRoots(issuer, key("1"), key("2"), key("3"))
		issued := env.Issue(name, issuer, harness.CSR(t, "a.team.svc"))
		harness.Must(t, harness.SignedWith(issued.Leaf, key("2")))
	}

	leaf := func(env *harness.Env, request string) *x509.Certificate {
		return env.Get("certificaterequest/" + request).Cert("status.certificate")
	}
	later := shop.Issue("later", "kmsclusterissuer/open", harness.CSR(t, "later.shop.svc")).Leaf
	shop.Revoke("kmsclusterissuer/open", later)
	system.WaitForCRLs("open-crl", 1, later, leaf(shop, "leaked"), leaf(shop, "forgotten"))
	env.WaitForCRLs("tenant", 2, leaf(env, "withdrawn"))
	shop.Request("again", "kmsclusterissuer/open", shop.Get("certificaterequest/leaked").Bytes("spec.request"))
	shop.WaitFailed("again", "this key was revoked")

	// From now on, what an issuer refuses is its owner's choice.
	env.Patch("kmsclusterissuer/open", "spec: {policy: null}")
	env.WaitReady("kmsclusterissuer/open")
	report = env.CheckJSON()
	report.Expect("warn", "renewal of Certificate shop/public")
	report.ExpectNothingAbout("policy of KMSClusterIssuer open")

	version2.expectMetrics(t, env.Controller)
	harness.ExpectEqual(t, "the count of calls to CreateKey", env.KMS.Count(localkms.Match{Operation: "CreateKey"}), 0)
}

// version2DeletedIssuers gives the manifests by name.
func version2DeletedIssuers(env *harness.Env) map[string]string {
	var objects []map[string]any
	harness.Must(env.T, yaml.Unmarshal([]byte(version2.file(env.T, "deleted-issuers.yaml")), &objects))
	manifests := map[string]string{}
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		harness.Must(env.T, err)
		manifests[object["metadata"].(map[string]any)["name"].(string)] = string(text)
	}
	return manifests
}

func TestUpgradeFromTheGoIssuerStopsNothing(t *testing.T) {
	env := harness.Private(t, harness.Options{NoChart: true, Defaults: true})
	_, err := env.Helm("install", harness.Release, harness.RepoPath("e2e", "testdata", "go-chart"), "--namespace", harness.ControllerNamespace,
		"--create-namespace", "--server-side=false")
	harness.Must(t, err)
	env.WaitForCRDs()
	issuers := harness.GoIssuerGenerations()
	for _, issuer := range issuers {
		issuer.Store(env)
		issuer.Issue(env, issuer.Name)
	}

	report := env.CheckJSON()
	for _, issuer := range issuers {
		report.Expect("warn", "use of a key by KMSIssuer $NS/"+issuer.Name, keepAmbientCredentials)
		report.Expect("warn", "namespaces of KMSKey "+issuer.Name, `"allowedNamespaces":["$NS"]`)
	}
	followCheck(env)
	env.InstallChart()
	env.WaitForRBAC()
	goRole := env.KMS.Env(env.KMS.AddUser(localkms.Identity{Name: "go-role", Actions: goIssuerRights}))
	env.Controller = env.StartController(harness.ControllerOptions{Env: goRole})
	for _, issuer := range issuers {
		takeOverVerify(t, env.RenewCertificate(issuer.Name).Chain, []*x509.Certificate{issuer.Root})
	}
}
