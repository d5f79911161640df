package root

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestOutsideVerifiersAcceptAllThatARootOfEachKeySpecSigns(t *testing.T) {
	kms := startKMS(t)
	earlier := harness.NewRoot(t, kms).Create("Earlier Root")
	for _, spec := range slices.Concat(localkms.SigningSpecs, localkms.MLDSASpecs) {
		t.Run(spec, func(t *testing.T) {
			root := harness.NewRoot(t, kms, localkms.KeyOptions{Spec: spec})
			root.Create("Example Root", "--organization", "Exämple", "--country", "GB", "--crl-url", "http://pki.test/root.crl")
			roots := []*x509.Certificate{root.Cert()}
			chain := sign(root, newCSR(t), "--permit-dns", "cluster.local", "--permit-uri", "cluster.local", "--exclude-ip", "0.0.0.0/0,::/0")
			crossed := sign(root, harness.CertsPEM(harness.NewOutsideRoot(t, "Old Root").Cert))
			crossing := sign(earlier, root.File("root.pem"), "--max-path-len", "1")

			harness.Verify(t, roots, roots)
			harness.Verify(t, chain[:1], roots)
			harness.Verify(t, crossed[:1], roots)
			harness.Verify(t, []*x509.Certificate{chain[0], crossing[0]}, crossing[1:])
			harness.Lint(t, roots[0], chain[0], crossed[0], crossing[0])
			harness.LintCRL(t, root.CRL())
			intermediate := harness.Issued{Chain: chain[:1], Roots: roots}
			harness.Must(t, harness.OpenSSLCheckCRLs(t, intermediate, harness.CRLs{root.CRL()}))

			revoke(root, chain[0], "--reason", "cACompromise")
			harness.LintCRL(t, root.CRL())
			harness.ExpectContains(t, fmt.Sprint(harness.OpenSSLCheckCRLs(t, intermediate, harness.CRLs{root.CRL()})), "certificate revoked")
		})
	}
}

func days(from, to time.Time) int { return int(to.Sub(from).Round(24*time.Hour).Hours() / 24) }

func TestDefaultsAndTheLog(t *testing.T) {
	root := newRoot(t, "--crl-url", "http://pki.test/root.crl", "--yes")
	chain := sign(root, newCSR(t))
	cert, crl, intermediate := root.Cert(), root.CRL(), chain[0]

	harness.ExpectCommonNames(t, chain, "Intermediate", "Example Root")
	harness.ExpectEqual(t, "the days of the root, its CRL and the intermediate",
		[]int{days(cert.NotBefore, cert.NotAfter), days(crl.ThisUpdate, crl.NextUpdate), days(intermediate.NotBefore, intermediate.NotAfter)}, []int{7305, 365, 1826})
	harness.ExpectEqual(t, "the path lengths", []int{cert.MaxPathLen, intermediate.MaxPathLen}, []int{-1, 0})
	harness.ExpectEqual(t, "the CRL URLs", intermediate.CRLDistributionPoints, []string{"http://pki.test/root.crl"})
	harness.ExpectCommonNames(t, harness.ParseCerts(t, root.File("bundle.pem")), "Example Root", "Intermediate")
	harness.ExpectEqual(t, "the stored certificate", root.File(fmt.Sprintf("certificates/%x.pem", intermediate.SerialNumber)), harness.CertsPEM(intermediate))

	var logged, made []string
	for text := range strings.Lines(string(root.File("log.jsonl"))) {
		var line struct{ KMSRequestID string }
		harness.Must(t, json.Unmarshal([]byte(text), &line))
		logged = append(logged, line.KMSRequestID)
	}
	for _, call := range root.KMS.Calls(localkms.Match{Operation: "Sign"}) {
		made = append(made, call.RequestID)
	}
	harness.ExpectEqual(t, "the count of signatures", len(made), 3)
	harness.ExpectEqual(t, "the request ids in the log", logged, made)
}

func TestACSRsLimitsOnlyNarrowTheOperators(t *testing.T) {
	root := newRoot(t)
	csr := harness.CSRByOpenSSL(t, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=Narrow",
		"-addext", "basicConstraints=critical,CA:TRUE,pathlen:2", "-addext", "nameConstraints=critical,permitted;DNS:east.corp.test",
		"-addext", "extendedKeyUsage=codeSigning")
	for flags, want := range map[string]string{
		"": "0 [east.corp.test] []",
		"--max-path-len 5 --permit-dns corp.test":   "2 [east.corp.test] []",
		"--max-path-len 1 --permit-uri east.test":   "1 [east.corp.test] [east.test]",
		"--permit-dns a.east.corp.test,west.b.test": "0 [a.east.corp.test] []",
	} {
		cert := sign(root, csr, strings.Fields(flags)...)[0]
		harness.ExpectEqual(t, "with "+flags+", the limits", fmt.Sprint(cert.MaxPathLen, cert.PermittedDNSDomains, cert.PermittedURIDomains), want)
		harness.ExpectEqual(t, "what else was copied", len(cert.DNSNames)+len(cert.ExtKeyUsage), 0)
	}
	expectRefusal(root, csr, "sign - --yes --permit-dns west.corp.test", "no name of some kind in common")
}

func TestACommandShowsWhatItWillSignAndAsks(t *testing.T) {
	root := newRoot(t)
	csr := newCSR(t)
	line := "sign " + tempFile(t, csr) + " --permit-dns east.test"

	expectRefusal(root, []byte("n\n"), line, "CN=Intermediate", "Path length: 0", "DNS:east.test", "Sign it? [y/N]", "nothing was done")
	expectRefusal(root, nil, line, "add --yes")
	expectRefusal(root, csr, "sign -", "add --yes")
	expectRefusal(root, nil, "crl", "To sign, as a CRL", "add --yes")

	cert := harness.ParseCerts(t, root.Run([]byte("Y\r\n"), strings.Fields(line)...))[0]
	expectRefusal(root, csr, "sign -", "these limits differ from those of this key's last certificate")
	expectRefusal(root, []byte("\n"), fmt.Sprintf("revoke --serial %x", cert.SerialNumber), "To revoke for good", "CN=Intermediate", "nothing was done")
}

func TestRevokingCoversEveryCertificateOfTheKeyForGood(t *testing.T) {
	root := newRoot(t)
	csr := newCSR(t)
	first, renewed, other := sign(root, csr)[0], sign(root, csr)[0], sign(root, caCSR(t, "Other", harness.NewKey(t)))[0]

	printed := root.Run(nil, "revoke", "--serial", strings.ToUpper(first.SerialNumber.Text(16)), "--reason", "KEYCOMPROMISE", "--yes")

	expectRevoked(root, first, renewed)
	harness.ExpectEqual(t, "what was printed", printed, root.File("root.crl"))
	harness.ExpectCommonNames(t, harness.ParseCerts(t, root.File("bundle.pem")), "Example Root", "Other")
	expectRefusal(root, csr, "sign - --yes", "this key was revoked", "new key")

	revoked, signed := root.CRL(), signatures(root)
	revoke(root, renewed)
	harness.ExpectEqual(t, "the signatures for revoking it again", signatures(root)-signed, 0)

	root.Run(nil, "crl", "--yes")
	fresh := root.CRL()
	harness.ExpectEqual(t, "the fresh list's entries", fresh.RevokedCertificateEntries, revoked.RevokedCertificateEntries)
	harness.ExpectEqual(t, "its reason and number, and whether it is later",
		[]any{fresh.RevokedCertificateEntries[0].ReasonCode, fresh.Number, fresh.ThisUpdate.After(revoked.ThisUpdate)}, []any{1, 3, true})

	root.Key.Disable()
	harness.ExpectContains(t, string(root.Run(nil, "show")), "CN=Example Root", root.Key.ARN, "revoked (keyCompromise)",
		other.SerialNumber.Text(16), "Next to expire: the CRL")
}

func TestEachSerialThatIsGivenIsRevoked(t *testing.T) {
	root := newRoot(t)
	first, second := sign(root, newCSR(t))[0], sign(root, newCSR(t))[0]
	sign(root, newCSR(t))
	line := fmt.Sprintf("revoke --yes --serial %x --serial %x", first.SerialNumber, second.SerialNumber)

	expectRefusal(root, nil, line+" --serial 1234", "has the serial 1234")
	root.Run(nil, strings.Fields(line)...)

	expectRevoked(root, first, second)
}

func TestShowNamesWhatEndsNext(t *testing.T) {
	root := newRoot(t)
	renewed := newCSR(t)
	sign(root, renewed, "--duration", "24h")
	sign(root, renewed)
	sign(root, caCSR(t, "Due", harness.NewKey(t)), "--duration", "48h")

	var shown struct{ Next struct{ What string } }
	harness.Must(t, json.Unmarshal(root.Run(nil, "show", "-o", "json"), &shown))
	harness.ExpectEqual(t, "what ends next", shown.Next.What, "CN=Due")

	root.Operator = localkms.Anyone("auditor")
	output, err := root.Command(nil, "show").CombinedOutput()
	harness.Must(t, err)
	harness.ExpectContains(t, string(output), "not checked against its key", "Next to expire: CN=Due")
}

func TestWhatMustNotBeSignedIsRefusedWithItsCauseAndFix(t *testing.T) {
	root := newRoot(t, "--duration", "720h")
	stranger := harness.NewOutsideRoot(t, "Stranger")
	leaf := stranger.Certify("web", harness.NewKey(t).Public(), func(cert *x509.Certificate) { cert.IsCA, cert.KeyUsage = false, 0 })
	named := harness.CSRFrom(t, &x509.CertificateRequest{Subject: pkix.Name{CommonName: "web"}, DNSNames: []string{"web.test"}}, harness.NewKey(t))

	expectRefusal(root, named, "sign - --yes", "CSR for a leaf", "CA:TRUE")
	expectRefusal(root, harness.CertsPEM(leaf, stranger.Cert), "sign - --yes", "not a CA certificate")
	expectRefusal(root, newCSR(t), "sign - --yes --duration 8760h", "goes past the root", "ask for at most 7")
	expectRefusal(root, newCSR(t), "sign - --yes --duration 5y", "write it like 2160h")
	expectRefusal(root, newCSR(t), "sign - --yes --permit-dns *.test", "no wildcard")
	expectRefusal(root, newCSR(t), "sign - --yes --permit-dns=", "must not be empty")
	expectRefusal(root, caCSR(t, "example root", harness.NewKey(t)), "sign - --yes", "the root's own name")
	expectRefusal(root, root.File("root.pem"), "sign - --yes", "the root's own key")
	expectRefusal(root, root.File("root.pem"), "revoke - --yes", "cannot be revoked")
	expectRefusal(root, harness.CertsPEM(leaf), "revoke - --yes", "has signed no certificate for the key", "`kms-issuer revoke`")
	expectRefusal(root, nil, "revoke --serial 1234 --yes", "no certificate in the folder has the serial 1234")
	expectRefusal(root, nil, "create --common-name Another --key-id "+root.Key.ARN, "a root is never replaced")

	harness.ExpectEqual(t, "the end of an intermediate with no --duration", sign(root, newCSR(t))[0].NotAfter, root.Cert().NotAfter)
	sign(root, newCSR(t))
	expectRefusal(root, root.File("bundle.pem"), "revoke - --yes", "3 certificates that are not one chain")
}

func TestTroubleWithTheKeyIsToldWithItsFix(t *testing.T) {
	root := harness.NewRoot(t, startKMS(t))
	expectRefusal(root, nil, "show", "there is no root in", "root create")
	expectRefusal(root, nil, "create --common-name Root --key-id alias/misspelt", "not found", "the account")
	expectRefusal(root, nil, "create --common-name Root --crl-url pki.test --key-id "+root.Key.ARN, "like http://")
	root.Create("Example Root")

	inCluster := *root
	inCluster.Operator = localkms.Anyone("cluster")
	expectRefusal(&inCluster, newCSR(t), "sign - --yes", "AccessDenied", "in the account "+harness.RootAccount, "--role-arn")
	role := root.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: "ceremony", Account: harness.RootAccount}})
	sign(&inCluster, newCSR(t), "--role-arn", role)

	root.Key.Disable()
	expectRefusal(root, newCSR(t), "sign - --yes", "Disabled", "aws kms enable-key --region eu-west-1 --key-id "+root.Key.ARN)
	root.Key.Enable()
	// KMS may refuse a key for a moment after it is enabled.
	root.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", DryRun: true}, Error: "DisabledException", Times: 1})
	root.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, LoseReply: true, Times: 1})
	sign(root, newCSR(t))

	ahead := root.KMS.Inject(localkms.Fault{ClockAhead: 3 * time.Minute})
	expectRefusal(root, newCSR(t), "sign - --yes", "set the clock")
	ahead.Remove()

	files := filesOf(root)
	root.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, CorruptSignature: true})
	_, err := harness.Output(root.Command(newCSR(t), "sign", "-", "--yes"))
	harness.ExpectContains(t, fmt.Sprint(err), "does not verify", "run the command again")
	harness.ExpectEqual(t, "the folder", filesOf(root), files)
}
