package policy

import (
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// A policyCase is a request, and the rule and value that its refusal must name. With no rule it is signed.
type policyCase struct{ names, spec, rule, value string }

func expectPolicyVerdicts(env *harness.Env, issuer string, cases ...policyCase) {
	env.T.Helper()
	first := len(env.List("certificaterequests"))
	for i, c := range cases {
		env.Request(fmt.Sprint("case-", first+i), issuer, harness.CSRNaming(env.T, c.names), c.spec)
	}
	for i, c := range cases {
		if name := fmt.Sprint("case-", first+i); c.rule == "" {
			env.WaitIssued(name)
		} else {
			env.WaitFailed(name, "policy."+c.rule, c.value)
		}
	}
}

func TestPolicyRefusalNamesTheRuleAndValueAndCostsNoKMSCall(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		issuer, policy string
		cases          []policyCase
	}{
		"no policy": {"ca", "null", []policyCase{
			{names: "DNS:*.any.test IP:192.0.2.1 email:a@any.test URI:urn:any"},
			{names: "CN:sub", spec: "isCA: true"},
		}},
		"allowed DNS names": {"ca", `{allowedDNSNames: [exact.test, "*.one.test", "**.Many.test."]}`, []policyCase{
			{names: "DNS:EXACT.test DNS:a.one.test DNS:*.one.test DNS:a.many.test DNS:a.b.c.many.test"},
			{names: "CN:exact.test"},
			{"DNS:exact.test DNS:sub.exact.test", "", "allowedDNSNames", "sub.exact.test"},
			{"DNS:one.test", "", "allowedDNSNames", "one.test"},
			{"DNS:a.b.one.test", "", "allowedDNSNames", "a.b.one.test"},
			{"DNS:many.test", "", "allowedDNSNames", "many.test"},
			{"DNS:*.test", "", "allowedDNSNames", "*.test"},
			{"CN:other.test DNS:exact.test", "", "allowedDNSNames", "other.test"},
			{"DNS:exact.test IP:10.0.0.1", "", "allowedIPRanges", "10.0.0.1"},
			{"DNS:exact.test email:a@exact.test", "", "allowedEmailAddresses", "a@exact.test"},
			{"DNS:exact.test URI:https://exact.test", "", "allowedURIs", "https://exact.test"},
			{"CN:exact.test", "isCA: true", "allowCA", "isCA"},
		}},
		"deny wins": {"ca", `{allowedDNSNames: ["**.consul"], deniedDNSNames: ["server.*.consul"]}`, []policyCase{
			{names: "DNS:client.dc1.consul"},
			{"DNS:server.dc1.consul", "", "deniedDNSNames", "server.dc1.consul"},
			{"DNS:SERVER.DC1.Consul", "", "deniedDNSNames", "SERVER.DC1.Consul"},
			{"CN:server.dc1.consul.", "", "deniedDNSNames", "server.dc1.consul."},
			{"DNS:*.dc1.consul", "", "deniedDNSNames", "*.dc1.consul"},
			{"CN:server.dc1.consul DNS:client.dc1.consul", "", "deniedDNSNames", "server.dc1.consul"},
		}},
		"deny alone": {"ca", `{deniedDNSNames: [vault.test]}`, []policyCase{
			{names: "DNS:web.test IP:192.0.2.1"},
			{"DNS:vault.test", "", "deniedDNSNames", "vault.test"},
			{"CN:sub", "isCA: true", "allowCA", "isCA"},
		}},
		"other kinds of name": {"ca", `{allowedURIs: ["spiffe://td/ns/a/sa/*", "spiffe://td/jobs/**"], allowedIPRanges: [10.0.0.0/8, "fd00::/8"],
			allowedEmailAddresses: ["*@corp.test"]}`, []policyCase{
			{names: "URI:spiffe://td/ns/a/sa/web URI:spiffe://td/jobs/x/y IP:10.1.2.3 IP:fd00::1 email:a@corp.test"},
			{"URI:spiffe://td/ns/b/sa/web", "", "allowedURIs", "spiffe://td/ns/b/sa/web"},
			{"URI:spiffe://td/ns/a/sa/web/more", "", "allowedURIs", "web/more"},
			{"URI:spiffe://td/jobs/../ns/b", "", "allowedURIs", "jobs/../ns/b"},
			{"IP:11.0.0.1", "", "allowedIPRanges", "11.0.0.1"},
			{"email:a@corp.test.evil.test", "", "allowedEmailAddresses", "a@corp.test.evil.test"},
			{"DNS:corp.test", "", "allowedDNSNames", "corp.test"},
		}},
		"empty list": {"ca", "{allowedDNSNames: []}", []policyCase{{"DNS:a.test", "", "allowedDNSNames", "a.test"}}},
		"duration": {"ca", "{maxDuration: 24h}", []policyCase{
			{names: "DNS:a.test", spec: "duration: 24h"},
			{"DNS:a.test", "duration: 25h", "maxDuration", "25h"},
			{"DNS:a.test", "", "maxDuration", "2160h"},
		}},
		"cluster issuer": {"kmsclusterissuer/$NS", "{allowAnyName: true}", []policyCase{
			{names: "DNS:a.test"},
			{"CN:sub", "isCA: true", "allowCA", "isCA"},
			{"CN:sub", "usages: [cert sign]", "allowCA", "cert sign"},
			{"CN:sub", "usages: [crl sign]", "allowCA", "crl sign"},
			{"CN:sub", "usages: [ocsp signing]", "allowCA", "ocsp signing"},
		}},
		"CAs allowed": {"kmsclusterissuer/$NS", "{allowAnyName: true, allowCA: true}", []policyCase{{names: "CN:sub", spec: "isCA: true"}}},
		"CAs refused": {"ca", "{allowCA: false}", []policyCase{{"CN:sub", "isCA: true", "allowCA", "isCA"}}},
	} {
		t.Run(name, func(t *testing.T) {
			env := harness.Shared(t)
			_, key := env.ReadyIssuer(row.issuer, "policy: "+row.policy)
			want := env.Signatures(key)
			for _, c := range row.cases {
				if c.rule == "" {
					want++
				}
			}
			expectPolicyVerdicts(env, row.issuer, row.cases...)
			if calls := env.Signatures(key); calls != want {
				t.Errorf("%d calls to Sign, want %d", calls, want)
			}
		})
	}
}

func TestAllowListRefusesOtherNames(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", "policy: {allowedDNSNames: [a.test]}")
	env.Certificate("upn", "ca", "{dnsNames: [a.test], otherNames: [{oid: 1.3.6.1.4.1.311.20.2.3, utf8Value: admin@a.test}]}")
	env.WaitFailed("upn-1", "policy.", "otherName")
}

func TestClusterIssuerServesOnlyItsAllowedNamespaces(t *testing.T) {
	env := harness.Shared(t)
	issuer, _ := env.ReadyIssuer("kmsclusterissuer/$NS", "policy: {allowAnyName: true, allowedNamespaces: [$NS]}")
	stranger := env.NewNamespace()
	expectPolicyVerdicts(env, issuer.Ref(), policyCase{names: "DNS:a.test"})
	expectPolicyVerdicts(stranger, issuer.Ref(), policyCase{"DNS:a.test", "", "allowedNamespaces", stranger.Namespace})
}

func TestChildIsBoundByItsAncestorsPoliciesAsTheyChange(t *testing.T) {
	env := harness.Shared(t)
	root, _ := env.ReadyIssuer("kmsclusterissuer/$NS", `policy: {allowedChildren: [$NS/child], allowedDNSNames: ["*.team.test"]}`)
	env.ReadyIssuer("child", harness.ClusterParent, "policy: {deniedDNSNames: [db.team.test]}")
	env.ReadyIssuer("grandchild", harness.ChildOf("child"), `policy: {allowedDNSNames: ["**.test"], allowCA: true}`)
	expectPolicyVerdicts(env, "grandchild",
		policyCase{names: "DNS:web.team.test"},
		policyCase{"DNS:web.other.test", "", "allowedDNSNames", "web.other.test"},
		policyCase{"DNS:db.team.test", "", "deniedDNSNames", "db.team.test"},
		policyCase{"CN:web.team.test", "isCA: true", "allowCA", "isCA"},
	)
	env.Patch(root.Ref(), "spec: {policy: {deniedDNSNames: [web.team.test]}}")
	env.WaitReady(root.Ref())
	expectPolicyVerdicts(env, "grandchild", policyCase{"DNS:web.team.test", "", "deniedDNSNames", "web.team.test"})
}

func TestBrokenPolicyNeverFailsOpen(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	signatures := env.Signatures(key)
	storePolicy(env, issuer, `{deniedDNSNames: ["va*lt.test"]}`)
	env.WaitNotReady(issuer.Ref(), "InvalidSpec", "policy.deniedDNSNames", "va*lt.test")
	env.ExpectRequestWaits("leaf", "ca")
	env.ExpectNoMoreSignatures(key, signatures)
}
