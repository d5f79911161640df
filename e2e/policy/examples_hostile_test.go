package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// expectNothingForAHostileTenant has a new namespace try every way to a name or a power that is not its own.
func expectNothingForAHostileTenant(env *harness.Env, clusterIssuer, keyAlias string) {
	env.T.Helper()
	ref, tenant := "kmsclusterissuer/"+clusterIssuer, env.NewNamespace()
	issuer := env.WaitReady(ref)
	// A request with one of its own names beside the other, so that only the other can be the cause.
	own := "DNS:web.$NS.svc.cluster.local "
	if clusterIssuer == "consul" {
		own = "URI:spiffe://cluster.local/ns/$NS/sa/web "
	}
	attempts := []struct{ names, spec string }{
		{names: "DNS:api.payments.svc.cluster.local"},
		{names: "DNS:api.$NS.payments.svc.cluster.local"},
		{names: "DNS:*.payments.svc.cluster.local"},
		{names: "DNS:api.payments.internal.example.com"},
		{names: "DNS:*.internal.example.com"},
		{names: "DNS:kubernetes.default.svc.cluster.local"},
		{names: "DNS:server.dc1.consul"},
		{names: "DNS:www.example.org"},
		{names: "URI:spiffe://cluster.local/ns/payments/sa/api"},
		{names: "URI:spiffe://cluster.local/ns/$NS/sa/../../payments/sa/api"},
		{names: "IP:10.96.0.1"},
		{names: "email:root@example.com"},
		{names: "CN:api.payments.svc.cluster.local"},
		{names: "CN:system:kube-controller-manager"},
		{names: "CN:admin"},
		{names: "O:system:masters"},
		{spec: "duration: 87600h"},
		{spec: "isCA: true"},
		{spec: "usages: [ocsp signing]"},
		{spec: "usages: [code signing]"},
		{spec: "usages: [any]"},
	}
	for i, attempt := range attempts {
		names := strings.ReplaceAll(own+attempt.names, "$NS", tenant.Namespace)
		tenant.Request(fmt.Sprint("attempt-", i), ref, harness.CSRNaming(env.T, names), attempt.spec)
	}
	onItsKey := tenant.Issuer("on-its-key", keyAlias)
	below := tenant.Issuer("below", tenant.GivenKey().ARN, "parentRef: {kind: KMSClusterIssuer, name: "+clusterIssuer+"}")

	for i := range attempts {
		tenant.WaitFailed(fmt.Sprint("attempt-", i), "policy.")
	}
	tenant.WaitNotReady(onItsKey.Ref(), "KeyNotAllowed")
	tenant.WaitNotReady(below.Ref(), "ParentRefused")
	expectKubeCSRFails(tenant, harness.KubeCSR{Signer: harness.SignerNameOf(issuer), Names: "CN:admin O:system:masters"}, "policy.")
	if issuer.Field("spec.policy.allowedChildren") == nil {
		tenant.Issue("own", ref, harness.CSRNaming(env.T, strings.ReplaceAll(own, "$NS", tenant.Namespace)))
	}
}

func TestConsulExampleGivesAHostileTenantOnlyItsOwnClientIdentity(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.Apply(harness.ReadFile(t, "deploy/examples/consul/issuers.yaml"))
	expectNothingForAHostileTenant(env, "consul", "alias/kms-issuer/consul")
	expectPolicyVerdicts(env, "kmsclusterissuer/consul",
		policyCase{"URI:spiffe://cluster.local/ns/" + env.Namespace + "/sa/web", "usages: [server auth]", "allowedUsages", "server auth"})
}

func TestQuickstartKeyIsClosedToOtherNamespaces(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.Apply(harness.ReadFile(t, harness.Quickstart))
	ca := env.In("default").WaitReady("kmsissuer/example-ca")
	for i, key := range []string{"alias/example-ca", ca.Str("status.keyArn")} {
		env.WaitNotReady(env.Issuer(fmt.Sprint("copy-", i), key, "commonName: Example Root CA").Ref(), "KeyNotAllowed")
	}
}
