package certificates

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// The numbers of a GeneralName's kinds.
const (
	otherNameTag, emailTag, dnsTag, directoryTag, uriTag, ipTag, registeredIDTag = 0, 1, 2, 4, 6, 7, 8
)

const (
	commonNameOID = "\x55\x04\x03"
	upnOID        = "\x2b\x06\x01\x04\x01\x82\x37\x14\x02\x03"
	uuidOID       = "\x69\x82\xd5\xaa\xd5\xaa\xd5\xaa\xd5\xaa\xd5\xaa\xd5\xaa\xd5\xaa\xd5\xaa\xd5\x2a"
)

// encoded writes one ASN.1 value with no check of its contents, as a careless tool would.
func encoded(class, tag int, isCompound bool, contents ...string) string {
	der, err := asn1.Marshal(asn1.RawValue{Class: class, Tag: tag, IsCompound: isCompound, Bytes: []byte(strings.Join(contents, ""))})
	if err != nil {
		panic(err)
	}
	return string(der)
}

func primitive(tag int, contents string) string {
	return encoded(asn1.ClassUniversal, tag, false, contents)
}

func sequence(members ...string) string {
	return encoded(asn1.ClassUniversal, asn1.TagSequence, true, members...)
}

func constructed(tag int, members ...string) string {
	return encoded(asn1.ClassContextSpecific, tag, true, members...)
}

func generalName(tag int, value string) string {
	return encoded(asn1.ClassContextSpecific, tag, tag == otherNameTag || tag == directoryTag, value)
}

func otherName(oid, value string) string {
	return generalName(otherNameTag, primitive(asn1.TagOID, oid)+constructed(0, value))
}

func rdn(oid string, tag int, value string) string {
	return encoded(asn1.ClassUniversal, asn1.TagSet, true, sequence(primitive(asn1.TagOID, oid), primitive(tag, value)))
}

// permitting is a name constraints extension with those bases.
func permitting(isCritical bool, bases ...string) pkix.Extension {
	var subtrees []string
	for _, base := range bases {
		subtrees = append(subtrees, sequence(base))
	}
	return pkix.Extension{Id: oidNameConstraints, Critical: isCritical, Value: []byte(sequence(constructed(0, subtrees...)))}
}

func rawCSR(t harness.T, rdns, altNames []string, more ...pkix.Extension) []byte {
	t.Helper()
	if len(altNames) > 0 {
		more = append(more, pkix.Extension{Id: oidSubjectAltName, Value: []byte(sequence(altNames...))})
	}
	return harness.CSRFrom(t, &x509.CertificateRequest{RawSubject: []byte(sequence(rdns...)), ExtraExtensions: more}, harness.NewKey(t))
}

func TestCertificateWithAnUnusableNameFailsWithTheCause(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")
	rows := []struct{ spec, message string }{
		{"dnsNames: [a..example.test]", `"DNS:a..example.test" has an empty label`},
		{"dnsNames: ['a.*.example.test']", "wildcard"},
		{"dnsNames: ['https://example.test']", "no host name has"},
		{"dnsNames: [" + strings.Repeat("a", 64) + ".test]", "63 characters"},
		{"uris: [example.test/web]", "not an absolute URI"},
		{"otherNames: [{oid: 1.3.6.1.4.1.311.20.2.3, utf8Value: a@example.test}]", "add a common name"},
	}
	for i, row := range rows {
		env.Certificate(fmt.Sprint("web", i), "ca", row.spec)
	}
	for i, row := range rows {
		env.WaitFailed(fmt.Sprintf("web%d-1", i), row.message)
	}
	env.ExpectNoMoreSignatures(key, 1)
}

func TestCSRThatVerifiersCouldNotUseFailsWithTheCause(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")
	env.DisableValidation() // the webhook would refuse most of these first
	openssl := harness.OpenSSLIn(t, t.TempDir())
	openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key.pem")
	withPoint := func(form string) []byte {
		openssl("ec -in key.pem -out converted.pem -conv_form " + form)
		return []byte(openssl("req -new -key converted.pem -subj /CN=web"))
	}
	web := []string{rdn(commonNameOID, asn1.TagUTF8String, "web")}
	naming := func(tag int, value string) []byte { return rawCSR(t, web, []string{generalName(tag, value)}) }

	for i, row := range []struct {
		csr           []byte
		message, spec string
	}{
		{csr: withPoint("compressed"), message: "compressed point"},
		{csr: withPoint("hybrid"), message: "encoding that Go cannot read"},
		{csr: harness.CSRByOpenSSL(t, "-newkey", "rsa:2048", "-pkeyopt", "rsa_keygen_pubexp:4294967297"), message: "exponent"},
		{csr: harness.CSRByOpenSSL(t, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-384", "-sha1"), message: "SHA-1 is refused"},
		{csr: harness.CSRByOpenSSL(t, "-newkey", "rsa:2048", "-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:max"), message: "salt of 222 bytes"},
		{csr: rawCSR(t, []string{rdn(commonNameOID, asn1.TagPrintableString, "ci_runner")}, nil), message: `"CN=ci_runner" has a character that a PrintableString`},
		{csr: rawCSR(t, []string{rdn(uuidOID, asn1.TagUTF8String, "web")}, nil), message: "OID that Go cannot read"},
		{csr: naming(dnsTag, "bücher.test"), message: "Punycode"},
		{csr: naming(emailTag, "alice"), message: "name@example.com"},
		{csr: naming(uriTag, "spiffe://example.test./web"), message: "empty label"},
		{csr: naming(ipTag, "\x0a\x00\x00\x00\xff\x00\x00\x00"), message: "neither 4 nor 16 bytes"},
		{csr: harness.CSR(t, harness.ManyNames(2001)...), message: "the limit is 2,000"},
		{csr: rawCSR(t, web, nil, permitting(true, generalName(directoryTag, sequence(web...)))), message: "critical and include a directory name", spec: "isCA: true"},
	} {
		name := fmt.Sprint("bad", i)
		env.Request(name, "ca", row.csr, row.spec)
		env.WaitFailed(name, row.message)
	}
	env.ExpectNoMoreSignatures(key, 1)
}

func TestUnusualNamesThatWorkAreSigned(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("common", "ca", "dnsNames: [_ldap._tcp.example.test, my_host.example.test, '*.example.test', localhost]")
	uuid := rawCSR(t, nil, []string{generalName(dnsTag, "a.test"), otherName(uuidOID, primitive(asn1.TagUTF8String, "device"))})

	issued := env.Issue("uuid", "ca", uuid)
	issued.Verify(t)
	_, names := namesByOpenSSL(t, issued.Leaf)
	harness.ExpectContains(t, names, "DNS:a.test", "2.25.", "device")

	common := env.WaitCertificate("common")
	common.Verify(t)
	harness.Must(t, common.Leaf.VerifyHostname("my_host.example.test"))
	harness.ExpectEqual(t, "the request's message", env.Get("certificaterequest/common-1").Condition("Ready").Message, "the certificate was signed in KMS")
}

func TestDoubtfulCertificatesAreSignedWithAWarning(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("dot", "ca", "dnsNames: [a.example.test.]")
	env.Certificate("nameless", "ca", "{isCA: true, dnsNames: [a.example.test]}")
	env.Request("extensions", "ca", harness.CSRByOpenSSL(t, "-newkey", "ed25519",
		"-addext", "certificatePolicies=1.3.6.1.4.1.32473.3", "-addext", "1.3.6.1.4.1.32473.1=ASN1:UTF8String:admin"))
	// The webhook passes this one, since it compares only the usages that it knows.
	env.Request("private", "ca", harness.CSRByOpenSSL(t, "-newkey", "ed25519",
		"-addext", "keyUsage=digitalSignature", "-addext", "extendedKeyUsage=1.3.6.1.4.1.32473.2,clientAuth"), "usages: [digital signature, client auth]")

	for request, row := range map[string]struct {
		reason string
		parts  []string
	}{
		"dot-1":      {"FinalDot", []string{`"a.example.test."`}},
		"nameless-1": {"EmptySubject", []string{"common name"}},
		"extensions": {"ExtensionDropped", []string{"2.5.29.32", "1.3.6.1.4.1.32473.1"}},
		"private":    {"UsageDropped", []string{"1.3.6.1.4.1.32473.2"}},
	} {
		ref := "certificaterequest/" + request
		env.WaitCondition(ref, "Ready", "True", "Issued", row.parts...)
		harness.ExpectEqual(t, "the Event's type", env.WaitEvent(ref, row.reason, row.parts...).Type, "Warning")
	}
	harness.ExpectEqual(t, "the list of names", env.WaitCertificate("dot").Leaf.DNSNames, "[a.example.test.]")
}

func TestTimestampingCertificateSatisfiesOpenSSL(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Certificate("stamps", "ca", "{commonName: stamps, usages: [digital signature, timestamping]}")
	env.Certificate("web", "ca", "{commonName: web, usages: [digital signature, server auth]}")

	stamps := env.WaitCertificate("stamps")
	stamps.Verify(t)
	harness.Must(t, harness.OpenSSLVerify(t, stamps.Chain, stamps.Roots, "-purpose", "timestampsign"))
	purposes, _ := extensionOf(env.WaitCertificate("web").Leaf, asn1.ObjectIdentifier{2, 5, 29, 37})
	harness.ExpectEqual(t, "the criticality of other usages", purposes.Critical, false)
}
