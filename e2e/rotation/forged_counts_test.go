package rotation

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// plant puts a chain in a Secret that a Certificate names, and in a request's status, as if the cluster issuer had given it.
func plant(env *harness.Env, name, issuer string, chain, roots []*x509.Certificate) {
	env.T.Helper()
	encode := func(certs []*x509.Certificate) string {
		return base64.StdEncoding.EncodeToString(harness.CertsPEM(certs...))
	}
	env.Applyf(`{apiVersion: v1, kind: Secret, metadata: {name: %[1]s, annotations: {cert-manager.io/certificate-name: %[1]s,
  cert-manager.io/issuer-group: %[2]s, cert-manager.io/issuer-kind: KMSClusterIssuer, cert-manager.io/issuer-name: %[3]s}},
  data: {tls.crt: %[4]s, ca.crt: %[5]s}}`, name, harness.Group, issuer, encode(chain), encode(roots))
	env.Certificate(name, "kmsclusterissuer/"+issuer, "dnsNames: [a.test]")
	request := env.UnapprovedRequest(name+"-bare", "kmsclusterissuer/"+issuer, harness.CSR(env.T, "a.test"))
	env.Patch(request.Ref(), fmt.Sprintf("status: {certificate: %s, ca: %s}", encode(chain), encode(roots)), "status")
}

func TestForgedAndCopiedCertificatesAreNotCountedAndKeepNoRoot(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	admitted, shutOut := env.NewNamespace(), env.NewNamespace()
	const ca = "kmsclusterissuer/$NS"
	env.ReadyIssuer(ca, harness.RetireAtOnce, "policy: {allowedNamespaces: [$NS, "+admitted.Namespace+"]}")
	env.Certificate("web", ca, "dnsNames: [web.$NS.svc]")
	genuine := env.WaitCertificate("web")
	own := harness.NewOutsideRoot(t, "own")
	for _, tenant := range []*harness.Env{admitted, shutOut} {
		plant(tenant, "copied", env.Namespace, genuine.Chain, genuine.Roots)
		plant(tenant, "root", env.Namespace, genuine.Roots, genuine.Roots)
		plant(tenant, "forged", env.Namespace, []*x509.Certificate{own.Subordinate("forged").Cert}, []*x509.Certificate{own.Cert})
	}

	// After a start, every Secret is read before a root is retired.
	env.Controller.Stop()
	next := env.Key()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.Controller.Start()
	env.WaitForCounts(ca, harness.Counts{Total: 1, Outdated: 1})
	env.WaitCondition(ca, "Ready", "True", "Issued", "certificates chain to it")
	env.RenewCertificate("web")
	env.WaitForRoots(ca, next)
	env.WaitForCounts(ca, harness.Counts{Total: 1, Outdated: 1})
}
