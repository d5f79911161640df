package requests

import (
	"crypto/x509"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	"k8s.io/client-go/rest"
)

func TestKubernetesCSRIsSignedByEitherKindOfIssuer(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("kmsclusterissuer/$NS.with.dots", "policy: {allowedChildren: [$NS/child.with.dots], childrenOnly: false}")
	child, childKey := env.ReadyIssuer("child.with.dots", "parentRef: {kind: KMSClusterIssuer, name: $NS.with.dots}")
	for key, issuer := range map[*localkms.Key]harness.Object{rootKey: root, childKey: child} {
		signatures := env.Signatures(key)
		chain := env.WaitForKubeCertificate(harness.KubeCSR{Signer: harness.SignerNameOf(issuer), Names: "CN:agent DNS:a.test"}.Decide(env, "approve"))
		harness.Verify(t, chain, root.Certs("status.certificate"))
		harness.Lint(t, chain...)
		leaf := chain[0]
		if leaf.Issuer.CommonName != issuer.GetName() || leaf.Subject.CommonName != "agent" || !slices.Equal(leaf.DNSNames, []string{"a.test"}) ||
			!slices.Equal(leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}) || leaf.IsCA {
			t.Errorf("%s signed\n%s", issuer.Ref(), harness.CertsPEM(leaf))
		}
		env.ExpectNoMoreSignatures(key, signatures+1)
	}
}

func TestKubernetesCSRFollowsCertManagersAnnotations(t *testing.T) {
	env := harness.Shared(t)
	issuer, _ := env.ReadyIssuer("ca")
	for _, row := range []struct {
		request  harness.KubeCSR
		lifetime time.Duration
		isCA     bool
	}{
		{harness.KubeCSR{}, 2160 * time.Hour, false},
		{harness.KubeCSR{Seconds: new(int32(600))}, 10 * time.Minute, false},
		{harness.KubeCSR{Seconds: new(int32(600)), Annotations: map[string]string{harness.DurationAnnotation: "3h"}}, 3 * time.Hour, false},
		{harness.KubeCSR{Names: "CN:sub", Annotations: map[string]string{harness.IsCAAnnotation: "true"}}, 2160 * time.Hour, true},
	} {
		row.request.Signer = harness.SignerNameOf(issuer)
		leaf := env.WaitForKubeCertificate(row.request.Decide(env, "approve"))[0]
		if lifetime := leaf.NotAfter.Sub(leaf.NotBefore); (lifetime-row.lifetime).Abs() > 30*time.Second || leaf.IsCA != row.isCA {
			t.Errorf("%+v: got %s and isCA %v", row, lifetime, leaf.IsCA)
		}
	}
}

func TestKubernetesCSRFailsForGoodWithTheReason(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key()
	signer := func(name, policy string) string {
		return harness.SignerNameOf(env.WaitReady(env.Issuer("kmsclusterissuer/$NS-"+name, key.ARN, "policy: "+policy).Ref()))
	}
	open, namespaced := signer("open", "{deniedDNSNames: [vault.test]}"), signer("namespaced", "{allowedNamespaces: [$NS, default]}")
	signatures := env.Signatures(key)
	for message, request := range map[string]harness.KubeCSR{
		"policy.deniedDNSNames":    {Signer: open, Names: "DNS:vault.test"},
		"policy.allowCA":           {Signer: open, Names: "CN:sub", Annotations: map[string]string{harness.IsCAAnnotation: "true"}},
		"policy.allowedNamespaces": {Signer: namespaced},
		"a week":                   {Signer: open, Annotations: map[string]string{harness.DurationAnnotation: "a week"}},
		"9m":                       {Signer: open, Annotations: map[string]string{harness.DurationAnnotation: "9m"}},
	} {
		env.WaitCondition(request.Decide(env, "approve"), "Failed", "True", "", message)
	}
	env.ExpectNoMoreSignatures(key, signatures)
}

func TestKubernetesCSRIsLeftAloneUnlessOursAndApproved(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	ours, signatures := harness.KubeCSR{Signer: harness.SignerNameOf(issuer)}, env.Signatures(key)
	undecided := ours.Create(env)
	untouched := []harness.Object{
		env.Get("certificatesigningrequest/" + undecided),
		env.Get(ours.Decide(env, "deny")),
		env.Get(harness.KubeCSR{Signer: "kmsissuers.example.test/" + env.Namespace + ".ca"}.Decide(env, "approve")),
	}
	env.ExpectNoMoreSignatures(key, signatures)
	for _, before := range untouched {
		if after := env.Get(before.Ref()); after.GetResourceVersion() != before.GetResourceVersion() || after.Condition("Failed").Status != "" {
			t.Errorf("it was changed:\n%s", after)
		}
	}
	_, err := env.Kubectl("certificate", "approve", undecided)
	harness.Must(t, err)
	env.WaitForKubeCertificate(untouched[0].Ref())
}

func TestKubernetesCSRWaitsForItsIssuerAndForKMS(t *testing.T) {
	env := harness.Shared(t)
	request := harness.KubeCSR{Signer: fmt.Sprintf("kmsissuers.%s/%s.ca", harness.Group, env.Namespace)}
	early := request.Decide(env, "approve")
	env.WaitEvent(early, "Pending", env.Namespace+"/ca")
	_, key := env.ReadyIssuer("ca")
	env.WaitForKubeCertificate(early)

	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.Internal})
	late := request.Decide(env, "approve")
	env.WaitEvent(late, "Pending")
	harness.Eventually(t, "three tries", func() error {
		if outage.Hits() < 3 {
			return fmt.Errorf("there were %d", outage.Hits())
		}
		return nil
	})
	outage.Remove()
	env.WaitForKubeCertificate(late)
	harness.ExpectEqual(t, "the count of Events", len(env.Events(late)), 1)
}

func TestKubernetesCSRNeedsTheRightToReferenceANamespacedIssuer(t *testing.T) {
	env := harness.Shared(t)
	issuer, _ := env.ReadyIssuer("ca")
	env.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS},
  rules: [{apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NS},
  roleRef: {kind: ClusterRole, name: $NS}, subjects: [{kind: Group, name: $NS}]}`)
	grant := func(where *harness.Env, subjectKind, subject, signer string) {
		where.Applyf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %s},
  rules: [{apiGroups: [cert-manager.io], resources: [signers], verbs: [reference], resourceNames: [%q]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
  roleRef: {kind: Role, name: %[1]s}, subjects: [{kind: %[3]s, name: %[1]s}]}`, subject, signer, subjectKind)
	}
	grant(env, "User", "by-name", "ca")
	grant(env, "User", "by-wildcard", "*")
	grant(env, "Group", "team", "ca")
	grant(env, "User", "other-issuer", "other")
	grant(env.NewNamespace(), "User", "other-namespace", "*")
	env.WaitForRBAC()

	for _, row := range []struct {
		user, group string
		allowed     bool
	}{{"by-name", "none", true}, {"by-wildcard", "none", true}, {"member", "team", true}, {"other-issuer", "none", false}, {"other-namespace", "none", false}} {
		user := rest.ImpersonationConfig{UserName: row.user, Groups: []string{env.Namespace, row.group}}
		ref := harness.KubeCSR{Signer: harness.SignerNameOf(issuer), User: user}.Decide(env, "approve")
		if row.allowed {
			env.WaitForKubeCertificate(ref)
		} else {
			env.WaitCondition(ref, "Failed", "True", "DeniedReference", row.user)
		}
	}
}
