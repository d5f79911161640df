package harness

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"

	zx509 "github.com/zmap/zcrypto/x509"
	zlint "github.com/zmap/zlint/v3"
	"github.com/zmap/zlint/v3/lint"
)

// Revocation applies a KMSRevocation that is named after its serial, and returns its ref. The specs add to its spec.
func (e *Env) Revocation(issuer string, cert *x509.Certificate, specs ...string) string {
	e.T.Helper()
	serial := cert.SerialNumber.Text(16)
	return e.Apply(e.Manifest("KMSRevocation/"+serial, append([]string{issuerRef(issuer), fmt.Sprintf("serialNumber: %q", serial)}, specs...)...)).Ref()
}

// Revoke is Revocation, and waits until the CRL lists the certificate.
func (e *Env) Revoke(issuer string, cert *x509.Certificate, specs ...string) Object {
	e.T.Helper()
	return e.WaitCondition(e.Revocation(issuer, cert, specs...), "Ready", "True", "Revoked")
}

// CRLs are revocation lists, as Go reads them.
type CRLs []*x509.RevocationList

// PEM is what a proxy's CRL file holds.
func (crls CRLs) PEM() (text []byte) {
	for _, crl := range crls {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "X509 CRL", Bytes: crl.Raw})...)
	}
	return text
}

// Listing counts the CRLs that have a certificate's serial.
func (crls CRLs) Listing(cert *x509.Certificate) (count int) {
	for _, crl := range crls {
		if slices.ContainsFunc(crl.RevokedCertificateEntries, func(entry x509.RevocationListEntry) bool { return entry.SerialNumber.Cmp(cert.SerialNumber) == 0 }) {
			count++
		}
	}
	return count
}

// WaitForCRLs waits until a ConfigMap's ca.crl holds that many CRLs, and each of the certificates is on one.
func (e *Env) WaitForCRLs(configMap string, count int, revoked ...*x509.Certificate) (crls CRLs) {
	e.T.Helper()
	e.WaitFor("configmap/"+configMap, fmt.Sprint("to hold ", count, " CRLs with the revoked certificates"), func(object Object) error {
		crls = nil
		for block, rest := pem.Decode([]byte(object.Str("data.ca.crl"))); block != nil; block, rest = pem.Decode(rest) {
			crl, err := x509.ParseRevocationList(block.Bytes)
			Must(e.T, err)
			crls = append(crls, crl)
		}
		if len(crls) != count || slices.ContainsFunc(revoked, func(cert *x509.Certificate) bool { return crls.Listing(cert) == 0 }) {
			return fmt.Errorf("it holds %d", len(crls))
		}
		return nil
	})
	return crls
}

// FetchCRL reads the CRL at a URL.
func FetchCRL(url string) (*x509.RevocationList, error) {
	body, err := HTTPGet(url)
	if err != nil {
		return nil, err
	}
	return x509.ParseRevocationList([]byte(body))
}

// OpenSSLCheckCRLs has OpenSSL verify a chain, with a CRL for each certificate in it.
func OpenSSLCheckCRLs(t T, issued Issued, crls CRLs) error {
	t.Helper()
	file := WriteFile(t, TempDir(t), "ca.crl", crls.PEM())
	return OpenSSLVerify(t, issued.Chain, issued.Roots, "-x509_strict", "-crl_check_all", "-CRLfile", file)
}

// LintCRL fails the test on any warning from zlint's lints for RFC 5280.
func LintCRL(t T, crl *x509.RevocationList) {
	t.Helper()
	registry, err := lint.GlobalRegistry().Filter(lint.FilterOptions{IncludeSources: lint.SourceList{lint.RFC5280}})
	Must(t, err)
	parsed, err := zx509.ParseRevocationList(crl.Raw)
	Must(t, err)
	results := zlint.LintRevocationListEx(parsed, registry).Results
	if len(results) == 0 {
		t.Errorf("zlint has no lints for CRLs")
	}
	for name, result := range results {
		if result.Status >= lint.Warn {
			t.Errorf("zlint: %s %s\n%s", name, result.Details, CRLs{crl}.PEM())
		}
	}
}

// WithCRL publishes to the ConfigMap of that name. Nothing fetches the URL.
func WithCRL(configMap string) string {
	return "crl: {url: 'http://crl.test/pki/', configMapName: " + configMap + "}"
}
