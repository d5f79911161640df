package certificates

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// The cases of cert-manager's Certificate conformance suite that apply to a private CA.
func TestCertManagerConformance(t *testing.T) {
	const rsa, ecdsa, ed25519 = "RSA", "ECDSA", "Ed25519"
	const suiteTolerance = 30 * time.Second // as in the suite's ExpectDurationToMatch
	longName := strings.Repeat("a", 63) + ".example.com"
	cases := []struct {
		name, key, spec string
		subject, names  string // as OpenSSL prints them
		duration        time.Duration
		check           func(*testing.T, *x509.Certificate)
	}{
		{name: "basic RSA", key: rsa, spec: "dnsNames: [a.example.com]", names: "DNS:a.example.com"},
		{name: "basic ECDSA", key: ecdsa, spec: "dnsNames: [a.example.com]", names: "DNS:a.example.com"},
		{name: "basic Ed25519", key: ed25519, spec: "dnsNames: [a.example.com]", names: "DNS:a.example.com"},
		{name: "common name RSA", key: rsa, spec: "commonName: test-common-name", subject: "CN=test-common-name"},
		{name: "common name ECDSA", key: ecdsa, spec: "commonName: test-common-name", subject: "CN=test-common-name"},
		{name: "common name Ed25519", key: ed25519, spec: "commonName: test-common-name", subject: "CN=test-common-name"},
		{name: "CA", key: rsa, spec: "{isCA: true, dnsNames: [a.example.com]}", names: "DNS:a.example.com"},
		{
			name: "otherName", key: rsa,
			spec: `{commonName: someCN, emailAddresses: [email@domain.test], otherNames: [
				{oid: 1.3.6.1.4.1.311.20.2.3, utf8Value: upn@domain.test}, {oid: 1.3.6.1.4.1.311.20.2.3, utf8Value: upn@domain2.test}]}`,
			subject: "CN=someCN", names: "email:email@domain.test, othername: UPN:upn@domain.test, othername: UPN:upn@domain2.test",
		},
		{
			name: "literal subject", key: rsa,
			spec:    `{literalSubject: "CN=*.example.com,OU=Rate,OU=Limit,OU=Base,OU=Team,O=Corp", dnsNames: ["*.example.com"]}`,
			subject: "CN=*.example.com,OU=Rate,OU=Limit,OU=Base,OU=Team,O=Corp", names: "DNS:*.example.com",
		},
		{name: "IP", key: rsa, spec: "ipAddresses: [192.0.2.1]", names: "IP Address:192.0.2.1"},
		{name: "IP and DNS name", key: rsa, spec: "{ipAddresses: [192.0.2.1], dnsNames: [a.example.com]}", names: "DNS:a.example.com, IP Address:192.0.2.1"},
		{name: "IP and common name", key: rsa, spec: "{ipAddresses: [192.0.2.1], commonName: cn}", subject: "CN=cn", names: "IP Address:192.0.2.1"},
		{name: "email", key: rsa, spec: "emailAddresses: [alice@example.com]", names: "email:alice@example.com"},
		{name: "URI", key: rsa, spec: "uris: ['spiffe://cluster.local/ns/sandbox/sa/foo']", names: "URI:spiffe://cluster.local/ns/sandbox/sa/foo"},
		{
			name: "URI and common name", key: rsa, spec: "{uris: ['spiffe://cluster.local/ns/sandbox/sa/foo'], commonName: cn}",
			subject: "CN=cn", names: "URI:spiffe://cluster.local/ns/sandbox/sa/foo",
		},
		{
			name: "common name among DNS names", key: rsa, spec: "{commonName: a.example.com, dnsNames: [a.example.com, b.example.com]}",
			subject: "CN=a.example.com", names: "DNS:a.example.com, DNS:b.example.com",
		},
		{
			name: "common name apart from DNS name", key: rsa, spec: "{commonName: a.example.com, dnsNames: [b.example.com], subject: {organizations: [Corp]}}",
			subject: "CN=a.example.com,O=Corp", names: "DNS:b.example.com",
		},
		{name: "duration", key: rsa, spec: "{duration: 896h, dnsNames: [a.example.com]}", names: "DNS:a.example.com", duration: 896 * time.Hour},
		{name: "wildcard", key: rsa, spec: "dnsNames: ['*.example.com']", names: "DNS:*.example.com"},
		{name: "wildcard and apex", key: rsa, spec: "dnsNames: ['*.example.com', example.com]", names: "DNS:*.example.com, DNS:example.com"},
		{
			name: "usages", key: rsa, spec: "{dnsNames: [a.example.com], usages: [signing, data encipherment, server auth, client auth]}",
			names: "DNS:a.example.com",
			check: func(t *testing.T, leaf *x509.Certificate) {
				harness.ExpectEqual(t, "the key usage", leaf.KeyUsage, x509.KeyUsageDigitalSignature|x509.KeyUsageDataEncipherment)
				harness.ExpectEqual(t, "the extended key usage", leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth})
			},
		},
		{name: "long domain", key: rsa, spec: "dnsNames: [" + longName + "]", names: "DNS:" + longName},
	}
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.ReadyIssuer("kmsclusterissuer/$NS", "policy: {allowAnyName: true, allowCA: true}")

	for kind, issuer := range map[string]string{"issuer": "ca", "cluster-issuer": "kmsclusterissuer/$NS"} {
		for index, row := range cases {
			t.Run(kind+"/"+row.name, func(t *testing.T) {
				env, name := env.For(t), fmt.Sprint(kind, index)
				env.Certificate(name, issuer, "privateKey: {algorithm: "+row.key+"}", row.spec)
				issued := env.WaitCertificate(name)
				leaf := issued.Leaf
				certificate := env.WaitFor("certificate/"+name, "to show the leaf's expiry", func(certificate harness.Object) error {
					if !certificate.Time("status.notAfter").Equal(env.TLSSecret(name).Leaf.NotAfter) {
						return errors.New("it shows another")
					}
					return nil
				})

				subject, names := namesByOpenSSL(t, leaf)
				harness.ExpectEqual(t, "the subject", subject, row.subject)
				harness.ExpectEqual(t, "the list of names", names, row.names)
				harness.ExpectEqual(t, "the key type", leaf.PublicKeyAlgorithm, row.key)
				harness.ExpectEqual(t, "the CA flag", leaf.IsCA, row.name == "CA")
				if asked := cmp.Or(row.duration, 2160*time.Hour); (lifeOf(leaf) - asked).Abs() > suiteTolerance {
					t.Errorf("the lifetime is %s, and %s was asked for", lifeOf(leaf), asked)
				}
				// If its cache has yet to show the new Secret, cert-manager issues once more. A loop would not stop there.
				if revision := certificate.Str("status.revision"); revision != "1" && revision != "2" {
					t.Errorf("the revision is %q", revision)
				}
				harness.ExpectEqual(t, "the issuer of ca.crt", issued.Roots[0].Issuer, issued.Roots[0].Subject)
				if row.check != nil {
					row.check(t, leaf)
				}
				// This case asks for a CA with an empty subject, which RFC 5280 forbids.
				if leaf.IsCA {
					harness.Must(t, harness.GoVerify(issued.Chain, issued.Roots))
					return
				}
				issued.Verify(t)
				// This case demands data encipherment beside the TLS purposes, which zlint calls inconsistent.
				if row.name != "usages" {
					harness.Lint(t, leaf)
				}
			})
		}
	}
}

func namesByOpenSSL(t *testing.T, cert *x509.Certificate) (subject, altNames string) {
	t.Helper()
	dir := t.TempDir()
	harness.WriteFile(t, dir, "cert.pem", harness.CertsPEM(cert))
	text, err := harness.OpenSSL(t, dir, "x509", "-in", "cert.pem", "-noout", "-subject", "-nameopt", "RFC2253", "-ext", "subjectAltName")
	harness.Must(t, err)
	// The lines are the subject, the extension's title and its names.
	lines := append(strings.Split(text, "\n"), "", "")
	return strings.TrimPrefix(lines[0], "subject="), strings.TrimSpace(lines[2])
}

func TestEmptiedSecretIsReissuedForTheSameKey(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("web", "ca", "{dnsNames: [a.example.com], privateKey: {rotationPolicy: Never}}")
	first := env.WaitCertificate("web")

	env.Patch("secret/web", `data: {tls.crt: ""}`)

	if second := env.WaitForNewLeaf("web", first); !bytes.Equal(second.Leaf.RawSubjectPublicKeyInfo, first.Leaf.RawSubjectPublicKeyInfo) {
		t.Error("the new certificate is for another key")
	}
}

func TestAddedNameIsReissued(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("web", "ca", "dnsNames: [a.example.com]")
	first := env.WaitCertificate("web")

	env.Patch("certificate/web", "spec: {dnsNames: [a.example.com, b.example.com]}")

	harness.ExpectEqual(t, "the list of names", env.WaitForNewLeaf("web", first).Leaf.DNSNames, "[a.example.com b.example.com]")
}

func TestCertificateIsRenewedWhenDue(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("web", "ca", "{dnsNames: [a.example.com], duration: 1h, renewBefore: 59m55s}")
	env.WaitFor("secret/web", "to exist", func(harness.Object) error { return nil })
	first := env.TLSSecret("web")

	env.WaitFor("secret/web", "to be renewed", func(secret harness.Object) error {
		if secret.Cert("data.tls.crt").NotAfter.Sub(first.Leaf.NotAfter) < 4*time.Second {
			return errors.New("it ends hardly later than the first")
		}
		return nil
	})

	second := env.TLSSecret("web")
	second.Verify(t)
	if second.Leaf.SerialNumber.Cmp(first.Leaf.SerialNumber) == 0 {
		t.Errorf("the renewal needs a new serial:\n%s", harness.CertsPEM(first.Leaf, second.Leaf))
	}
}

func TestNothingIssuedSendsCertManagerIntoALoop(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca", "{duration: 240h, renewBefore: 120h}")
	specs := map[string]string{
		"early-renewal":   "{dnsNames: [a.example.com], duration: 1h, renewBefore: 55m}",
		"cut-lifetime":    "{dnsNames: [a.example.com], duration: 2160h, renewBefore: 360h}",
		"unusual-names":   "{commonName: Mixed.Example.COM, dnsNames: [UPPER.example.com], emailAddresses: [Alice@Example.com], ipAddresses: ['2001:db8::1']}",
		"dropped-usage":   "{dnsNames: [a.example.com], usages: [digital signature, key encipherment]}",
		"bare-commonname": "commonName: a.example.com",
	}
	for name, spec := range specs {
		env.Certificate(name, "ca", spec)
	}
	for name := range specs {
		env.WaitCertificate(name)
	}
	settled := env.Signatures(key)
	if settled > 1+2*len(specs) {
		t.Errorf("%d certificates took %d signatures", len(specs), settled)
	}
	// With no request left, cert-manager compares the spec with the certificate itself.
	for _, request := range env.List("certificaterequests") {
		env.Delete(request.Ref())
	}

	// By the second issuance of a later Certificate, cert-manager has been through the earlier ones.
	env.ReadyIssuer("other")
	env.Certificate("later", "other", "dnsNames: [a.example.com]")
	env.RenewCertificate("later")
	env.ExpectNoMoreSignatures(key, settled)
}
