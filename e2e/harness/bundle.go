package harness

import (
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// KeyFingerprint names the key of a certificate as distrustedKeys does.
func KeyFingerprint(cert *x509.Certificate) string {
	return fmt.Sprintf("%x", sha256.Sum256(cert.RawSubjectPublicKeyInfo))
}

// HaveKeys checks that there is one root for each of the keys, and no other.
func HaveKeys(roots []*x509.Certificate, keys ...*localkms.Key) error {
	var got, want []string
	for _, root := range roots {
		got = append(got, KeyFingerprint(root))
	}
	for _, key := range keys {
		want = append(want, key.PublicKeySHA256())
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		return fmt.Errorf("got roots of the keys %.8s, want %.8s", got, want)
	}
	return nil
}

// WaitForRoots waits until an issuer's status has one root for each of the keys, and no other.
func (e *Env) WaitForRoots(ref string, keys ...*localkms.Key) []*x509.Certificate {
	e.T.Helper()
	return e.WaitFor(ref, "to trust the right roots", func(issuer Object) error {
		return HaveKeys(issuer.Certs("status.trustBundle"), keys...)
	}).Certs("status.trustBundle")
}

// WaitForBundle is WaitForRoots for a ConfigMap.
func (e *Env) WaitForBundle(configMap string, keys ...*localkms.Key) (roots []*x509.Certificate) {
	e.T.Helper()
	e.WaitFor("configmap/"+configMap, "to hold the right roots", func(bundle Object) error {
		roots = ParseCerts(e.T, []byte(bundle.Str("data.ca.crt")))
		return HaveKeys(roots, keys...)
	})
	return roots
}

// Distrusting is the part of a spec that distrusts a key.
func Distrusting(key *localkms.Key) string {
	return fmt.Sprintf("trustBundle: {distrustedKeys: [%q]}", key.PublicKeySHA256())
}

const WithConfigMap = "trustBundle: {configMapName: roots}"
