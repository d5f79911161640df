package root

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestCommandsThatRunAtOnceLoseNothing(t *testing.T) {
	root := harness.NewRoot(t, startKMS(t))
	// Without a lock, all would have read the folder before the first one writes it.
	root.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, Latency: 100 * time.Millisecond})
	atOnce := func(inputs [][]byte, args ...string) (outputs []byte, failures []string) {
		var running sync.WaitGroup
		var mutex sync.Mutex
		for _, input := range inputs {
			cmd := root.Command(input, args...)
			running.Go(func() {
				output, err := harness.Output(cmd)
				mutex.Lock()
				defer mutex.Unlock()
				outputs = append(outputs, output...)
				if err != nil {
					failures = append(failures, err.Error())
				}
			})
		}
		running.Wait()
		return outputs, failures
	}

	made, failures := atOnce(make([][]byte, 2), "create", "--key-id", root.Key.ARN, "--common-name", "Example Root")
	harness.ExpectEqual(t, "the roots that were printed", made, root.File("root.pem"))
	harness.ExpectContains(t, fmt.Sprint(failures), "a root is never replaced")

	csrs := [][]byte{newCSR(t), newCSR(t), newCSR(t), newCSR(t)}
	chains, failures := atOnce(csrs, "sign", "-", "--yes")
	harness.ExpectEqual(t, "the failures to sign", failures, []string{})
	_, failures = atOnce(csrs, "revoke", "-", "--yes")
	harness.ExpectEqual(t, "the failures to revoke", failures, []string{})

	expectRevoked(root, slices.DeleteFunc(harness.ParseCerts(t, chains), root.Cert().Equal)...)
	harness.ExpectEqual(t, "the CRL's number", root.CRL().Number, 5)
}

// Each run is killed a little later after KMS has signed, until one gets to its end. Which step a kill hits is up to
// the machine, so the unit tests of the folder go through each step in turn.
func TestACommandThatIsKilledIsFinishedByTheNext(t *testing.T) {
	root := newRoot(t)
	var revoked []*x509.Certificate
	for delay := time.Duration(0); ; delay += delay/2 + 500*time.Microsecond {
		cert := sign(root, newCSR(t))[0]
		signed := make(chan struct{})
		root.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, Times: 1, After: func(localkms.Call) { close(signed) }})
		var printed bytes.Buffer
		cmd := root.Command(harness.CertsPEM(cert), "revoke", "-", "--yes")
		cmd.Stdout = &printed
		harness.Must(t, cmd.Start())
		go func() {
			<-signed
			time.Sleep(delay)
			_ = cmd.Process.Kill() // it may have ended
		}()
		_ = cmd.Wait()
		if code := cmd.ProcessState.ExitCode(); code > 0 {
			t.Fatalf("the command failed by itself, with the code %d", code)
		}

		root.Run(nil, "show")
		if printed.Len() > 0 {
			harness.ExpectEqual(t, "root.crl, once it was printed", root.File("root.crl"), printed.Bytes())
		}
		revoke(root, cert)
		revoked = append(revoked, cert)
		expectRevoked(root, revoked...)
		if cmd.ProcessState.Success() {
			return
		}
	}
}

func TestARootThatWasHalfStoredIsFinishedAndNotMadeAgain(t *testing.T) {
	root := newRoot(t)
	files := filesOf(root)
	for _, name := range []string{"root.pem", "log.jsonl"} {
		put(root, ".pending/"+name, root.File(name))
		harness.Must(t, os.Remove(root.Path(name)))
	}

	_, err := harness.Output(root.Command(nil, "create", "--key-id", root.Key.ARN, "--common-name", "Example Root"))

	harness.ExpectContains(t, fmt.Sprint(err), "Finished storing", "a root is never replaced")
	harness.ExpectEqual(t, "the folder", filesOf(root), files)
}

func TestEachCommandRefusesAFolderWithAStaleOrDamagedFile(t *testing.T) {
	root := newRoot(t)
	first, second := sign(root, newCSR(t))[0], sign(root, newCSR(t))[0]
	before := copyOf(root)
	revoke(root, first)
	other := harness.NewRoot(t, root.KMS).Create("Example Root")

	for _, row := range []struct {
		name    string
		content []byte
		cause   string
	}{
		{"root.crl", before.File("root.crl"), "root.crl is stale"},
		{"root.crl", other.File("root.crl"), "root.crl is not signed by the root"},
		{"root.crl", root.File("root.crl")[:100], "root.crl is cut short"},
		{"log.jsonl", before.File("log.jsonl"), "log.jsonl has no line for crls/000002-"},
		{"bundle.pem", before.File("bundle.pem"), "bundle.pem is stale"},
		{"root.pem", other.File("root.pem"), "root.pem is not the one that log.jsonl names"},
		{"root.json", other.File("root.json"), "is not the key of root.pem"},
	} {
		broken := copyOf(root)
		put(broken, row.name, row.content)
		for _, line := range []string{"show", "crl --yes", "sign - --yes", "revoke - --yes"} {
			expectRefusal(broken, harness.CertsPEM(second), line, row.cause)
		}
	}
}

func TestTwoCopiesThatEachRevokedAreMergedWithNothingForgotten(t *testing.T) {
	ours := newRoot(t)
	csr := newCSR(t)
	first, second := sign(ours, csr)[0], sign(ours, newCSR(t))[0]
	theirs := copyOf(ours)
	revoke(ours, first)
	renewed := sign(theirs, csr)[0]
	revoke(theirs, second)
	ourLog, theirLog := ours.File("log.jsonl"), theirs.File("log.jsonl")
	for name, content := range filesOf(theirs) {
		put(ours, name, []byte(content))
	}
	expectRefusal(ours, nil, "crl --yes", "a merge lost a line")

	put(ours, "log.jsonl", fmt.Appendf(nil, "<<<<<<< HEAD\n%s=======\n%s>>>>>>> theirs\n", ourLog, theirLog))
	expectRefusal(ours, nil, "crl --yes", "merge conflict", "keep both sides' lines")

	put(ours, "log.jsonl", append(ourLog, theirLog...))
	harness.Must(t, os.Remove(ours.Path("root.crl")))
	harness.Must(t, os.Remove(ours.Path("bundle.pem")))
	ours.Run(nil, "show")
	expectRefusal(ours, newCSR(t), "sign - --yes -o patch", "lacks a revocation", "root crl")
	ours.Run(nil, "crl", "--yes")
	expectRevoked(ours, first, renewed, second)
}

func TestARenewalThatAnotherCopySignedIsRevokedWithItsKey(t *testing.T) {
	ours, csr := newRoot(t), newCSR(t)
	first := sign(ours, csr)[0]
	theirs := copyOf(ours)
	revoke(ours, first, "--reason", "cACompromise")
	renewed := sign(theirs, csr)[0]
	file := fmt.Sprintf("certificates/%x.pem", renewed.SerialNumber)
	put(ours, file, theirs.File(file))
	put(ours, "log.jsonl", append(ours.File("log.jsonl"), theirs.File("log.jsonl")...))
	harness.Must(t, os.Remove(ours.Path("bundle.pem")))
	ours.Run(nil, "show")

	expectRefusal(ours, newCSR(t), "sign - --yes", "lacks a revocation", "root crl")
	expectRefusal(ours, nil, "crl", "To revoke for good", renewed.SerialNumber.Text(16), "cACompromise")
	ours.Run(nil, "crl", "--yes")

	expectRevoked(ours, first, renewed)
	harness.ExpectEqual(t, "the bundle", ours.File("bundle.pem"), ours.File("root.pem"))
}

func TestAStaleCopyIsNoticedByWhatAnIssuerOrAFileHas(t *testing.T) {
	root := newRoot(t)
	stale := copyOf(root)
	lost := sign(root, newCSR(t))[0]
	revoke(root, lost)
	issuer := issuerWith(fmt.Sprintf("{externalCA: {crls: %q}}", root.File("root.crl")), newCSR(t))

	expectRefusal(stale, issuer, "sign - --yes -o patch", "is a stale copy", "a CRL with the number 2")
	expectRefusal(stale, harness.CertsPEM(lost), "revoke - --yes", "is a stale copy", lost.SerialNumber.Text(16), "--include")

	stale.Run(nil, "crl", "--yes", "--include", root.Path("root.crl"), "--include", tempFile(t, lost.Raw))
	expectRevoked(stale, lost)
	harness.ExpectEqual(t, "the CRL's number", stale.CRL().Number, 3)
	sign(stale, issuer)
	expectRefusal(stale, harness.CertsPEM(lost), "sign - --yes", "this key was revoked")
}

// The folder was made by the first release that had one. Its key is a test key, kept beside it.
func TestAFolderOfFormat1Opens(t *testing.T) {
	kms := startKMS(t)
	key, err := x509.ParseECPrivateKey(asDER([]byte(harness.ReadFile(t, "e2e/testdata/root-v1/test-key.pem"))))
	harness.Must(t, err)
	root := harness.NewRoot(t, kms, localkms.KeyOptions{ID: "00000000-0000-4000-8000-000000000001", Material: key})
	harness.Must(t, os.CopyFS(root.Dir, os.DirFS(harness.RepoPath("e2e/testdata/root-v1/root"))))
	bucket := kms.CreateBucket("example-pki", localkms.BucketOptions{})
	stored := filesOf(root)

	var shown struct {
		Intermediates []struct{ Subject, State, Reason string }
	}
	harness.Must(t, json.Unmarshal(root.Run(nil, "show", "-o", "json"), &shown))
	harness.ExpectEqual(t, "the intermediates", shown.Intermediates,
		"[{CN=East valid } {CN=West revoked cACompromise} {CN=Old Root valid }]")

	entries := root.CRL().RevokedCertificateEntries
	root.Run(nil, "crl", "--yes")
	harness.ExpectEqual(t, "the number and entries", []any{root.CRL().Number, root.CRL().RevokedCertificateEntries}, []any{4, entries})
	harness.ExpectEqual(t, "the uploaded objects", len(bucket.Keys("pki/")), 3)
	harness.ExpectEqual(t, "the CRL URLs", sign(root, newCSR(t))[0].CRLDistributionPoints, []string{"http://pki.example.com/root.crl"})
	for name, content := range stored {
		isRewritten := slices.Contains([]string{"root.crl", "bundle.pem"}, filepath.Base(name))
		if !isRewritten && !strings.HasPrefix(string(root.File(name)), content) {
			t.Errorf("%s has lost what it had", name)
		}
	}
}
