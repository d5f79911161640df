// Package root tests `kms-issuer root`, its folder, and clusters under such a root.
package root

import (
	"crypto/ecdsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestMain(m *testing.M) { harness.Main(m) }

// startKMS gives a parallel test that needs no cluster a KMS of its own.
func startKMS(t *testing.T) *localkms.Server {
	t.Parallel()
	kms, err := localkms.Start(localkms.Options{})
	harness.Must(t, err)
	t.Cleanup(kms.Close)
	return kms
}

func newRoot(t *testing.T, flags ...string) *harness.Root {
	return harness.NewRoot(t, startKMS(t)).Create("Example Root", flags...)
}

// caCSR asks for a CA with no limits.
func caCSR(t harness.T, name string, key *ecdsa.PrivateKey) []byte {
	isCA, err := asn1.Marshal(struct{ IsCA bool }{true})
	harness.Must(t, err)
	return harness.CSRFrom(t, &x509.CertificateRequest{
		Subject:         pkix.Name{CommonName: name},
		ExtraExtensions: []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Critical: true, Value: isCA}},
	}, key)
}

func newCSR(t harness.T) []byte { return caCSR(t, "Intermediate", harness.NewKey(t)) }

// sign gives the chain that `root sign` prints.
func sign(root *harness.Root, file []byte, flags ...string) []*x509.Certificate {
	root.T.Helper()
	return harness.ParseCerts(root.T, root.Run(file, append([]string{"sign", "-", "--yes"}, flags...)...))
}

func revoke(root *harness.Root, cert *x509.Certificate, flags ...string) {
	root.T.Helper()
	root.Run(harness.CertsPEM(cert), append([]string{"revoke", "-", "--yes"}, flags...)...)
}

func signatures(root *harness.Root) int {
	return root.KMS.Count(localkms.Match{Operation: "Sign", Key: root.Key.ARN})
}

// expectRefusal also checks that nothing was printed, signed or changed.
func expectRefusal(root *harness.Root, stdin []byte, line string, messageParts ...string) {
	t := root.T
	t.Helper()
	files, signed := filesOf(root), signatures(root)
	output, err := harness.Output(root.Command(stdin, strings.Fields(line)...))
	if err == nil {
		t.Fatalf("`root %s` succeeded, and %q was expected", line, messageParts)
	}
	_, message, _ := strings.Cut(err.Error(), "\n")
	harness.ExpectContains(t, message, messageParts...)
	harness.ExpectEqual(t, "after `root "+line+"`, the output, the new signatures, and whether the folder is as it was",
		[]any{output, signatures(root) - signed, maps.Equal(files, filesOf(root))}, []any{"", 0, true})
}

// filesOf gives the contents of the folder's files by their paths in it.
func filesOf(root *harness.Root) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(root.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(root.File(path))
		}
		return nil // a folder that does not exist has no files
	})
	return files
}

// copyOf is the same root as a colleague has checked it out.
func copyOf(root *harness.Root) *harness.Root {
	other := *root
	other.Dir = filepath.Join(harness.TempDir(root.T), "root")
	harness.Must(root.T, os.CopyFS(other.Dir, os.DirFS(root.Dir)))
	return &other
}

func put(root *harness.Root, name string, content []byte) {
	harness.Must(root.T, os.MkdirAll(filepath.Dir(root.Path(name)), 0o700))
	harness.WriteFile(root.T, root.Dir, name, content)
}

func tempFile(t harness.T, content []byte) string {
	return harness.WriteFile(t, harness.TempDir(t), "file", content)
}

// expectRevoked checks that root.crl lists exactly these.
func expectRevoked(root *harness.Root, certs ...*x509.Certificate) {
	root.T.Helper()
	crl := root.CRL()
	isMissing := func(cert *x509.Certificate) bool { return harness.CRLs{crl}.Listing(cert) == 0 }
	if len(crl.RevokedCertificateEntries) != len(certs) || slices.ContainsFunc(certs, isMissing) {
		root.T.Errorf("root.crl has %d entries, and not the %d expected ones", len(crl.RevokedCertificateEntries), len(certs))
	}
}

// renewUnder renews a Certificate until it has that intermediate.
func renewUnder(env *harness.Env, name string, intermediate *x509.Certificate) (issued harness.Issued) {
	env.T.Helper()
	harness.Eventually(env.T, "a certificate under the new intermediate", func() error {
		if issued = env.RenewCertificate(name); !issued.Chain[1].Equal(intermediate) {
			return fmt.Errorf("it is under %x", issued.Chain[1].SerialNumber)
		}
		return nil
	})
	return issued
}
