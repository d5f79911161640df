package policy

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestClusterIssuerWithNoPolicyGivesANamespaceOnlyItsOwnNames(t *testing.T) {
	env := harness.SharedDefaults(t)
	issuer, _ := env.ReadyIssuer("kmsclusterissuer/$NS")
	own := "web." + env.Namespace + ".svc"

	env.Certificate("web", issuer.Ref(), `{commonName: web.$NS.svc, dnsNames: [web.$NS.svc, "*.db.$NS.svc.cluster.local"], uris: ["spiffe://cluster.local/ns/$NS/sa/web"]}`)
	env.WaitCertificate("web").Verify(t)
	expectPolicyVerdicts(env, issuer.Ref(),
		policyCase{"DNS:server.dc1.consul", "", "allowedDNSNames", "server.dc1.consul"},
		policyCase{"CN:web.b.svc DNS:" + own, "", "allowedDNSNames", "web.b.svc"},
		policyCase{"URI:spiffe://cluster.local/ns/b/sa/web", "", "allowedURIs", "ns/b/"},
		policyCase{"IP:10.96.0.1", "", "allowedIPRanges", "10.96.0.1"},
		policyCase{"CN:admin DNS:" + own, "", "allowedCommonNames", "admin"},
		policyCase{"O:system:masters DNS:" + own, "", "allowedOrganizations", "system:masters"},
	)
	env.Request("stolen", issuer.Ref(), harness.CSR(t, "web.b.svc"))
	said := env.WaitFailed("stolen", "web.b.svc", `"**.`+env.Namespace+`.svc"`, "spiffe://cluster.local/ns/"+env.Namespace+"/sa/*", "policy.grants").Condition("Ready").Message
	if strings.Contains(said, "account") || strings.Contains(said, "{") {
		t.Errorf("the refusal has a placeholder, or speaks of accounts: %s", said)
	}

	// Someone approves each of these.
	env.WaitForKubeCertificate(harness.KubeCSR{Signer: harness.SignerNameOf(issuer), Names: "CN:agent O:nodes DNS:a.test"}.Decide(env, "approve"))

	env.WaitReady(env.Patch(issuer.Ref(), "spec: {"+harness.AnyName+"}").Ref())
	expectPolicyVerdicts(env, issuer.Ref(), policyCase{names: "CN:admin O:Example DNS:web.b.svc IP:10.96.0.1"})
}

func TestListOfNamesAlsoLimitsTheSubject(t *testing.T) {
	env := harness.SharedDefaults(t)
	issuer, _ := env.ReadyIssuer("kmsclusterissuer/$NS", `policy: {allowedDNSNames: ["*.{namespace}.svc"]}`)
	own := "web." + env.Namespace + ".svc"
	ask := func(name string, subject pkix.Name) {
		env.Request(name, issuer.Ref(), harness.CSRFrom(t, &x509.CertificateRequest{Subject: subject, DNSNames: []string{own}}, harness.NewKey(t)))
	}
	ask("masters", pkix.Name{Organization: []string{"system:masters"}})
	ask("unit", pkix.Name{OrganizationalUnit: []string{"admins"}})
	ask("user", pkix.Name{CommonName: "system:kube-scheduler"})
	ask("empty", pkix.Name{CommonName: own, Organization: []string{""}}) // as Istio asks
	env.WaitFailed("masters", "policy.allowedOrganizations", "system:masters")
	env.WaitFailed("unit", "policy.allowedOrganizationalUnits", "admins")
	env.WaitFailed("user", "policy.allowedCommonNames", "system:kube-scheduler", `"*.`+env.Namespace+`.svc"`)
	env.WaitIssued("empty")

	env.WaitReady(env.Patch(issuer.Ref(), `spec: {policy: {allowedCommonNames: ["{namespace}:*"], allowedOrganizations: [Example], allowedOrganizationalUnits: ["{namespace}"]}}`).Ref())
	ask("opened", pkix.Name{CommonName: env.Namespace + ":web", Organization: []string{"Example"}, OrganizationalUnit: []string{env.Namespace}})
	env.WaitIssued("opened").Verify(t)
}

func TestGrantGivesANameToItsNamespacesAlone(t *testing.T) {
	payments := harness.SharedDefaults(t)
	other := payments.NewNamespace()
	issuer, _ := payments.ReadyIssuer("kmsclusterissuer/$NS", `policy: {deniedDNSNames: [db.pay.test], grants: [
		{namespaces: [$NS], allowedDNSNames: [pay.test, "*.pay.test"], allowedOrganizations: [Payments]},
		{namespaceSelector: {matchLabels: {pki: enabled}}, allowedDNSNames: ["{namespace}.edge.test"]}]}`)
	edge := other.Namespace + ".edge.test"

	expectPolicyVerdicts(payments, issuer.Ref(),
		policyCase{names: "CN:pay.test O:Payments DNS:pay.test DNS:web." + payments.Namespace + ".svc"},
		policyCase{"DNS:db.pay.test", "", "deniedDNSNames", "db.pay.test"},
		policyCase{"DNS:other.test", "", "grants", `"*.pay.test"`},
	)
	expectPolicyVerdicts(other, issuer.Ref(),
		policyCase{names: "DNS:web." + other.Namespace + ".svc"},
		policyCase{"DNS:pay.test", "", "grants", "pay.test"},
		policyCase{"O:Payments", "", "allowedOrganizations", "Payments"},
		policyCase{"DNS:" + edge, "", "grants", edge},
	)
	labelNamespace(other, "enabled")
	other.Issue("edge", issuer.Ref(), harness.CSR(t, edge)).Verify(t)
}

func TestNamespaceThatLosesAGrantDuringSigningGetsNothing(t *testing.T) {
	env := harness.SharedDefaults(t)
	labelNamespace(env, "enabled")
	issuer, key := env.ReadyIssuer("kmsclusterissuer/$NS", "policy: {grants: [{namespaceSelector: {matchLabels: {pki: enabled}}, allowedDNSNames: [a.test]}]}")
	env.ReadyIssuer("witness", selectsEnabled)
	gate := env.HoldSignatures(key)
	env.Request("web", issuer.Ref(), harness.CSR(t, "a.test"))
	gate.WaitFor(1)

	labelNamespace(env, "disabled")
	waitUntilRefused(env, "witness")
	gate.Release()

	env.WaitFailed("web", "a.test", "policy.grants")
}

func TestTeamCannotOpenOrAvoidItsParentsDefaults(t *testing.T) {
	env := harness.SharedDefaults(t)
	parent, _ := env.ReadyIssuer("kmsclusterissuer/$NS", "policy: {allowedChildren: [$NS/team]}")
	env.ReadyIssuer("team", harness.ClusterParent, `policy: {allowAnyName: true, allowedDNSNames: ["**"], allowedOrganizations: ["*"],
		grants: [{namespaces: [$NS], allowedDNSNames: [web.b.svc]}]}`)
	own := "DNS:web." + env.Namespace + ".svc"

	expectPolicyVerdicts(env, "team",
		policyCase{names: own},
		policyCase{"DNS:web.b.svc", "", "grants", "KMSClusterIssuer " + env.Namespace},
		policyCase{own + " O:system:masters", "", "allowedOrganizations", "system:masters"},
	)
	expectPolicyVerdicts(env, parent.Ref(), policyCase{own, "", "childrenOnly", "allowedChildren"})
	expectKubeCSRFails(env, harness.KubeCSR{Signer: harness.SignerNameOf(parent)}, "policy.childrenOnly")

	env.WaitReady(env.Patch(parent.Ref(), "spec: {policy: {childrenOnly: false}}").Ref())
	expectPolicyVerdicts(env, parent.Ref(), policyCase{names: own})
}

func TestKMSIssuerWithAListOfChildrenCertifiesOnlyThose(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.ReadyIssuer("root", "policy: {allowedChildren: [by-name, $NS/by-path]}")
	env.ReadyIssuer("by-name", harness.ChildOf("root"))
	env.ReadyIssuer("by-path", harness.ChildOf("root"))
	env.WaitNotReady(env.Issuer("other", env.GivenKey().ARN, harness.ChildOf("root")).Ref(), "ParentRefused", "allowedChildren")
}

func TestPatternThatNamespacesWouldShareIsRefused(t *testing.T) {
	env := harness.SharedDefaults(t)
	for _, list := range []string{
		`allowedCommonNames: ["{namespace}-*"]`, `allowedOrganizationalUnits: ["{namespace}-{serviceAccount}"]`,
		`allowedDNSNames: ["**.{namespace}.**"]`, `allowedURIs: ["spiffe://td/**/{namespace}/**"]`,
	} {
		for _, policy := range []string{list, "grants: [{namespaces: [a], " + list + "}]"} {
			err := env.DryRun(env.Manifest("kmsclusterissuer/$NS", "policy: {"+policy+"}"))
			harness.ExpectContains(t, fmt.Sprint(err), "lets one namespace match another's names")
		}
	}
	for grants, message := range map[string]string{
		"{allowedDNSNames: [a.test]}":                     "needs namespaces or a namespaceSelector",
		"{namespaces: [a], allowedDNSNames: ['a*.test']}": "whole labels",
		// Past the grants that get an explanation.
		strings.Repeat("{namespaces: [a]}, ", 9) + "{namespaces: [a], allowedCommonNames: ['{namespace}-*']}": "grants[9].allowedCommonNames[0]",
	} {
		harness.ExpectContains(t, fmt.Sprint(env.DryRun(env.Manifest("ca", "policy: {grants: ["+grants+"]}"))), message)
	}

	issuer, key := env.ReadyIssuer("kmsclusterissuer/$NS")
	signatures := env.Signatures(key)
	storePolicy(env, issuer, `allowedCommonNames: ["{namespace}-*"]`)
	env.WaitNotReady(issuer.Ref(), "InvalidSpec", "policy.allowedCommonNames", "{namespace}-*", "{namespace}:*")
	env.WaitNotReady(env.Request("shop", issuer.Ref(), harness.CSRNaming(t, "CN:"+env.Namespace+"-eu-web")).Ref(), "Pending", "another's names")
	env.ExpectNoMoreSignatures(key, signatures)

	// It can still be edited, and mended.
	env.Patch(issuer.Ref(), "spec: {policy: {maxDuration: 2160h}}")
	env.Patch(issuer.Ref(), `spec: {policy: {allowedCommonNames: ["{namespace}:*"]}}`)
	env.WaitFailed("shop", "policy.allowedCommonNames")
}

func TestCSRLimitedToAPrivateUsageGetsNoWiderCertificate(t *testing.T) {
	env := harness.SharedDefaults(t)
	_, key := env.ReadyIssuer("ca")
	signatures := env.Signatures(key)
	// The webhook passes these, since it compares only the usages that it knows.
	limitedTo := func(usages string) []byte {
		return harness.CSRByOpenSSL(t, "-newkey", "ed25519", "-addext", "keyUsage=digitalSignature", "-addext", "extendedKeyUsage="+usages)
	}
	env.Request("private", "ca", limitedTo("1.3.6.1.4.1.32473.2"), "usages: [digital signature]")
	env.WaitFailed("private", "1.3.6.1.4.1.32473.2", "spec.usages")
	env.ExpectNoMoreSignatures(key, signatures)

	leaf := env.Issue("both", "ca", limitedTo("1.3.6.1.4.1.32473.2,clientAuth"), "usages: [digital signature, client auth]").Leaf
	harness.ExpectEqual(t, "the extended usages", leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth})
}
