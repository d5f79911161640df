package policy

import (
	"crypto/x509"
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestHierarchyExampleIssuesAndPublishesItsRoots(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.Apply(harness.ReadFile(t, "deploy/examples/hierarchy.yaml"))
	env.Certificate("web", "kmsclusterissuer/workloads", "dnsNames: [web.$NS.svc.cluster.local]")
	issued, rootKey := env.WaitCertificate("web"), env.KeyOfKMSKey("kmskey/company-root")
	harness.Verify(t, issued.Chain, env.In(harness.ControllerNamespace).WaitForBundle("company-roots", rootKey))
	env.Request("outside", "kmsclusterissuer/workloads", harness.CSR(t, "www.example.com"))
	env.WaitFailed("outside", "policy.allowedDNSNames")
	harness.ExpectEqual(t, "the name constraints", issued.Chain[1].PermittedDNSDomains, []string{"cluster.local", "internal.example.com"})
	expectNothingForAHostileTenant(env, "workloads", "alias/kms-issuer/workloads")
	expectNothingForAHostileTenant(env, "company-root", "alias/kms-issuer/company-root")
	expectPolicyVerdicts(env, "kmsclusterissuer/company-root", policyCase{"DNS:web." + env.Namespace + ".svc.cluster.local", "", "childrenOnly", ""})

	newKey := env.Key()
	env.StageRotation("kmsclusterissuer/company-root", newKey)
	env.In(harness.ControllerNamespace).WaitForBundle("company-roots", rootKey, newKey)
}

func TestExternalCAExampleIssuesOnceItHasAChain(t *testing.T) {
	env := harness.SharedDefaults(t)
	ref := env.Apply(harness.ReadFile(t, "deploy/examples/external-ca.yaml")).Ref()
	env.WaitNotReady(ref, "AwaitingChain")
	// A corporate CA often issues under a name of its own choosing.
	root := harness.NewOutsideRoot(t, "root")
	env.Patch(ref, "spec: {"+harness.ExternalChain(root.Certify("renamed", env.KeyOfKMSKey("kmskey/corporate").Signer().Public()), root.Cert)+"}")
	harness.Verify(t, env.Issue("leaf", ref, harness.CSR(t, "web."+env.Namespace+".svc.cluster.local")).Chain, []*x509.Certificate{root.Cert})
	expectNothingForAHostileTenant(env, "corporate", "alias/kms-issuer/corporate")
}

func TestTenantsExampleBindsTheTeamToItsNames(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.Apply(harness.ReadFile(t, "deploy/examples/tenants.yaml"))
	expectPolicyVerdicts(env.In("payments"), "ca",
		policyCase{names: "DNS:api.payments.svc.cluster.local"},
		policyCase{"DNS:api.search.svc.cluster.local", "", "allowedDNSNames", "api.search.svc.cluster.local"},
	)
	env.WaitNotReady(env.Issuer("ca", "alias/kms-issuer/payments").Ref(), "KeyNotAllowed")
	expectNothingForAHostileTenant(env, "payments-parent", "alias/kms-issuer/payments-parent")

	team := env.In("payments")
	team.WaitNotReady(team.Issuer("unbound", "alias/kms-issuer/payments", "commonName: Example Payments CA").Ref(), "KeyNotAllowed", certifiedElsewhere)

	// With AWS credentials of its own for the key, the team gets round the policy, but not round the verifiers.
	team.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: "payments"}))
	team.WaitReady(team.Issuer("unbound", "alias/kms-issuer/payments", "commonName: Example Payments CA", harness.OwnAWSSecret).Ref())
	honest := team.Issue("honest", "ca", harness.CSR(t, "db.payments.svc.cluster.local"))
	for i, names := range []string{"DNS:api.payments.svc.cluster.local", "DNS:api.search.svc.cluster.local", "URI:spiffe://cluster.local/ns/search/sa/api", "IP:10.0.0.1"} {
		leaf := team.Issue(fmt.Sprint("unbound-", i), "unbound", harness.CSRNaming(t, names)).Leaf
		err := harness.GoVerify([]*x509.Certificate{leaf, honest.Chain[1]}, honest.Roots)
		harness.ExpectEqual(t, "whether Go accepts "+names, err == nil, i == 0)
	}
}
