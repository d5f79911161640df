package policy

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"k8s.io/client-go/rest"
)

// requestAs makes a CertificateRequest in env's namespace with the token of an account in home's, as csi-driver-spiffe does.
func requestAs(env, home *harness.Env, account, name, issuer, names string) {
	env.T.Helper()
	home.Applyf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}", account)
	env.Applyf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: ask}, rules: [{apiGroups: [cert-manager.io], resources: [certificaterequests], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %s}, roleRef: {kind: Role, name: ask}, subjects: [{kind: ServiceAccount, name: %s, namespace: %s}]}`,
		name, account, home.Namespace)
	env.WaitForRBAC()
	manifest := fmt.Sprintf("apiVersion: cert-manager.io/v1\nkind: CertificateRequest\nmetadata: {name: %s}\nspec: {issuerRef: {group: %s, kind: KMSIssuer, name: %s}, request: %s}",
		name, harness.Group, issuer, base64.StdEncoding.EncodeToString(harness.CSRNaming(env.T, names)))
	_, err := env.Kubectl("--kubeconfig", env.KubeconfigFor(home.Namespace, account), "create", "--validate=false",
		"-f", harness.WriteFile(env.T, harness.TempDir(env.T), "request.yaml", []byte(manifest)))
	harness.Must(env.T, err)
}

func expectKubeCSRFails(env *harness.Env, request harness.KubeCSR, messageParts ...string) {
	env.T.Helper()
	env.WaitCondition(request.Decide(env, "approve"), "Failed", "True", "", messageParts...)
}

func TestOneIssuerGivesEachNamespaceOnlyItsOwnNames(t *testing.T) {
	a := harness.Shared(t)
	b := a.NewNamespace()
	issuer, _ := a.ReadyIssuer("kmsclusterissuer/$NS", `policy: {allowedDNSNames: ["*.{namespace}.svc"], allowedURIs: ["spiffe://td/ns/{namespace}/sa/*"]}`)
	for _, team := range []*harness.Env{a, b} {
		team.Certificate("web", issuer.Ref(), `{dnsNames: [web.$NS.svc], uris: ["spiffe://td/ns/$NS/sa/web"], usages: [server auth, client auth]}`)
	}
	_, err := harness.MutualTLS(b.WaitCertificate("web"), a.WaitCertificate("web"), "web."+b.Namespace+".svc")
	harness.Must(t, err)

	a.Certificate("stolen", issuer.Ref(), "dnsNames: [web."+b.Namespace+".svc]")
	a.WaitFailed("stolen-1", "policy.allowedDNSNames", b.Namespace, a.Namespace)
	expectPolicyVerdicts(a, issuer.Ref(),
		policyCase{names: "DNS:*." + a.Namespace + ".svc"},
		policyCase{"CN:web." + b.Namespace + ".svc", "", "allowedDNSNames", b.Namespace},
		policyCase{"URI:spiffe://td/ns/" + b.Namespace + "/sa/web", "", "allowedURIs", b.Namespace},
	)
	// Not even an account of that namespace has one here.
	masters := rest.ImpersonationConfig{UserName: "system:serviceaccount:" + a.Namespace + ":default", Groups: []string{"system:masters"}}
	expectKubeCSRFails(a, harness.KubeCSR{Signer: harness.SignerNameOf(issuer), Names: "DNS:web." + a.Namespace + ".svc", User: masters}, "allowedDNSNames", "no namespace")
}

func TestServiceAccountPlaceholderIsTheRequestersOwnAccount(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", `policy: {allowedURIs: ["spiffe://td/ns/{namespace}/sa/{serviceAccount}"], allowedDNSNames: ["{serviceAccount}.{namespace}.pod"]}`)
	id, pod := "URI:spiffe://td/ns/"+env.Namespace+"/sa/", "."+env.Namespace+".pod"

	requestAs(env, env, "web", "own", "ca", id+"web DNS:web"+pod)
	requestAs(env, env, "web", "neighbour", "ca", id+"db")
	requestAs(env, env, "web.v2", "dotted-uri", "ca", id+"web.v2")
	requestAs(env, env, "web.v2", "dotted-dns", "ca", "DNS:web.v2"+pod)
	requestAs(env, env.NewNamespace(), "web", "namesake", "ca", id+"web")
	env.Certificate("certificate", "ca", `uris: ["spiffe://td/ns/$NS/sa/cert-manager"]`)

	env.WaitIssued("own").Verify(t)
	env.WaitIssued("dotted-uri")
	env.WaitFailed("neighbour", "policy.allowedURIs", `service account "web"`)
	env.WaitFailed("dotted-dns", "policy.allowedDNSNames")
	env.WaitFailed("namesake", "policy.allowedURIs", "none of its service accounts")
	env.WaitFailed("certificate-1", "policy.allowedURIs", "none of its service accounts")
}

func TestRootForChildrenOnlyBindsTheirSubjectsUsagesAndKeys(t *testing.T) {
	env := harness.Shared(t)
	root, _ := env.ReadyIssuer("kmsclusterissuer/$NS", `policy: {allowAnyName: true, allowedChildren: [$NS/child],
		allowedCommonNames: ["{namespace}:*"], allowedOrganizations: ["team {namespace}", Example],
		allowedUsages: [digital signature, key encipherment, client auth], allowedKeys: [ECC_NIST_P256, RSA_3072]}`)
	child, _ := env.ReadyIssuer("child", harness.ClusterParent)

	expectPolicyVerdicts(env, root.Ref(), policyCase{"DNS:a.test", "", "childrenOnly", "names this issuer"})
	expectKubeCSRFails(env, harness.KubeCSR{Signer: harness.SignerNameOf(root)}, "policy.childrenOnly")

	own := "CN:" + env.Namespace + ":web"
	expectPolicyVerdicts(env, "child",
		policyCase{names: own + " O:Example"},
		policyCase{"CN:system:kube-scheduler", "", "allowedCommonNames", "system:kube-scheduler"},
		policyCase{own + " O:Example O:system:masters", "", "allowedOrganizations", "system:masters"},
		policyCase{own, "usages: [server auth]", "allowedUsages", "server auth"},
	)
	expectKubeCSRFails(env, harness.KubeCSR{Signer: harness.SignerNameOf(child), Names: "O:system:masters"}, "policy.allowedOrganizations")

	commonName := asn1.ObjectIdentifier{2, 5, 4, 3}
	twice := pkix.Name{ExtraNames: []pkix.AttributeTypeAndValue{{Type: commonName, Value: env.Namespace + ":web"}, {Type: commonName, Value: "admin"}}}
	env.Request("twice", "child", harness.CSRFrom(t, &x509.CertificateRequest{Subject: twice}, harness.NewKey(t)))
	env.WaitFailed("twice", "policy.allowedCommonNames", "admin")

	env.Certificate("rsa", "child", `{commonName: "$NS:web", privateKey: {algorithm: RSA, size: 2048}}`)
	env.WaitFailed("rsa-1", "policy.allowedKeys", "RSA_2048")

	// With no extended usage, it would be good for a server too.
	env.Certificate("plain", "child", `{commonName: "$NS:web", subject: {organizations: [team $NS]}}`)
	harness.ExpectEqual(t, "the extended usages", env.WaitCertificate("plain").Leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth})
}
