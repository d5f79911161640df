package harness

import (
	"bytes"
	"crypto/x509"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func init() { localkms.OpenSSL = RepoPath(".tools", "bin", "openssl") }

// hasMLDSA says whether a certificate's key is ML-DSA, under which Go verifies nothing before 1.27.
func hasMLDSA(cert *x509.Certificate) bool {
	// An algorithm with no parameters under 2.16.840.1.101.3.4.3, after the four bytes that open a long key.
	algorithm := []byte{0x30, 0x0b, 0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x03}
	return bytes.HasPrefix(cert.RawSubjectPublicKeyInfo[4:], algorithm)
}
