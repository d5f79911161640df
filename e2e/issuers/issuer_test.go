package issuers

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestIssuerPublishesASelfSignedRoot(t *testing.T) {
	env := harness.Shared(t)
	for _, ref := range []string{"ca", "kmsclusterissuer/$NS"} {
		issuer, key := env.ReadyIssuer(ref, "{commonName: Example Root, subject: {organizations: [Corp], countries: [GB]}}")
		root := issuer.Cert("status.certificate")

		harness.ExpectEqual(t, "the subject", root.Subject, "CN=Example Root,O=Corp,C=GB")
		harness.ExpectEqual(t, "the lifetime", root.NotAfter.Sub(root.NotBefore), 26280*time.Hour)
		harness.ExpectEqual(t, "notBefore", root.NotBefore, time.Now().UTC().Truncate(8760*time.Hour))
		harness.ExpectEqual(t, "the key usage", root.KeyUsage, x509.KeyUsageDigitalSignature|x509.KeyUsageCertSign|x509.KeyUsageCRLSign)
		harness.ExpectEqual(t, "status.keyArn", issuer.Str("status.keyArn"), key.ARN)
		harness.ExpectEqual(t, "status.notAfter", issuer.Time("status.notAfter"), root.NotAfter)
		harness.ExpectEqual(t, "status.trustBundle", issuer.Str("status.trustBundle"), issuer.Str("status.certificate"))
		harness.ExpectEqual(t, "Ready's generation", issuer.Condition("Ready").ObservedGeneration, 1)
		harness.Must(t, root.CheckSignatureFrom(root))
		env.WaitEvent(issuer.Ref(), "CAIssued")

		table, err := env.Kubectl("get", issuer.Ref())
		harness.Must(t, err)
		harness.ExpectContains(t, table, "READY", "True")
	}
}

// The four issuers share nothing but the key and the spec, as issuers in four clusters would.
func TestEveryFormOfKeyIDGivesTheSameRootAndSignsByARN(t *testing.T) {
	env := harness.Shared(t)
	alias := "alias/" + env.Namespace
	key := env.Key(localkms.KeyOptions{Alias: alias})
	roots := map[string]bool{}

	for name, keyID := range map[string]string{"id": key.ID, "arn": key.ARN, "alias": alias, "alias-arn": key.AliasARN(alias)} {
		env.Issuer(name, keyID, "commonName: Shared Root")
		issued := env.Issue(name, name, harness.CSR(t, "a.example.com"))
		issued.Verify(t)
		roots[string(issued.Roots[0].RawTBSCertificate)] = true
		harness.ExpectEqual(t, "status.keyArn of "+name, env.Get("kmsissuer/"+name).Str("status.keyArn"), key.ARN)
	}

	harness.ExpectEqual(t, "the count of different roots", len(roots), 1)
	for _, call := range env.KMS.Calls(localkms.Match{Operation: "Sign", Key: key.ARN}) {
		harness.ExpectEqual(t, "the key id in a Sign call", call.KeyID, key.ARN)
	}
}

func TestKeyARNGivesTheRegion(t *testing.T) {
	env := harness.Shared(t)
	env.Issuer("ca", env.Key(localkms.KeyOptions{Region: "us-east-2"}).ARN)

	env.Issue("leaf", "ca", harness.CSR(t, "a.example.com")).Verify(t)
}

func TestRootIsRenewedOnTimeAndOldLeavesStillVerify(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", "{duration: 1h, renewBefore: 59m55s}")
	before := env.Issue("before", "ca", harness.CSR(t, "a.example.com"))

	env.WaitFor("kmsissuer/ca", "to renew its root", func(issuer harness.Object) error {
		if !issuer.Cert("status.certificate").NotAfter.After(before.Roots[0].NotAfter) {
			return errors.New("it has not")
		}
		return nil
	})
	after := env.Issue("after", "ca", harness.CSR(t, "a.example.com"))

	env.WaitEvent("kmsissuer/ca", "CARenewed")
	if len(after.Roots) != 1 || after.Roots[0].Equal(before.Roots[0]) {
		t.Errorf("the new root should have replaced the old:\n%s", harness.CertsPEM(after.Roots...))
	}
	harness.Verify(t, before.Chain, after.Roots)
	harness.Verify(t, after.Chain, before.Roots)
}

func TestRestartKeepsTheRootAndSignsNothingAgain(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	_, key := env.ReadyIssuer("ca")
	before := env.Issue("before", "ca", harness.CSR(t, "a.example.com"))

	env.Controller.Stop()
	env.Request("meanwhile", "ca", harness.CSR(t, "a.example.com"))
	env.Controller.Start()

	if !bytes.Equal(env.WaitIssued("meanwhile").Roots[0].Raw, before.Roots[0].Raw) {
		t.Error("the root changed")
	}
	harness.ExpectEqual(t, "the count of signatures for a root and two leaves", env.Signatures(key), 3)
}

func TestBadIssuerSaysWhatIsWrong(t *testing.T) {
	env := harness.Shared(t)
	good, disabled := env.Key(), env.Key()
	disabled.Disable()
	symmetric := env.Key(localkms.KeyOptions{Spec: localkms.Symmetric, Usage: localkms.EncryptDecrypt})
	encrypting := env.Key(localkms.KeyOptions{Spec: localkms.RSA2048, Usage: localkms.EncryptDecrypt})
	// A fault in the spec alone may be refused at admission instead.
	const invalid = "InvalidSpec"

	for index, row := range []struct{ name, keyID, spec, reason, message string }{
		{"missing key", "alias/$NS-missing", "", "KeyUnavailable", "-missing"},
		{"disabled key", disabled.ARN, "", "KeyUnavailable", "isabled"},
		{"symmetric key", symmetric.ARN, "", "KeyUnusable", "ymmetric"},
		{"encrypt-only key", encrypting.ARN, "", "KeyUnusable", "ENCRYPT_DECRYPT"},
		{"algorithm of another key type", good.ARN, "signatureAlgorithm: RSASSA_PSS_SHA_256", "KeyUnusable", "RSASSA_PSS_SHA_256"},
		{"unknown algorithm", good.ARN, "signatureAlgorithm: MD5", "KeyUnusable", "signatureAlgorithm"},
		{"no key id", "", "keyId: null", invalid, "keyId"},
		{"empty key id", "", "", invalid, "keyId"},
		{"no name", good.ARN, "commonName: null", invalid, "commonName"},
		{"empty name", good.ARN, "commonName: ''", invalid, "commonName"},
		{"duration with no unit", good.ARN, "duration: '8760'", invalid, "duration"},
		{"duration in days", good.ARN, "duration: 365d", invalid, "duration"},
		{"negative duration", good.ARN, "duration: -1h", invalid, "duration"},
		{"endless duration", good.ARN, "duration: 99999999999h", invalid, "duration"},
		{"renewBefore with no unit", good.ARN, "renewBefore: '100'", invalid, "renewBefore"},
		{"renewBefore equal to duration", good.ARN, "{duration: 24h, renewBefore: 24h}", invalid, "renewBefore"},
	} {
		t.Run(row.name, func(t *testing.T) {
			env, name := env.For(t), fmt.Sprint("bad", index)
			err := env.TryApply(env.Manifest(name, fmt.Sprintf("{keyId: %q, commonName: Root}", row.keyID), row.spec))
			if err != nil && row.reason == invalid {
				harness.ExpectContains(t, err.Error(), "is invalid", row.message)
				return
			}
			harness.Must(t, err)
			issuer := env.WaitNotReady("kmsissuer/"+name, row.reason, row.message)
			harness.ExpectEqual(t, "status.certificate", issuer.Str("status.certificate"), "")
			harness.ExpectEqual(t, "the Event's type", env.WaitEvent(issuer.Ref(), row.reason, row.message).Type, "Warning")
		})
	}
	harness.ExpectEqual(t, "the count of signatures", env.Signatures(good), 0)
}

func TestIssuerBecomesReadyByItselfOnceItsKeyExists(t *testing.T) {
	env := harness.Shared(t)
	env.WaitNotReady(env.Issuer("ca", "alias/$NS").Ref(), "KeyUnavailable")

	env.Key(localkms.KeyOptions{Alias: "alias/$NS"})

	env.WaitReady("kmsissuer/ca")
}
