package policy

import (
	"crypto/rand"
	"crypto/x509"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestNameConstraintsRefuseWhatOpenSSLWouldReject(t *testing.T) {
	env := harness.Shared(t)
	root, _ := env.ReadyIssuer("root", `nameConstraints: {permitted: {dnsDomains: [corp.test], ipRanges: [10.0.0.0/8],
		emailAddresses: [corp.test], uriDomains: [corp.test]}}`)
	child, childKey := env.ReadyIssuer("child", harness.ChildOf("root"), "nameConstraints: {critical: false, excluded: {dnsDomains: [vault.corp.test], ipRanges: [10.9.0.0/16]}}")
	intermediate := child.Cert("status.certificate")
	if !root.Cert("status.certificate").PermittedDNSDomainsCritical || intermediate.PermittedDNSDomainsCritical {
		t.Error("name constraints are to be critical unless the spec says otherwise")
	}
	harness.Lint(t, root.Cert("status.certificate"))

	for i, names := range []string{"DNS:corp.test", "DNS:A.b.Corp.test", "DNS:*.web.corp.test", "IP:10.1.2.3", "email:a@corp.test", "URI:spiffe://corp.test/web", "CN:a.corp.test"} {
		env.Issue(fmt.Sprint("inside-", i), "child", harness.CSRNaming(t, names)).Verify(t)
	}

	signatures := env.Signatures(childKey)
	for i, row := range []struct{ names, offender, ca string }{
		{"DNS:a.corp.test DNS:other.test", "other.test", "root"},
		{"DNS:evilcorp.test", "evilcorp.test", "root"},
		{"DNS:a.Vault.corp.test", "a.Vault.corp.test", "child"},
		{"IP:192.0.2.1", "192.0.2.1", "root"},
		{"IP:2001:db8::1", "2001:db8::1", "root"},
		{"IP:10.9.1.1", "10.9.1.1", "child"},
		{"email:a@other.test", "a@other.test", "root"},
		{"URI:spiffe://other.test/web", "spiffe://other.test/web", "root"},
		{"CN:other.test", "other.test", "root"},
	} {
		name := fmt.Sprint("outside-", i)
		env.Request(name, "child", harness.CSRNaming(t, row.names))
		env.WaitFailed(name, row.offender, "name constraints", row.ca)

		// Had we signed it, OpenSSL would have refused it for the constraints that we wrote.
		names := harness.NamedAs(t, row.names)
		der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
			Subject: names.Subject, DNSNames: names.DNSNames, IPAddresses: names.IPAddresses, EmailAddresses: names.EmailAddresses, URIs: names.URIs,
			NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().Add(time.Hour),
		}, intermediate, harness.NewKey(t).Public(), childKey.Signer())
		harness.Must(t, err)
		verdict := harness.OpenSSLVerify(t, []*x509.Certificate{{Raw: der}, intermediate}, root.Certs("status.certificate"))
		harness.ExpectContains(t, fmt.Sprint(row, verdict), "subtree violation")
	}
	env.ExpectNoMoreSignatures(childKey, signatures)
}

func TestPathLengthBindsChildrenAndRequestedCAs(t *testing.T) {
	env := harness.Shared(t)
	root, _ := env.ReadyIssuer("root", "maxPathLen: 1")
	if length := root.Cert("status.certificate").MaxPathLen; length != 1 {
		t.Errorf("the root's path length is %d", length)
	}
	env.ReadyIssuer("child", harness.ChildOf("root"))
	env.WaitNotReady(env.Issuer("grandchild", env.Key().ARN, harness.ChildOf("child")).Ref(), "ParentRefused", "path length", "root")

	env.Issue("leaf", "child", harness.CSR(t, "a.test")).Verify(t)
	env.Issue("high-ca", "root", harness.CSRNaming(t, "CN:high"), "isCA: true").Verify(t)
	env.Request("low-ca", "child", harness.CSRNaming(t, "CN:low"), "isCA: true")
	env.WaitFailed("low-ca", "path length", "root")
}

func TestShorterPathLengthStopsEveryIssuerBelowIt(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("root")
	env.ReadyIssuer("child", harness.ChildOf("root"))
	env.ReadyIssuer("grandchild", harness.ChildOf("child"))
	env.Patch("kmsissuer/root", "spec: {maxPathLen: 0}")
	env.WaitNotReady("kmsissuer/child", "ParentRefused", "path length")
	env.WaitNotReady("kmsissuer/grandchild", "ParentNotReady", "child")
	env.ExpectRequestWaits("leaf", "grandchild")
	env.Patch("kmsissuer/root", "spec: {maxPathLen: null}")
	env.WaitIssued("leaf").Verify(t)
}

func TestEditedConstraintsNeedNoRotationAndReachChildren(t *testing.T) {
	env := harness.Shared(t)
	root, _ := env.ReadyIssuer("root")
	child, _ := env.ReadyIssuer("child", harness.ChildOf("root"))
	before := env.Issue("before", "child", harness.CSR(t, "a.corp.test"))

	env.Patch(root.Ref(), "spec: {nameConstraints: {permitted: {dnsDomains: [corp.test]}}}")
	env.WaitCondition(root.Ref(), "Ready", "True", "Issued")
	roots := env.WaitFor(child.Ref(), "to trust only the constrained root", func(issuer harness.Object) error {
		if roots := issuer.Certs("status.trustBundle"); len(roots) != 1 || len(roots[0].PermittedDNSDomains) != 1 {
			return fmt.Errorf("it trusts %d roots", len(roots))
		}
		return nil
	}).Certs("status.trustBundle")
	harness.Verify(t, before.Chain, roots)
	env.Request("outside", "child", harness.CSR(t, "other.test"))
	env.WaitFailed("outside", "other.test", "name constraints")
}

func TestIssuersURLsGoIntoWhatItIssues(t *testing.T) {
	env := harness.Shared(t)
	urls := func(ca string) string {
		return fmt.Sprintf(`{crlDistributionPoints: ["http://%s.test/1.crl", "http://%[1]s.test/2.crl"],
			ocspServers: ["http://%[1]s.test/ocsp"], issuingCertificateURLs: ["http://%[1]s.test/ca.cer"]}`, ca)
	}
	env.ReadyIssuer("root", urls("root"))
	env.ReadyIssuer("child", harness.ChildOf("root"), urls("child"))
	issued := env.Issue("leaf", "child", harness.CSR(t, "a.test"))
	issued.Verify(t)
	harness.Lint(t, issued.Chain...)
	for cert, want := range map[*x509.Certificate][]string{
		issued.Leaf:     {"http://child.test/1.crl", "http://child.test/2.crl", "http://child.test/ocsp", "http://child.test/ca.cer"},
		issued.Chain[1]: {"http://root.test/1.crl", "http://root.test/2.crl", "http://root.test/ocsp", "http://root.test/ca.cer"},
		issued.Roots[0]: nil,
	} {
		if got := slices.Concat(cert.CRLDistributionPoints, cert.OCSPServer, cert.IssuingCertificateURL); !slices.Equal(got, want) {
			t.Errorf("%q has the URLs %q, want %q", cert.Subject, got, want)
		}
	}
}
