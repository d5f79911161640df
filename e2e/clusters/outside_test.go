package clusters

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

const outsideEnd = "kms_issuer_external_crl_next_update_timestamp_seconds"

func TestOutsideCRLsReachPeersAndStopARevokedIntermediateForGood(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	root := harness.NewOutsideRoot(t, "root")
	middle := root.Subordinate("middle")
	key := env.Key()
	own := middle.Certify("ca", key.Signer().Public())
	chain := []*x509.Certificate{own, middle.Cert, root.Cert}
	ofRoot, ofMiddle := listOf(t, root, 1), listOf(t, middle, 5)

	ca := env.Issuer("ca", key.ARN, external(chain, ofRoot), harness.WithCRL("crls")).Ref()
	env.WaitCondition(ca, "Ready", "True", "Issued", `the outside CA "CN=middle" has no CRL here`, "live only in this cluster")
	waitForList(env, "crls", ofRoot)
	report := env.CheckJSON()
	report.Expect("fail", `CRL of "CN=middle" above KMSIssuer $NS/ca`, "externalCA.crls")
	report.Expect("ok", `CRL of "CN=root" above KMSIssuer $NS/ca`, "valid until")
	report.Expect("warn", "CRLs of KMSIssuer $NS/ca", "crl.s3URL")

	// As a Windows editor saves it, with a word of what each is.
	saved := fmt.Appendf(nil, "middle:\n%s\n\nroot:\n%s", harness.CRLs{ofMiddle}.PEM(), harness.CRLs{ofRoot}.PEM())
	env.Patch(ca, pasting(bytes.ReplaceAll(saved, []byte("\n"), []byte("\r\n"))))
	child, _ := env.ReadyIssuer("child", harness.ChildOf("ca"), harness.WithCRL("child-crls"))
	issued := env.Issue("web", "child", harness.CSR(t, "web.test"))
	harness.Must(t, harness.OpenSSLCheckCRLs(t, issued, env.WaitForCRLs("child-crls", 4)))
	env.Controller.WaitMetric(float64(ofRoot.NextUpdate.Unix()), outsideEnd, `namespace="`+env.Namespace+`"`)

	revoking := listOf(t, middle, 6, own)
	env.Patch(ca, pasting(harness.CRLs{revoking, ofRoot}.PEM()))
	env.WaitNotReady(ca, "Revoked")
	env.WaitNotReady(child.Ref(), "ParentNotReady")
	harness.ExpectContains(t, fmt.Sprint(harness.OpenSSLCheckCRLs(t, issued, waitForList(env, "child-crls", revoking))), "certificate revoked")
	waitForList(env, "crls", revoking)

	// A reverted commit undoes nothing, even with ca.crl gone and no controller to remember.
	env.Controller.Stop()
	env.Delete("configmap/crls")
	env.Delete("configmap/child-crls")
	env.Patch(ca, pasting(harness.CRLs{ofMiddle, ofRoot}.PEM()))
	env.Controller.Start()
	env.WaitNotReady(ca, "Revoked")
	waitForList(env, "crls", revoking)
	env.ExpectRequestWaits("later", "child")
}

func TestABadOutsideCRLIsNamedAndStopsNothing(t *testing.T) {
	env := harness.Shared(t)
	root := harness.NewOutsideRoot(t, "root")
	key := env.Key()
	own := root.Certify("ca", key.Signer().Public())
	chain, good := []*x509.Certificate{own, root.Cert}, listOf(t, root, 2)
	ca := env.WaitReady(env.Issuer("ca", key.ARN, external(chain, good), harness.WithCRL("crls")).Ref()).Ref()
	waitForList(env, "crls", good)

	revoking := func(edit func(*x509.RevocationList)) []byte {
		template := x509.RevocationList{Number: big.NewInt(9), ThisUpdate: time.Now(), NextUpdate: time.Now().AddDate(1, 0, 0), RevokedCertificateEntries: []x509.RevocationListEntry{entry(own.SerialNumber)}}
		edit(&template)
		return harness.CRLs{signList(t, root, template)}.PEM()
	}
	extended := func(last int, value ...byte) []byte {
		return revoking(func(list *x509.RevocationList) {
			list.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, last}, Critical: true, Value: value}}
		})
	}
	namesake := harness.NewOutsideRoot(t, "root", func(cert *x509.Certificate) { cert.SubjectKeyId = root.Cert.SubjectKeyId })
	for _, row := range []struct {
		text  []byte
		cause string
	}{
		{harness.CRLs{listOf(t, namesake, 9, own)}.PEM(), "not signed by a CA of this issuer"},
		{harness.CertsPEM(root.Cert), `of type "CERTIFICATE"`},
		{harness.CRLs{good}.PEM()[:100], "cut short"},
		{extended(27, 2, 1, 1), "delta CRL"},
		{extended(28, 0x30, 3, 0x81, 1, 0xff), "leaves out CA certificates"},
		{revoking(func(list *x509.RevocationList) { list.ThisUpdate = time.Now().Add(time.Hour) }), "is not valid until"},
	} {
		env.Patch(ca, pasting(row.text))
		env.WaitCondition(ca, "Ready", "True", "ChangeBlocked", "externalCA.crls", row.cause)
	}

	env.Patch(ca, pasting(harness.CRLs{listOf(t, root, 1, own)}.PEM()))
	env.WaitCondition(ca, "Ready", "True", "Issued", "not the earlier one in externalCA.crls")
	harness.Must(t, harness.OpenSSLCheckCRLs(t, env.Issue("web", "ca", harness.CSR(t, "web.test")), waitForList(env, "crls", good)))

	env.Patch(ca, fmt.Sprintf("spec: {externalCA: {chain: %q}}", append(harness.CertsPEM(chain...), harness.CRLs{good}.PEM()...)))
	env.WaitCondition(ca, "Ready", "True", "ChangeBlocked", "move the CRL to externalCA.crls")
}

func TestOutsideCRLsCountAsOtherCAsMakeThem(t *testing.T) {
	env := harness.Shared(t)
	root := harness.NewOutsideRoot(t, "root")
	key := env.Key()
	own := root.Certify("ca", key.Signer().Public())
	// It has no crl of its own, and another issuer's list stops it all the same.
	chain := []*x509.Certificate{own, root.Cert}
	ca := env.WaitReady(env.Issuer("ca", key.ARN, harness.ExternalChain(chain...)).Ref()).Ref()
	otherKey := env.Key()
	otherChain := []*x509.Certificate{root.Certify("other", otherKey.Signer().Public()), root.Cert}
	other := env.Issuer("other", otherKey.ARN, external(otherChain), harness.WithCRL("crls")).Ref()

	// With no crlnumber, OpenSSL makes a list of version 1, which has no extensions.
	dir := harness.TempDir(t)
	harness.WriteFile(t, dir, "root.pem", harness.CertsPEM(root.Cert))
	harness.WriteFile(t, dir, "root.key", harness.KeyPEM(t, root.Key))
	harness.WriteFile(t, dir, "index", nil)
	harness.WriteFile(t, dir, "ca.cnf", []byte("[ca]\ndefault_ca = own\n[own]\ndatabase = index\ndefault_md = sha256\n"))
	harness.OpenSSLIn(t, dir)("ca -config ca.cnf -gencrl -crldays 30 -cert root.pem -keyfile root.key -out first.crl")
	first, err := os.ReadFile(filepath.Join(dir, "first.crl"))
	harness.Must(t, err)
	env.Patch(other, pasting(first))
	env.WaitFor("configmap/crls", "to hold the list of version 1", func(object harness.Object) error {
		if !bytes.Contains([]byte(object.Str("data.ca.crl")), first) {
			return fmt.Errorf("it does not")
		}
		return nil
	})

	// Numbers of 20 octets, and entries in no order with one of them twice.
	numbered := func(last int64, end time.Duration, entries ...x509.RevocationListEntry) []byte {
		number := new(big.Int).Lsh(big.NewInt(1), 150)
		template := x509.RevocationList{Number: number.Add(number, big.NewInt(last)), ThisUpdate: time.Now().Add(-time.Duration(last) * time.Hour), NextUpdate: time.Now().Add(end), RevokedCertificateEntries: entries}
		return harness.CRLs{signList(t, root, template)}.PEM()
	}
	hold := entry(own.SerialNumber)
	hold.ReasonCode = 6
	env.Patch(other, pasting(numbered(1, time.Hour, hold, entry(big.NewInt(2)), entry(big.NewInt(1)), entry(big.NewInt(2)))))
	env.WaitNotReady(ca, "Revoked")
	env.Patch(other, pasting(numbered(2, -time.Minute)))
	env.WaitCondition(ca, "Ready", "True", "Issued", `the CRL of the outside CA "CN=root" ended at`)
}
