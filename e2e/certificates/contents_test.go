package certificates

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"net"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

var (
	oidSubjectAltName  = asn1.ObjectIdentifier{2, 5, 29, 17}
	oidNameConstraints = asn1.ObjectIdentifier{2, 5, 29, 30}
)

func extensionOf(cert *x509.Certificate, id asn1.ObjectIdentifier) (pkix.Extension, bool) {
	index := slices.IndexFunc(cert.Extensions, func(extension pkix.Extension) bool { return extension.Id.Equal(id) })
	if index < 0 {
		return pkix.Extension{}, false
	}
	return cert.Extensions[index], true
}

func TestSubjectBytesAndNamesAreCopiedExactly(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	// In no usual order, with two values in one RDN, and a UTF8String where a PrintableString would fit.
	subject, err := asn1.Marshal(pkix.RDNSequence{
		{{Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: asn1.RawValue{Tag: asn1.TagUTF8String, Bytes: []byte("web")}}},
		{{Type: asn1.ObjectIdentifier{2, 5, 4, 11}, Value: "Ops"}, {Type: asn1.ObjectIdentifier{2, 5, 4, 10}, Value: "Müller & Söhne"}},
		{{Type: asn1.ObjectIdentifier{2, 5, 4, 6}, Value: "DE"}},
	})
	harness.Must(t, err)
	csr := harness.CSRFrom(t, &x509.CertificateRequest{
		RawSubject:     subject,
		DNSNames:       []string{"B.example.com", "a.example.com"},
		EmailAddresses: []string{"Alice@example.com"},
		IPAddresses:    []net.IP{net.ParseIP("192.0.2.1"), net.ParseIP("2001:db8::1")},
		URIs:           []*url.URL{{Scheme: "spiffe", Host: "example.com", Path: "/web"}},
	}, harness.NewKey(t))

	issued := env.Issue("web", "ca", csr)

	issued.Verify(t)
	if !bytes.Equal(issued.Leaf.RawSubject, subject) {
		t.Errorf("the subject is %x, expected %x", issued.Leaf.RawSubject, subject)
	}
	_, names := namesByOpenSSL(t, issued.Leaf)
	harness.ExpectEqual(t, "the list of names", names,
		"DNS:B.example.com, DNS:a.example.com, email:Alice@example.com, IP Address:192.0.2.1, IP Address:2001:DB8:0:0:0:0:0:1, URI:spiffe://example.com/web")
	altNames, _ := extensionOf(issued.Leaf, oidSubjectAltName)
	harness.ExpectEqual(t, "the names' criticality", altNames.Critical, false)
}

func TestCertificatesFollowRFC5280(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", "{duration: 700800h, renewBefore: 692040h}") // 80 years, from within the last one
	csr := harness.CSR(t, "a.example.com")
	serials := map[string]bool{}

	for i, duration := range []time.Duration{time.Minute, time.Hour, 50 * 8760 * time.Hour} {
		request := env.Request(fmt.Sprint("web", i), "ca", csr, fmt.Sprint("duration: ", duration))
		issued := env.WaitIssued(request.GetName())
		leaf := issued.Leaf

		issued.Verify(t)
		harness.Lint(t, leaf, issued.Roots[0]) // covers the serial's size and sign, and how dates after 2049 are written
		backdate := min(25*time.Second, duration/10)
		harness.ExpectEqual(t, "the lifetime", leaf.NotAfter.Sub(leaf.NotBefore), duration+backdate)
		harness.ExpectEqual(t, "the authority key identifier", leaf.AuthorityKeyId, issued.Roots[0].SubjectKeyId)
		harness.ExpectEqual(t, "the length of the key identifier", len(leaf.SubjectKeyId), 20)
		altNames, _ := extensionOf(leaf, oidSubjectAltName)
		harness.ExpectEqual(t, "the names' criticality under an empty subject", altNames.Critical, true)
		if leaf.NotBefore.Add(backdate).Before(request.GetCreationTimestamp().Time) {
			t.Errorf("notBefore, %s, is backdated by over %s", leaf.NotBefore, backdate)
		}
		if leaf.SerialNumber.BitLen() < 64 || serials[leaf.SerialNumber.String()] {
			t.Errorf("the serial %x is short or repeated", leaf.SerialNumber)
		}
		serials[leaf.SerialNumber.String()] = true
	}
}

func TestUsagesFollowTheRequest(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	const signing = x509.KeyUsageDigitalSignature
	for index, row := range []struct {
		spec     string
		key      x509.KeyUsage
		extended []x509.ExtKeyUsage
	}{
		{"privateKey: {algorithm: RSA}", signing | x509.KeyUsageKeyEncipherment, nil},
		{"privateKey: {algorithm: ECDSA}", signing, nil},
		{"privateKey: {algorithm: Ed25519}", signing, nil},
		{"usages: [content commitment, key agreement]", x509.KeyUsageContentCommitment | x509.KeyUsageKeyAgreement, nil},
		{"usages: [signing, client auth, server auth]", signing, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}},
		{
			"usages: [signing, any, code signing, s/mime, ipsec end system, ipsec tunnel, ipsec user, timestamping, ocsp signing, microsoft sgc, netscape sgc]",
			signing, []x509.ExtKeyUsage{
				x509.ExtKeyUsageAny, x509.ExtKeyUsageCodeSigning, x509.ExtKeyUsageEmailProtection, x509.ExtKeyUsageIPSECEndSystem,
				x509.ExtKeyUsageIPSECTunnel, x509.ExtKeyUsageIPSECUser, x509.ExtKeyUsageTimeStamping, x509.ExtKeyUsageOCSPSigning,
				x509.ExtKeyUsageMicrosoftServerGatedCrypto, x509.ExtKeyUsageNetscapeServerGatedCrypto,
			},
		},
		{"{isCA: true, usages: [signing, crl sign]}", signing | x509.KeyUsageCertSign | x509.KeyUsageCRLSign, nil},
	} {
		name := fmt.Sprint("web", index)
		env.Certificate(name, "ca", "commonName: web", row.spec)
		leaf := env.WaitCertificate(name).Leaf
		harness.ExpectEqual(t, "the key usage for "+row.spec, leaf.KeyUsage, row.key)
		harness.ExpectEqual(t, "the extended key usage for "+row.spec, leaf.ExtKeyUsage, row.extended)
	}
}

func TestCertSignWithoutIsCAIsDroppedWithAWarning(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")

	leaf := env.Issue("web", "ca", harness.CSR(t, "a.example.com"), "usages: [digital signature, cert sign]").Leaf

	harness.ExpectEqual(t, "the key usage", leaf.KeyUsage, x509.KeyUsageDigitalSignature)
	harness.ExpectEqual(t, "the CA flag", leaf.IsCA, false)
	env.WaitEvent("certificaterequest/web", "UsageDropped", "cert sign")
}

func TestLeafIsCutToItsCAsExpiryWithAWarning(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", "duration: 240h")

	issued := env.Issue("web", "ca", harness.CSR(t, "a.example.com"), "duration: 2160h")

	harness.ExpectEqual(t, "notAfter", issued.Leaf.NotAfter, issued.Roots[0].NotAfter)
	harness.ExpectEqual(t, "the Event's type", env.WaitEvent("certificaterequest/web", "LifetimeCut").Type, "Warning")
	env.WaitCondition("certificaterequest/web", "Ready", "True", "Issued", "life was cut")
}

func TestRequestedCAKeepsItsConstraintsAndPathLength(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("team", "ca", `{isCA: true, commonName: Team CA, nameConstraints: {critical: true,
		permitted: {dnsDomains: [team.example.com], ipRanges: [10.0.0.0/8]}, excluded: {emailAddresses: [example.com], uriDomains: [.example.org]}}}`)
	env.Request("last-ca", "ca", harness.CSRByOpenSSL(t, "-newkey", "ed25519", "-addext", "basicConstraints=critical,CA:TRUE,pathlen:0"), "isCA: true")

	team := env.WaitCertificate("team")
	team.Verify(t)
	harness.Lint(t, team.Leaf)
	constraints, _ := extensionOf(team.Leaf, oidNameConstraints)
	harness.ExpectEqual(t, "the constraints' criticality", constraints.Critical, true)
	harness.ExpectEqual(t, "the list of constraints",
		[]any{team.Leaf.PermittedDNSDomains, team.Leaf.PermittedIPRanges, team.Leaf.ExcludedEmailAddresses, team.Leaf.ExcludedURIDomains},
		"[[team.example.com] [10.0.0.0/8] [example.com] [.example.org]]")

	last := env.WaitIssued("last-ca").Leaf
	harness.ExpectEqual(t, "whether it is a CA of path length 0", last.IsCA && last.MaxPathLenZero, true)
}

func TestRequestedCAWithAConstraintThatGoCannotReadFails(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("team", "ca", `{isCA: true, commonName: Team CA, nameConstraints: {permitted: {dnsDomains: [example.com.]}}}`)
	env.WaitFailed("team-1", "name constraint", `"example.com."`)
}

func TestOnlyTheSpecGrantsPowersAndUnknownExtensionsAreDropped(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.DisableValidation() // the webhook refuses a CSR that disagrees with the spec
	csr := harness.CSRByOpenSSL(t, "-newkey", "ed25519",
		"-addext", "basicConstraints=critical,CA:TRUE",
		"-addext", "keyUsage=keyCertSign",
		"-addext", "extendedKeyUsage=OCSPSigning,clientAuth,1.3.6.1.4.1.32473.2",
		"-addext", "crlDistributionPoints=URI:http://crl.example.com/",
		"-addext", "1.3.6.1.4.1.32473.1=critical,ASN1:UTF8String:admin")

	// With no extended usage at all, the certificate would serve more purposes than the CSR asks for.
	env.Request("unlimited", "ca", csr)
	env.WaitFailed("unlimited", "extended usages", "spec.usages")
	issued := env.Issue("web", "ca", csr, "usages: [digital signature, client auth]")

	issued.Verify(t)
	var extensions []string
	for _, extension := range issued.Leaf.Extensions {
		extensions = append(extensions, extension.Id.String())
	}
	slices.Sort(extensions)
	// Key identifier, key usage, names, basic constraints, authority key identifier and extended key usage.
	harness.ExpectEqual(t, "the list of extensions", extensions, "[2.5.29.14 2.5.29.15 2.5.29.17 2.5.29.19 2.5.29.35 2.5.29.37]")
	harness.ExpectEqual(t, "the extended usages", issued.Leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth})
	harness.ExpectEqual(t, "the count of other extended usages", len(issued.Leaf.UnknownExtKeyUsage), 0)
	harness.ExpectEqual(t, "the CA flag", issued.Leaf.IsCA, false)
	harness.ExpectEqual(t, "the key usage", issued.Leaf.KeyUsage, x509.KeyUsageDigitalSignature)
}
