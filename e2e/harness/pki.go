package harness

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os/exec"
	"slices"
	"testing"
	"time"

	zx509 "github.com/zmap/zcrypto/x509"
	zlint "github.com/zmap/zlint/v3"
	"github.com/zmap/zlint/v3/lint"
)

// NewKey makes a P-256 key.
func NewKey(t T) *ecdsa.PrivateKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	return key
}

// KeyPEM encodes a P-256 or other ECDSA key.
func KeyPEM(t T, key *ecdsa.PrivateKey) []byte {
	t.Helper()
	der, err := x509.MarshalECPrivateKey(key)
	Must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})
}

// CSR makes a PEM request for DNS names, with a new key and an empty subject.
func CSR(t T, dnsNames ...string) []byte {
	t.Helper()
	return CSRFrom(t, &x509.CertificateRequest{DNSNames: dnsNames}, NewKey(t))
}

// CSRFrom makes a PEM request from a template.
func CSRFrom(t T, template *x509.CertificateRequest, key crypto.Signer) []byte {
	t.Helper()
	der, err := x509.CreateCertificateRequest(rand.Reader, template, key)
	Must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der})
}

// ParseCerts parses every PEM block as a certificate.
func ParseCerts(t T, text []byte) (certs []*x509.Certificate) {
	t.Helper()
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		cert, err := x509.ParseCertificate(block.Bytes)
		Must(t, err)
		certs = append(certs, cert)
	}
	return certs
}

// CertsPEM encodes certificates.
func CertsPEM(certs ...*x509.Certificate) (text []byte) {
	for _, cert := range certs {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw})...)
	}
	return text
}

// Pool makes a pool of certificates.
func Pool(certs ...*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(cert)
	}
	return pool
}

// SelfSigned signs template with a new P-256 key, valid for a year.
func SelfSigned(t T, template x509.Certificate) (certPEM, keyPEM []byte) {
	t.Helper()
	key := NewKey(t)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	der, err := x509.CreateCertificate(rand.Reader, &template, &template, key.Public(), key)
	Must(t, err)
	return CertsPEM(&x509.Certificate{Raw: der}), KeyPEM(t, key)
}

// It is not marked as a CA, since rustls refuses such a certificate from a server.
func loopbackCertificate(t T, moreIPs ...net.IP) (certPEM, keyPEM []byte) {
	t.Helper()
	template := x509.Certificate{IPAddresses: append([]net.IP{net.IPv4(127, 0, 0, 1)}, moreIPs...), DNSNames: []string{"localhost"}}
	template.Subject.CommonName = "loopback"
	return SelfSigned(t, template)
}

// OpenSSL runs the openssl command in dir.
func OpenSSL(t T, dir string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.Command(Tool(t, "openssl"), args...)
	cmd.Dir = dir
	return Output(cmd)
}

// OpenSSLVerify has OpenSSL verify a chain (the leaf, then intermediates) against roots, whose own signatures it checks too.
func OpenSSLVerify(t T, chain, roots []*x509.Certificate, flags ...string) error {
	t.Helper()
	dir := TempDir(t)
	WriteFile(t, dir, "chain.pem", CertsPEM(chain...))
	WriteFile(t, dir, "roots.pem", CertsPEM(roots...))
	args := append([]string{"verify", "-check_ss_sig", "-trusted", "roots.pem", "-untrusted", "chain.pem"}, flags...)
	_, err := OpenSSL(t, dir, append(args, "chain.pem")...)
	return err
}

// GoVerify has Go's crypto/x509 verify a chain (the leaf, then intermediates) against roots, for any usage.
func GoVerify(chain, roots []*x509.Certificate) error {
	_, err := chain[0].Verify(x509.VerifyOptions{
		Roots: Pool(roots...), Intermediates: Pool(chain[1:]...), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	})
	return err
}

// Verify fails the test unless both Go and OpenSSL, in its strict mode, accept the chain. Under ML-DSA, only OpenSSL can say.
func Verify(t T, chain, roots []*x509.Certificate) {
	t.Helper()
	if len(chain) == 0 {
		t.Fatalf("there is no certificate to verify")
	}
	if err := GoVerify(chain, roots); err != nil && !slices.ContainsFunc(slices.Concat(chain[1:], roots), hasMLDSA) {
		t.Errorf("Go refuses the chain: %v\n%s", err, CertsPEM(chain...))
	}
	if err := OpenSSLVerify(t, chain, roots, "-x509_strict"); err != nil {
		t.Errorf("OpenSSL refuses the chain: %v\n%s", err, CertsPEM(chain...))
	}
}

// Lint fails the test on any error from zlint's lints for RFC 5280 and the RFCs on its key types.
func Lint(t T, certs ...*x509.Certificate) {
	t.Helper()
	registry, err := lint.GlobalRegistry().Filter(lint.FilterOptions{
		IncludeSources: lint.SourceList{lint.RFC5280, lint.RFC3279, lint.RFC5480, lint.RFC5891, lint.RFC8813},
	})
	Must(t, err)
	for _, cert := range certs {
		parsed, err := zx509.ParseCertificate(cert.Raw)
		Must(t, err)
		// zlint knows a root by its signature, and cannot check one of ML-DSA.
		parsed.SelfSigned = parsed.SelfSigned || hasMLDSA(cert) && slices.Equal(cert.RawSubject, cert.RawIssuer)
		for name, result := range zlint.LintCertificateEx(parsed, registry).Results {
			if result.Status >= lint.Error {
				t.Errorf("zlint: %s %s\n%s", name, result.Details, CertsPEM(cert))
			}
		}
	}
}

func ExpectKey(t *testing.T, cert *x509.Certificate, key crypto.Signer) {
	t.Helper()
	if !key.Public().(interface{ Equal(crypto.PublicKey) bool }).Equal(cert.PublicKey) {
		t.Errorf("the certificate is for another key:\n%s", CertsPEM(cert))
	}
}
