package requests

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestOddButSoundCSRsAreSigned(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	plain := harness.CSR(t, "a.example.com")
	withPassword := harness.WriteFile(t, t.TempDir(), "req.cnf",
		[]byte("[req]\nprompt=no\ndistinguished_name=dn\nattributes=more\n[dn]\nCN=web\n[more]\nchallengePassword=unused\n"))

	for index, row := range []struct {
		name string
		csr  []byte
	}{
		{"CRLF", bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))},
		{"text around the PEM", slices.Concat([]byte("Please sign this:\n"), plain, []byte("Thanks\n"))},
		{"no final newline", bytes.TrimSpace(plain)},
		{"openssl with the NEW label", harness.CSRByOpenSSL(t, "-newkey", "rsa:2048", "-newhdr")},
		{"openssl with its text form first", harness.CSRByOpenSSL(t, "-newkey", "rsa:2048", "-text")},
		{"openssl with a challenge password", harness.CSRByOpenSSL(t, "-newkey", "ed25519", "-config", withPassword)},
		{"openssl RSA-PSS", harness.CSRByOpenSSL(t, "-newkey", "rsa:2048", "-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:digest")},
		{"openssl RSA of an unusual size", harness.CSRByOpenSSL(t, "-newkey", "rsa:2560")},
		// cert-manager's largest. Five primes make it quickly.
		{"openssl RSA 8192", harness.CSRByOpenSSL(t, "-newkey", "rsa:8192", "-pkeyopt", "rsa_keygen_primes:5")},
		{"openssl P-384 with SHA-256", harness.CSRByOpenSSL(t, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-384")},
		{"openssl P-521 with SHA-256", harness.CSRByOpenSSL(t, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-521")},
		{"openssl Ed25519", harness.CSRByOpenSSL(t, "-newkey", "ed25519")},
	} {
		t.Run(row.name, func(t *testing.T) {
			issued := env.For(t).Issue(fmt.Sprint("odd", index), "ca", row.csr)
			issued.Verify(t)
			harness.ExpectEqual(t, "the list of names", issued.Leaf.DNSNames, "[a.example.com]")
		})
	}
}

func TestBadCSRFailsAndSaysWhy(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	env.DisableValidation() // the webhook would refuse most of these first
	plain := harness.CSR(t, "a.example.com")
	block, _ := pem.Decode(plain)
	encode := func(der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: der}) }

	for index, row := range []struct {
		name    string
		csr     []byte
		message string
	}{
		{"plain text", []byte("hello"), "not PEM"},
		{"DER", block.Bytes, "not PEM"},
		{"a certificate", issuer.Bytes("status.certificate"), `"CERTIFICATE"`},
		{"another request under another label", slices.Concat(bytes.ReplaceAll(harness.CSR(t, "approved.test"), []byte(block.Type), []byte("FOO")), plain), `of type "FOO" at line 1`},
		{"PEM cut short", plain[:len(plain)/2], "cut short"},
		{"DER cut short", encode(block.Bytes[:len(block.Bytes)-10]), "cut short"},
		{"oversized", harness.CSR(t, harness.ManyNames(9000)...), "256 KiB"},
		{"name changed after signing", encode(bytes.Replace(block.Bytes, []byte("a.example"), []byte("b.example"), 1)), "bad signature"},
		{"RSA 1024", harness.CSRByOpenSSL(t, "-newkey", "rsa:1024"), "weak key"},
		{"RSA 2047", harness.CSRByOpenSSL(t, "-newkey", "rsa:2047"), "weak key"},
		{"P-224", harness.CSRByOpenSSL(t, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-224"), "unsupported key"},
		{"Ed448", harness.CSRByOpenSSL(t, "-newkey", "ed448"), "unsupported key"},
		{"MD5", harness.CSRByOpenSSL(t, "-newkey", "rsa:2048", "-md5"), "signature algorithm"},
		{"no name at all", harness.CSRFrom(t, &x509.CertificateRequest{}, harness.NewKey(t)), "names nothing"},
	} {
		t.Run(row.name, func(t *testing.T) {
			env, name := env.For(t), fmt.Sprint("bad", index)
			env.Request(name, "ca", row.csr)
			env.WaitFailed(name, row.message)
		})
	}
	harness.ExpectEqual(t, "the count of signatures, the root's included", env.Signatures(key), 1)
}

func TestRequestForNoTimeFails(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	for name, duration := range map[string]string{"negative": "-1h", "tiny": "1ms"} {
		env.Request(name, "ca", harness.CSR(t, "a.example.com"), "duration: "+duration)
		env.WaitFailed(name, "duration")
	}
}
