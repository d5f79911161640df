package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"sigs.k8s.io/yaml"
)

// storePolicy puts a policy into etcd, as an older CRD would have let it in.
func storePolicy(env *harness.Env, issuer harness.Object, policy string) {
	env.T.Helper()
	var fields map[string]any
	harness.Must(env.T, yaml.Unmarshal([]byte(policy), &fields))
	stored := env.Get(issuer.Ref())
	stored.Object["spec"].(map[string]any)["policy"] = fields
	stored.SetGeneration(stored.GetGeneration() + 1)
	stored.SetResourceVersion("")
	value, err := json.Marshal(stored.Object)
	harness.Must(env.T, err)
	key := path.Join("/registry", harness.Group, strings.ToLower(issuer.GetKind())+"s", issuer.GetNamespace(), issuer.GetName())
	_, err = env.Etcd().Put(context.Background(), key, string(value))
	harness.Must(env.T, err)
}

// numberedList writes a list whose entries have their number for %d.
func numberedList(count int, format string) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = fmt.Sprintf("%q", fmt.Sprintf(format, i))
	}
	return "[" + strings.Join(entries, ",") + "]"
}

func TestPolicyThatCannotWorkIsRefusedAtApply(t *testing.T) {
	env := harness.Shared(t)
	for _, ref := range []string{"ca", "kmsclusterissuer/$NS"} {
		admit := func(policy string) error { return env.DryRun(env.Manifest(ref, "policy: {"+policy+"}")) }
		for _, row := range []struct{ list, entry, advice string }{
			{"deniedDNSNames", "vault*.example.com", "whole labels"},
			{"deniedDNSNames", "{namespace}.example.com", "no placeholder"},
			{"allowedDNSNames", "*.{{namespace}}.svc", "{namespace}"},
			{"allowedDNSNames", "team-{namespace}.svc", "whole labels"},
			{"allowedDNSNames", ".example.com", "a DNS pattern"},
			{"allowedURIs", "spiffe://td/ns/{{namespace}}/sa/*", "{namespace}"},
			{"allowedURIs", "spiffe://td/ns/{pod}", "{serviceAccount}"},
			{"allowedURIs", "spiffe://td/ns/team-*", "path segments"},
			{"allowedURIs", "cluster.local", "a URI"},
			{"allowedIPRanges", "10.0.0.0/33", "CIDR"},
			{"allowedIPRanges", "10.0.*.*", "CIDR"},
			{"allowedEmailAddresses", "example.com", "*@example.com"},
			{"allowedEmailAddresses", "{namespace}@example.com", "no placeholder"},
			{"allowedCommonNames", "{Namespace}", "{namespace}"},
			{"allowedOrganizations", "${namespace}", "{namespace}"},
			{"allowedNamespaces", "team-*", "no wildcard"},
			{"allowedChildren", "*/ca", "no wildcard"},
			{"allowedUsages", "serverAuth", "server auth"},
			{"allowedKeys", "P-256", "ECC_NIST_P256"},
		} {
			if err := admit(fmt.Sprintf("%s: [%q]", row.list, row.entry)); err == nil {
				t.Errorf("%s took %s", row.list, row.entry)
			} else {
				harness.ExpectContains(t, err.Error(), row.list+"[0]", row.entry, row.advice)
			}
		}
		harness.Must(t, admit(`allowedDNSNames: ["**.{namespace}.SVC.", _srv.a-b.test], deniedDNSNames: ["*"],
			allowedURIs: ["urn:uuid:1", "https://a.test/?q", "https://*.{namespace}.test:8443/{serviceAccount}/**"],
			allowedIPRanges: [10.0.0.1, "fd00::/8"], allowedEmailAddresses: ["o'neil+x@**.test"],
			allowedCommonNames: ["Société {namespace}: *"], allowedOrganizations: [], allowedChildren: [team/ca.v2, root]`))
	}
}

func TestPolicyListsHoldTenThousandEntries(t *testing.T) {
	env := harness.Shared(t)
	admit := func(list, entries string) error {
		return env.DryRun(env.Manifest("ca", "policy: {"+list+": "+entries+"}"))
	}
	for list, format := range map[string]string{"deniedDNSNames": "db%d.test", "allowedURIs": "urn:%d", "allowedNamespaces": "team-%d"} {
		if err := admit(list, numberedList(10_001, format)); err == nil {
			t.Errorf("%s took 10,001 entries", list)
		} else {
			harness.ExpectContains(t, err.Error(), list, "10000")
		}
	}
	lastIsBad := strings.Replace(numberedList(10_000, "db%d.test"), "db9999", "db*", 1)
	if err := admit("deniedDNSNames", lastIsBad); err == nil || !strings.Contains(err.Error(), "deniedDNSNames[9999]") {
		t.Errorf("expected the last entry to be refused, got %v", err)
	}

	env.ReadyIssuer("ca", fmt.Sprintf("policy: {allowedDNSNames: %s, deniedDNSNames: %s}",
		numberedList(10_000, "**.team%d.test"), numberedList(10_000, "db.team%d.test")))
	var names strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&names, "DNS:w.team%d.test ", i*10)
	}
	expectPolicyVerdicts(env, "ca",
		policyCase{names: names.String()},
		policyCase{names.String() + "DNS:*.team9999.test", "", "deniedDNSNames", "db.team9999.test"},
	)
}

func TestStoredPolicyPastTheLimitSaysSoAndCanBeEdited(t *testing.T) {
	env := harness.Shared(t)
	issuer, _ := env.ReadyIssuer("ca")
	storePolicy(env, issuer, "deniedDNSNames: "+numberedList(10_001, "db%d.test"))
	stopped := env.WaitNotReady(issuer.Ref(), "InvalidSpec", "policy.deniedDNSNames", "10001", "10000")
	harness.ExpectEqual(t, "the trust bundle", stopped.Str("status.trustBundle"), issuer.Str("status.trustBundle"))

	env.Patch(issuer.Ref(), "spec: {policy: {maxDuration: 2160h}}")
	env.WaitNotReady(issuer.Ref(), "InvalidSpec", "10000")
	env.Patch(issuer.Ref(), `spec: {policy: {deniedDNSNames: ["*.test"]}}`)
	env.WaitReady(issuer.Ref())
}

func TestStoredEntryWithStrayBracesStopsItsIssuerUntilItIsMended(t *testing.T) {
	env := harness.Shared(t)
	issuer, _ := env.ReadyIssuer("ca")
	storePolicy(env, issuer, `allowedURIs: ["spiffe://td/ns/{{namespace}}", "spiffe://td/shared"]`)
	stopped := env.WaitNotReady(issuer.Ref(), "InvalidSpec", "policy.allowedURIs", "{{namespace}}")
	harness.ExpectEqual(t, "the trust bundle", stopped.Str("status.trustBundle"), issuer.Str("status.trustBundle"))
	env.Request("waits", "ca", harness.CSRNaming(t, "URI:spiffe://td/ns/"+env.Namespace))
	env.WaitNotReady("certificaterequest/waits", "Pending", "{{namespace}}")

	env.Patch(issuer.Ref(), `spec: {policy: {allowedURIs: ["spiffe://td/ns/{namespace}"]}}`)
	env.WaitIssued("waits")
}
