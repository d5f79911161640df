package root

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestCrossSigningMovesAClusterFromAnOldRootAndOnToTheNext(t *testing.T) {
	env := harness.Shared(t)
	dir := harness.TempDir(t)
	openssl := harness.OpenSSLIn(t, dir)
	ref := env.Issuer("ca", env.Key().ARN, "externalCA: {}").Ref()
	harness.WriteFile(t, dir, "ca.csr", env.WaitNotReady(ref, "AwaitingChain").Bytes("status.csr"))
	openssl("req -x509 -newkey rsa:2048 -noenc -keyout old.key -out old.pem -days 3650 -subj /CN=Old -addext keyUsage=critical,keyCertSign,cRLSign")
	old := harness.ParseCerts(t, []byte(openssl("x509 -in old.pem")))[0]
	first := harness.ParseCerts(t, []byte(openssl("x509 -req -in ca.csr -CA old.pem -CAkey old.key -days 365 -copy_extensions copy")))[0]
	env.Patch(ref, "spec: {"+harness.ExternalChain(first, old)+"}")
	env.Workloads("ca", "a", "b")
	peer := env.WaitCertificate("b")

	// move runs the pipe, and gives a certificate under the chain that it made.
	move := func(root *harness.Root, flags ...string) harness.Issued {
		root.Patch(env, ref, append([]string{"sign", "-"}, flags...)...)
		if slices.Contains(flags, "--direct") {
			env.WaitCondition(ref, "Ready", "True", "Rotating")
			// The overlap is the time in which peers get the new root.
			harness.Eventually(t, "the peer to have both roots", func() error {
				if peer = env.RenewCertificate("b"); len(peer.Roots) != 2 {
					return fmt.Errorf("it has %d", len(peer.Roots))
				}
				return nil
			})
			env.SwitchNow(ref)
		}
		return renewUnder(env, "a", harness.ParseCerts(t, []byte(env.WaitReady(ref).Str("spec.externalCA.chain")))[0])
	}
	expectTrusted := func(issued harness.Issued, roots ...*x509.Certificate) {
		t.Helper()
		for _, root := range roots {
			harness.Verify(t, issued.Chain, []*x509.Certificate{root})
		}
		_, err := harness.MutualTLS(issued, peer, "a.test")
		harness.Must(t, err)
	}

	current := harness.NewRoot(t, env.KMS).Create("Current")
	openssl("x509 -in " + current.Path("root.pem") + " -CA old.pem -CAkey old.key -days 730 -out cross.pem")
	issued := move(current, "--via", filepath.Join(dir, "cross.pem"), "--via", filepath.Join(dir, "old.pem"))
	harness.ExpectCommonNames(t, issued.Chain[1:], "ca", "Current")
	expectTrusted(issued, old, current.Cert())

	// A renewal with no flags keeps the path to the old root.
	expectTrusted(move(current), old, current.Cert())

	issued = move(current, "--direct")
	harness.ExpectCommonNames(t, issued.Chain[1:], "ca")
	expectTrusted(issued, current.Cert())

	next := harness.NewRoot(t, env.KMS).Create("Next")
	cross := tempFile(t, harness.CertsPEM(sign(current, next.File("root.pem"), "--max-path-len", "1")...))
	issued = move(next, "--via", cross, "--via", current.Path("root.crl"))
	harness.ExpectCommonNames(t, issued.Chain[1:], "ca", "Next")
	expectTrusted(issued, current.Cert(), next.Cert())
}

func TestAChainGoesThroughEveryEarlierRootThatItIsGiven(t *testing.T) {
	first := newRoot(t)
	second, third := harness.NewRoot(t, first.KMS).Create("Second"), harness.NewRoot(t, first.KMS).Create("Third")
	crossSign := func(by, of *harness.Root, pathLength string) string {
		return tempFile(t, harness.CertsPEM(sign(by, of.File("root.pem"), "--max-path-len", pathLength)...))
	}
	toFirst, toSecond := crossSign(first, second, "2"), crossSign(second, third, "1")
	csr := newCSR(t)

	var patch struct {
		Spec struct{ ExternalCA struct{ Chain, CRLs string } }
	}
	args := []string{"sign", "-", "--yes", "-o", "patch"}
	via := []string{"--via", toSecond, "--via", toFirst, "--via", second.Path("root.crl"), "--via", tempFile(t, first.CRL().Raw)}
	harness.Must(t, json.Unmarshal(third.Run(csr, append(args, via...)...), &patch))
	given := patch.Spec.ExternalCA
	chain := harness.ParseCerts(t, []byte(given.Chain))
	harness.ExpectCommonNames(t, chain, "Intermediate", "Third", "Second", "Example Root")
	crls := harness.CRLs{third.CRL(), second.CRL(), first.CRL()}
	harness.ExpectEqual(t, "the CRLs", given.CRLs, string(crls.PEM()))
	for _, root := range []*harness.Root{first, second, third} {
		harness.Must(t, harness.OpenSSLCheckCRLs(t, harness.Issued{Chain: chain[:3], Roots: []*x509.Certificate{root.Cert()}}, crls))
	}

	issuer := issuerWith(fmt.Sprintf("{externalCA: {chain: %q, crls: %q}}", given.Chain, given.CRLs), csr)
	harness.Must(t, json.Unmarshal(third.Run(issuer, args...), &patch))
	harness.ExpectEqual(t, "the CRLs after a renewal", patch.Spec.ExternalCA.CRLs, given.CRLs)

	expectRefusal(third, csr, "sign - --yes --via "+crossSign(second, third, "0"), "does not allow this CA", "--max-path-len 1")
	expectRefusal(third, csr, "sign - --yes --via "+toFirst, "no cross-certificate for this root")
}

func TestTheNewRootVouchesForWhatTheOldOneIssued(t *testing.T) {
	root := newRoot(t)
	old := harness.NewOutsideRoot(t, "Old Root", func(cert *x509.Certificate) { cert.SubjectKeyId = []byte("chosen by hand") })
	intermediate := old.Subordinate("Old Intermediate")

	cross := sign(root, harness.CertsPEM(old.Cert), "--max-path-len", "1")[0]

	harness.Verify(t, []*x509.Certificate{intermediate.Cert, cross}, []*x509.Certificate{root.Cert()})
	harness.ExpectEqual(t, "its end", cross.NotAfter, old.Cert.NotAfter)
	revoke(root, old.Cert)
	expectRevoked(root, cross)
}
