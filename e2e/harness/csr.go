package harness

import (
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"
)

// NamedAs reads names written as OpenSSL does, such as "DNS:a.test IP:10.0.0.1", and "CN:" or "O:" for the subject.
func NamedAs(t T, names string) *x509.CertificateRequest {
	t.Helper()
	request := &x509.CertificateRequest{}
	for name := range strings.FieldsSeq(names) {
		switch kind, value, _ := strings.Cut(name, ":"); kind {
		case "CN":
			request.Subject.CommonName = value
		case "O":
			request.Subject.Organization = append(request.Subject.Organization, value)
		case "DNS":
			request.DNSNames = append(request.DNSNames, value)
		case "IP":
			request.IPAddresses = append(request.IPAddresses, net.ParseIP(value))
		case "email":
			request.EmailAddresses = append(request.EmailAddresses, value)
		case "URI":
			uri, err := url.Parse(value)
			Must(t, err)
			request.URIs = append(request.URIs, uri)
		default:
			t.Fatalf("unknown kind of name in %q", name)
		}
	}
	return request
}

// CSRNaming makes a PEM request for names, written as for NamedAs.
func CSRNaming(t T, names string) []byte {
	t.Helper()
	return CSRFrom(t, NamedAs(t, names), NewKey(t))
}

func ManyNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("host-%05d.example.com", i)
	}
	return names
}

// CSRByOpenSSL makes a request for CN=web and a.example.com. The arguments choose the key, and may add more.
func CSRByOpenSSL(t *testing.T, args ...string) []byte {
	t.Helper()
	text, err := OpenSSL(t, t.TempDir(), append([]string{
		"req", "-new", "-noenc", "-keyout", "key.pem", "-subj", "/CN=web", "-addext", "subjectAltName=DNS:a.example.com",
	}, args...)...)
	Must(t, err)
	return []byte(text)
}
