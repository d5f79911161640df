package e2e

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	durationAnnotation = "experimental.cert-manager.io/request-duration"
	isCAAnnotation     = "experimental.cert-manager.io/request-is-ca"
)

func signerNameOf(issuer harness.Object) string {
	if issuer.GetNamespace() == "" {
		return "kmsclusterissuers." + harness.Group + "/" + issuer.GetName()
	}
	return "kmsissuers." + harness.Group + "/" + issuer.GetNamespace() + "." + issuer.GetName()
}

// kubeCSR is a CertificateSigningRequest for client auth. By default an administrator asks for a.test.
type kubeCSR struct {
	signer, names string
	seconds       *int32
	annotations   map[string]string
	user          rest.ImpersonationConfig
}

func (c kubeCSR) create(env *harness.Env) (name string) {
	env.T.Helper()
	config := rest.CopyConfig(env.Config)
	config.Impersonate = c.user
	client, err := kubernetes.NewForConfig(config)
	harness.Must(env.T, err)
	created, err := client.CertificatesV1().CertificateSigningRequests().Create(context.Background(), &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{GenerateName: env.Namespace + "-", Annotations: c.annotations},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			SignerName: c.signer, Request: harness.CSRNaming(env.T, cmp.Or(c.names, "DNS:a.test")), ExpirationSeconds: c.seconds,
			Usages: []certificatesv1.KeyUsage{"digital signature", "client auth"},
		},
	}, metav1.CreateOptions{})
	harness.Must(env.T, err)
	env.T.Cleanup(func() { env.Delete("certificatesigningrequest/" + created.Name) })
	return created.Name
}

// decide creates the request and has kubectl approve or deny it.
func (c kubeCSR) decide(env *harness.Env, verdict string) (ref string) {
	env.T.Helper()
	name := c.create(env)
	_, err := env.Kubectl("certificate", verdict, name)
	harness.Must(env.T, err)
	return "certificatesigningrequest/" + name
}

func waitForKubeCertificate(env *harness.Env, ref string) []*x509.Certificate {
	env.T.Helper()
	return env.WaitFor(ref, "to be signed", func(request harness.Object) error {
		if failed := request.Condition("Failed"); failed.Status != "" {
			env.T.Fatalf("%s failed: %+v", ref, failed)
		}
		if request.Str("status.certificate") == "" {
			return errors.New("it has no certificate")
		}
		return nil
	}).Certs("status.certificate")
}

func TestKubernetesCSRIsSignedByEitherKindOfIssuer(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("kmsclusterissuer/$NS.with.dots", "policy: {allowedChildren: [$NS/child.with.dots], childrenOnly: false}")
	child, childKey := env.ReadyIssuer("child.with.dots", "parentRef: {kind: KMSClusterIssuer, name: $NS.with.dots}")
	for key, issuer := range map[*localkms.Key]harness.Object{rootKey: root, childKey: child} {
		signatures := env.Signatures(key)
		chain := waitForKubeCertificate(env, kubeCSR{signer: signerNameOf(issuer), names: "CN:agent DNS:a.test"}.decide(env, "approve"))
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
		request  kubeCSR
		lifetime time.Duration
		isCA     bool
	}{
		{kubeCSR{}, 2160 * time.Hour, false},
		{kubeCSR{seconds: new(int32(600))}, 10 * time.Minute, false},
		{kubeCSR{seconds: new(int32(600)), annotations: map[string]string{durationAnnotation: "3h"}}, 3 * time.Hour, false},
		{kubeCSR{names: "CN:sub", annotations: map[string]string{isCAAnnotation: "true"}}, 2160 * time.Hour, true},
	} {
		row.request.signer = signerNameOf(issuer)
		leaf := waitForKubeCertificate(env, row.request.decide(env, "approve"))[0]
		if lifetime := leaf.NotAfter.Sub(leaf.NotBefore); (lifetime-row.lifetime).Abs() > 30*time.Second || leaf.IsCA != row.isCA {
			t.Errorf("%+v: got %s and isCA %v", row, lifetime, leaf.IsCA)
		}
	}
}

func TestKubernetesCSRFailsForGoodWithTheReason(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key()
	signer := func(name, policy string) string {
		return signerNameOf(env.WaitReady(env.Issuer("kmsclusterissuer/$NS-"+name, key.ARN, "policy: "+policy).Ref()))
	}
	open, namespaced := signer("open", "{deniedDNSNames: [vault.test]}"), signer("namespaced", "{allowedNamespaces: [$NS, default]}")
	signatures := env.Signatures(key)
	for message, request := range map[string]kubeCSR{
		"policy.deniedDNSNames":    {signer: open, names: "DNS:vault.test"},
		"policy.allowCA":           {signer: open, names: "CN:sub", annotations: map[string]string{isCAAnnotation: "true"}},
		"policy.allowedNamespaces": {signer: namespaced},
		"a week":                   {signer: open, annotations: map[string]string{durationAnnotation: "a week"}},
		"9m":                       {signer: open, annotations: map[string]string{durationAnnotation: "9m"}},
	} {
		env.WaitCondition(request.decide(env, "approve"), "Failed", "True", "", message)
	}
	env.ExpectNoMoreSignatures(key, signatures)
}

func TestKubernetesCSRIsLeftAloneUnlessOursAndApproved(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	ours, signatures := kubeCSR{signer: signerNameOf(issuer)}, env.Signatures(key)
	undecided := ours.create(env)
	untouched := []harness.Object{
		env.Get("certificatesigningrequest/" + undecided),
		env.Get(ours.decide(env, "deny")),
		env.Get(kubeCSR{signer: "kmsissuers.example.test/" + env.Namespace + ".ca"}.decide(env, "approve")),
	}
	env.ExpectNoMoreSignatures(key, signatures)
	for _, before := range untouched {
		if after := env.Get(before.Ref()); after.GetResourceVersion() != before.GetResourceVersion() || after.Condition("Failed").Status != "" {
			t.Errorf("it was changed:\n%s", after)
		}
	}
	_, err := env.Kubectl("certificate", "approve", undecided)
	harness.Must(t, err)
	waitForKubeCertificate(env, untouched[0].Ref())
}

func TestKubernetesCSRWaitsForItsIssuerAndForKMS(t *testing.T) {
	env := harness.Shared(t)
	request := kubeCSR{signer: fmt.Sprintf("kmsissuers.%s/%s.ca", harness.Group, env.Namespace)}
	early := request.decide(env, "approve")
	env.WaitEvent(early, "Pending", env.Namespace+"/ca")
	_, key := env.ReadyIssuer("ca")
	waitForKubeCertificate(env, early)

	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.Internal})
	late := request.decide(env, "approve")
	env.WaitEvent(late, "Pending")
	harness.Eventually(t, "three tries", func() error {
		if outage.Hits() < 3 {
			return fmt.Errorf("there were %d", outage.Hits())
		}
		return nil
	})
	outage.Remove()
	waitForKubeCertificate(env, late)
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
		ref := kubeCSR{signer: signerNameOf(issuer), user: user}.decide(env, "approve")
		if row.allowed {
			waitForKubeCertificate(env, ref)
		} else {
			env.WaitCondition(ref, "Failed", "True", "DeniedReference", row.user)
		}
	}
}
