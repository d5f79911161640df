package clusters

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// listOf has an outside CA sign a CRL that lasts a year.
func listOf(t *testing.T, ca harness.OutsideCA, number int64, revoked ...*x509.Certificate) *x509.RevocationList {
	t.Helper()
	template := x509.RevocationList{Number: big.NewInt(number), ThisUpdate: time.Now().Add(-time.Hour), NextUpdate: time.Now().AddDate(1, 0, 0)}
	for _, cert := range revoked {
		template.RevokedCertificateEntries = append(template.RevokedCertificateEntries, entry(cert.SerialNumber))
	}
	return signList(t, ca, template)
}

func entry(serial *big.Int) x509.RevocationListEntry {
	return x509.RevocationListEntry{SerialNumber: serial, RevocationTime: time.Now().Add(-time.Hour)}
}

func signList(t *testing.T, ca harness.OutsideCA, template x509.RevocationList) *x509.RevocationList {
	t.Helper()
	der, err := x509.CreateRevocationList(rand.Reader, &template, ca.Cert, ca.Key)
	harness.Must(t, err)
	list, err := x509.ParseRevocationList(der)
	harness.Must(t, err)
	return list
}

// pasting is the patch that puts this text in externalCA.crls.
func pasting(text []byte) string { return fmt.Sprintf("spec: {externalCA: {crls: %q}}", text) }

func external(chain []*x509.Certificate, lists ...*x509.RevocationList) string {
	return fmt.Sprintf("externalCA: {chain: %q, crls: %q}", harness.CertsPEM(chain...), harness.CRLs(lists).PEM())
}

// inBucket is the part of a spec that publishes to a bucket, and to a ConfigMap.
func inBucket(url, configMap string) string {
	return fmt.Sprintf("crl: {s3URL: %q, configMapName: %s}", url, configMap)
}

func parseLists(t harness.T, text []byte) (lists harness.CRLs) {
	t.Helper()
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		list, err := x509.ParseRevocationList(block.Bytes)
		harness.Must(t, err)
		lists = append(lists, list)
	}
	return lists
}

// waitForList waits until a ConfigMap's ca.crl has this very list, and returns all that it has.
func waitForList(env *harness.Env, configMap string, wanted *x509.RevocationList) (lists harness.CRLs) {
	env.T.Helper()
	env.WaitFor("configmap/"+configMap, fmt.Sprint("to hold list ", wanted.Number, " of ", wanted.Issuer), func(object harness.Object) error {
		lists = parseLists(env.T, []byte(object.Str("data.ca.crl")))
		if !slices.ContainsFunc(lists, func(list *x509.RevocationList) bool { return slices.Equal(list.Raw, wanted.Raw) }) {
			return fmt.Errorf("it holds %d others", len(lists))
		}
		return nil
	})
	return lists
}

// crlID waits until the issuer's status names its CRL's address, and gives the id in it.
func crlID(env *harness.Env, ref string) (id string) {
	env.T.Helper()
	env.WaitFor(ref, "to name its CRL", func(issuer harness.Object) error {
		if id = strings.TrimSuffix(path.Base(issuer.Str("status.crl.url")), ".crl"); len(id) != 40 {
			return fmt.Errorf("the id is %q", id)
		}
		return nil
	})
	return id
}

// objects is a bucket of the stand-in or of a real server.
type objects interface {
	URL(prefix string) string
	Get(key string) ([]byte, bool)
}

// waitForStored waits until both forms of a CA's list under the prefix are the same, are signed by the CA, and have the certificates.
func waitForStored(t harness.T, bucket objects, prefix, id string, revoked ...*x509.Certificate) (list *x509.RevocationList) {
	t.Helper()
	harness.Eventually(t, "the bucket to hold the list "+id, func() (err error) {
		der, _ := bucket.Get(prefix + "/crl/" + id + ".crl")
		text, _ := bucket.Get(prefix + "/crl/" + id + ".pem")
		chain, hasChain := bucket.Get(prefix + "/ca/" + id + ".pem")
		if list, err = x509.ParseRevocationList(der); err != nil {
			return err
		}
		lists := harness.CRLs{list}
		if !hasChain || !slices.Equal(text, lists.PEM()) || slices.ContainsFunc(revoked, func(cert *x509.Certificate) bool { return lists.Listing(cert) == 0 }) {
			return fmt.Errorf("it has %d entries, and its chain or PEM may be missing", len(list.RevokedCertificateEntries))
		}
		return list.CheckSignatureFrom(harness.ParseCerts(t, chain)[0])
	})
	return list
}

// workload has cert-manager get a client's certificate.
func workload(env *harness.Env, name, issuer string) harness.Issued {
	env.T.Helper()
	// With the same key, a revoked certificate is not issued again.
	env.Certificate(name, issuer, fmt.Sprintf("{dnsNames: [%s.test], usages: [digital signature, client auth], privateKey: {algorithm: ECDSA, rotationPolicy: Never}}", name))
	return env.WaitCertificate(name)
}

// idOf is the id by which the bucket has an outside CA's files.
func idOf(ca *x509.Certificate) string {
	var name asn1.RawValue
	_, _ = asn1.Unmarshal(ca.RawSubject, &name) // Go has read it before
	keyAndName := sha256.Sum256(append([]byte(harness.KeyFingerprint(ca)), name.Bytes...))
	identifier := sha256.Sum256(ca.SubjectKeyId)
	return fmt.Sprintf("%x%x", keyAndName[:16], identifier[:4])
}

// upload puts a list under the prefix "pki", as the first CA of the chain would.
func upload(bucket *localkms.Bucket, list *x509.RevocationList, chain ...*x509.Certificate) {
	bucket.Put("pki/ca/"+idOf(chain[0])+".pem", harness.CertsPEM(chain...))
	bucket.Put("pki/crl/"+idOf(chain[0])+".crl", list.Raw)
}
