package issuers

import (
	"crypto/x509"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestOpenSSLSignsThePublishedCSRAndTheChainIsTakenBack(t *testing.T) {
	env := harness.Shared(t)
	dir := harness.TempDir(t)
	openssl := func(command string) string {
		output, err := harness.OpenSSL(t, dir, strings.Fields(command)...)
		harness.Must(t, err)
		return output
	}
	root := harness.NewOutsideRoot(t, "corporate")
	harness.WriteFile(t, dir, "root.pem", harness.CertsPEM(root.Cert))
	harness.WriteFile(t, dir, "root.Key", harness.KeyPEM(t, root.Key))

	for i, spec := range []string{localkms.RSA2048, localkms.P384, localkms.Ed25519} {
		name := fmt.Sprint("ca", i)
		key := env.Key(localkms.KeyOptions{Spec: spec})
		ref := env.Issuer(name, key.ARN, "{externalCA: {}, subject: {organizations: [Example]}, maxPathLen: 0}").Ref()
		csr := env.WaitNotReady(ref, "AwaitingChain", "status.csr").Bytes("status.csr")
		env.ExpectRequestWaits(name, name)

		// x509 -req checks the request's signature. -text puts a dump before the PEM, as people paste it.
		harness.WriteFile(t, dir, "ca.csr", csr)
		signed := openssl("x509 -req -in ca.csr -CA root.pem -CAkey root.Key -days 200 -copy_extensions copy -text")
		env.Patch(ref, fmt.Sprintf("spec: {externalCA: {chain: %q}}", signed+string(harness.CertsPEM(root.Cert))))

		issued := env.WaitIssued(name)
		harness.Verify(t, issued.Chain, []*x509.Certificate{root.Cert})
		harness.ExpectCommonNames(t, issued.Roots, "corporate")
		if ca := issued.Chain[1]; ca.Subject.String() != "CN="+name+",O=Example" || !ca.MaxPathLenZero {
			t.Errorf("%s: the CSR led to %s with path length %d", spec, ca.Subject, ca.MaxPathLen)
		}
		if env.WaitReady(ref).Str("status.csr") == "" {
			t.Errorf("%s: the CSR is gone, but the next renewal needs it", spec)
		}
	}
}

func TestExternalChainIsTakenAsPeoplePasteIt(t *testing.T) {
	env := harness.Shared(t)
	key, root := env.Key(), harness.NewOutsideRoot(t, "root")
	middle := root.Subordinate("middle")
	ours := middle.Certify("ca", key.Signer().Public())
	expired := middle.Certify("ca", key.Signer().Public(), harness.EndingIn(-time.Minute))
	pem := func(certs ...*x509.Certificate) string { return string(harness.CertsPEM(certs...)) }
	for name, chain := range map[string]string{
		"in-order":   pem(ours, middle.Cert, root.Cert),
		"reversed":   pem(root.Cert, middle.Cert, ours),
		"shuffled":   pem(middle.Cert, ours, root.Cert),
		"root-twice": pem(root.Cert, ours, middle.Cert, root.Cert),
		"crlf":       strings.ReplaceAll(pem(ours, middle.Cert, root.Cert), "\n", "\r\n"),
		"comments":   "# ours\n" + pem(ours) + "\nsubject=CN = middle\n\n" + pem(middle.Cert) + "# root\n" + strings.TrimSpace(pem(root.Cert)),
		"leftovers":  pem(expired, harness.NewOutsideRoot(t, "unrelated").Cert, ours, middle.Cert, root.Cert),
	} {
		t.Run(name, func(t *testing.T) {
			env := env.For(t)
			env.Issuer(name, key.ARN, "commonName: ca", fmt.Sprintf("externalCA: {chain: %q}", chain))
			issued := env.Issue(name, name, harness.CSR(t, "a.test"))
			issued.Verify(t)
			harness.ExpectCommonNames(t, issued.Chain[1:], "ca", "middle")
			harness.ExpectCommonNames(t, issued.Roots, "root")
		})
	}
}

func TestUnfitExternalChainSaysWhatIsWrong(t *testing.T) {
	env := harness.Shared(t)
	key, root := env.Key(), harness.NewOutsideRoot(t, "root")
	public, middle := key.Signer().Public(), root.Subordinate("middle")
	lapsed := root.Subordinate("lapsed", harness.EndingIn(-time.Minute))
	last := root.Subordinate("last", func(c *x509.Certificate) { c.MaxPathLenZero = true })
	notCA := func(c *x509.Certificate) { c.IsCA, c.KeyUsage = false, x509.KeyUsageDigitalSignature }
	for name, row := range map[string]struct{ spec, message string }{
		"other-key":      {harness.ExternalChain(root.Subordinate("ca").Cert, root.Cert), "another key"},
		"expired":        {harness.ExternalChain(root.Certify("ca", public, harness.EndingIn(-time.Minute)), root.Cert), "expired"},
		"expired-middle": {harness.ExternalChain(lapsed.Certify("ca", public), lapsed.Cert, root.Cert), `lapsed" expired`},
		"not-a-ca":       {harness.ExternalChain(root.Certify("ca", public, notCA), root.Cert), "not a CA"},
		"no-middle":      {harness.ExternalChain(middle.Certify("ca", public), root.Cert), "missing link"},
		"no-root":        {harness.ExternalChain(middle.Certify("ca", public), middle.Cert), "missing link"},
		"namesake-root":  {harness.ExternalChain(root.Certify("ca", public), harness.NewOutsideRoot(t, "root").Cert), "missing link"},
		"too-deep":       {harness.ExternalChain(last.Certify("ca", public), last.Cert, root.Cert), "path length"},
		"not-pem":        {"externalCA: {chain: see the ticket}", "certificate"},
	} {
		env.WaitNotReady(env.Issuer(name, key.ARN, "commonName: ca", row.spec).Ref(), "InvalidChain", row.message)
	}
}

func TestOldIntermediateSignsUntilTheNewChainFits(t *testing.T) {
	env := harness.Shared(t)
	oldKey, newKey, root := env.Key(), env.Key(), harness.NewOutsideRoot(t, "root")
	oldChain := harness.ExternalChain(root.Certify("ca", oldKey.Signer().Public()), root.Cert)
	ref := env.Issuer("ca", oldKey.ARN, oldChain).Ref()
	oldCSR := env.WaitReady(ref).Str("status.csr")

	env.Issuer("ca", newKey.ARN, oldChain)
	if env.WaitCondition(ref, "Ready", "True", "ChangeBlocked", "another key").Str("status.csr") == oldCSR {
		t.Error("the CSR is still that of the old key")
	}
	env.ExpectSignerIs("during", "ca", oldKey)

	env.Issuer("ca", newKey.ARN, harness.ExternalChain(root.Certify("ca", newKey.Signer().Public()), root.Cert))
	env.WaitCondition(ref, "Ready", "True", "Issued")
	env.ExpectSignerIs("after", "ca", newKey)
}

func TestRootMovesUnderAnOutsideCAWithoutAnOutage(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	ref, ownRoot, corporate := issuer.Ref(), issuer.Certs("status.certificate"), harness.NewOutsideRoot(t, "corporate")
	env.Patch(ref, "spec: {externalCA: {}}")
	if env.WaitCondition(ref, "Ready", "True", "ChangeBlocked", "status.csr").Str("status.csr") == "" {
		t.Error("there is no CSR")
	}
	env.Patch(ref, "spec: {"+harness.ExternalChain(corporate.Certify("ca", key.Signer().Public()), corporate.Cert)+"}")
	env.WaitCondition(ref, "Ready", "True", "Rotating")
	during := env.ExpectSignerIs("during", "ca", key)
	harness.Verify(t, during.Chain, ownRoot)

	env.SwitchNow(ref)
	after := env.ExpectSignerIs("after", "ca", key)
	harness.Verify(t, after.Chain, []*x509.Certificate{corporate.Cert})
	harness.Verify(t, after.Chain, during.Roots)
	harness.Verify(t, during.Chain, after.Roots)
}

func TestExternalChainThatRunsOutStopsTheIssuerUntilItIsReplaced(t *testing.T) {
	env := harness.Shared(t)
	key, root := env.Key(), harness.NewOutsideRoot(t, "root")
	chain := func(lifetime time.Duration) string {
		middle := root.Subordinate("middle", harness.EndingIn(lifetime))
		return harness.ExternalChain(middle.Certify("ca", key.Signer().Public()), middle.Cert, root.Cert)
	}
	ref := env.Issuer("ca", key.ARN, chain(time.Hour)).Ref()
	if cut := env.Issue("cut", "ca", harness.CSR(t, "a.test")); !cut.Leaf.NotAfter.Equal(cut.Chain[2].NotAfter) {
		t.Errorf("the leaf ends at %s, and its chain at %s", cut.Leaf.NotAfter, cut.Chain[2].NotAfter)
	}

	env.Issuer("ca", key.ARN, chain(35*time.Second)) // long enough to be seen Ready, even after a stall
	env.WaitReady(ref)
	env.WaitNotReady(ref, "", "expired")
	env.ExpectRequestWaits("late", "ca")
	env.Issuer("ca", key.ARN, chain(time.Hour))
	env.WaitIssued("late").Verify(t)
}

func TestOutsideCAsConstraintsBindOurChildren(t *testing.T) {
	env := harness.Shared(t)
	key, root := env.Key(), harness.NewOutsideRoot(t, "root")
	middle := root.Subordinate("middle", func(c *x509.Certificate) { c.PermittedDNSDomains = []string{"corp.test"} })
	env.Issuer("ca", key.ARN, harness.ExternalChain(middle.Certify("ca", key.Signer().Public()), middle.Cert, root.Cert))
	env.ReadyIssuer("child", harness.ChildOf("ca"))
	issued := env.Issue("inside", "child", harness.CSR(t, "a.corp.test"))
	harness.Verify(t, issued.Chain, []*x509.Certificate{root.Cert})
	env.Request("outside", "child", harness.CSR(t, "a.other.test"))
	env.WaitFailed("outside", "a.other.test", "name constraints", "middle")
}
