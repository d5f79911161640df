package harness

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"
)

// ClusterParent is the part of a spec that puts an issuer under "kmsclusterissuer/$NS".
const ClusterParent = "parentRef: {kind: KMSClusterIssuer, name: $NS}"

// AnyName is the part of a spec that lets a KMSClusterIssuer sign any name, for a test that is not about names.
const AnyName = "policy: {allowAnyName: true}"

// ChildOf is the part of a spec that puts an issuer under a KMSIssuer.
func ChildOf(parent string) string { return "parentRef: {name: " + parent + "}" }

// ExpectCommonNames checks a list of certificates by name and in order.
func ExpectCommonNames(t T, certs []*x509.Certificate, want ...string) {
	t.Helper()
	var names []string
	for _, cert := range certs {
		names = append(names, cert.Subject.CommonName)
	}
	if !slices.Equal(names, want) {
		t.Errorf("got certificates of %q, want %q", names, want)
	}
}

// OutsideCA is a corporate CA, made with Go's crypto/x509.
type OutsideCA struct {
	t    T
	Cert *x509.Certificate
	Key  *ecdsa.PrivateKey
}

// NewOutsideRoot makes a self-signed CA. The edits are as for Certify.
func NewOutsideRoot(t T, name string, edits ...func(*x509.Certificate)) OutsideCA {
	t.Helper()
	return OutsideCA{t: t}.Subordinate(name, edits...)
}

// Subordinate makes a CA with a new key under this one.
func (ca OutsideCA) Subordinate(name string, edits ...func(*x509.Certificate)) OutsideCA {
	ca.t.Helper()
	key := NewKey(ca.t)
	if ca.Key == nil {
		ca.Key = key
	}
	return OutsideCA{ca.t, ca.Certify(name, key.Public(), edits...), key}
}

// Certify issues a CA certificate for a year, unless the edits make it something else.
func (ca OutsideCA) Certify(name string, key crypto.PublicKey, edits ...func(*x509.Certificate)) *x509.Certificate {
	ca.t.Helper()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		BasicConstraintsValid: true, IsCA: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	for _, edit := range edits {
		edit(template)
	}
	if ca.Cert == nil {
		ca.Cert = template
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Cert, key, ca.Key)
	Must(ca.t, err)
	cert, err := x509.ParseCertificate(der)
	Must(ca.t, err)
	return cert
}

// EndingIn is an edit for Certify.
func EndingIn(lifetime time.Duration) func(*x509.Certificate) {
	return func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(lifetime) }
}

// ExternalChain is the part of a spec that hands an issuer its chain.
func ExternalChain(certs ...*x509.Certificate) string {
	return fmt.Sprintf("externalCA: {chain: %q}", CertsPEM(certs...))
}

func UnderClusterIssuer(name string) string {
	return "parentRef: {kind: KMSClusterIssuer, name: " + name + "}"
}
