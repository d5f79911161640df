package certificates

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestEveryKeySpecAndAlgorithmSatisfiesOutsideVerifiers(t *testing.T) {
	t.Parallel()
	rsa := map[string]x509.SignatureAlgorithm{
		"":                          x509.SHA256WithRSA,
		"RSASSA_PKCS1_V1_5_SHA_256": x509.SHA256WithRSA,
		"RSASSA_PKCS1_V1_5_SHA_384": x509.SHA384WithRSA,
		"RSASSA_PKCS1_V1_5_SHA_512": x509.SHA512WithRSA,
		"RSASSA_PSS_SHA_256":        x509.SHA256WithRSAPSS,
		"RSASSA_PSS_SHA_384":        x509.SHA384WithRSAPSS,
		"RSASSA_PSS_SHA_512":        x509.SHA512WithRSAPSS,
	}
	for spec, algorithms := range map[string]map[string]x509.SignatureAlgorithm{
		localkms.RSA2048: rsa,
		localkms.RSA3072: rsa,
		localkms.RSA4096: rsa,
		localkms.P256:    {"": x509.ECDSAWithSHA256, "ECDSA_SHA_256": x509.ECDSAWithSHA256},
		localkms.P384:    {"": x509.ECDSAWithSHA384, "ECDSA_SHA_384": x509.ECDSAWithSHA384},
		localkms.P521:    {"": x509.ECDSAWithSHA512, "ECDSA_SHA_512": x509.ECDSAWithSHA512},
		localkms.Ed25519: {"": x509.PureEd25519, "ED25519_SHA_512": x509.PureEd25519},
	} {
		t.Run(spec, func(t *testing.T) {
			env := harness.Shared(t)
			key := env.Key(localkms.KeyOptions{Spec: spec})
			for algorithm, want := range algorithms {
				t.Run(cmp.Or(algorithm, "default"), func(t *testing.T) {
					env := env.For(t).NewNamespace()
					env.Issuer("ca", key.ARN, "signatureAlgorithm: "+algorithm)
					issued := env.Issue("leaf", "ca", harness.CSR(t, "a.example.com"))
					root := issued.Roots[0]

					harness.ExpectEqual(t, "the root's algorithm", root.SignatureAlgorithm, want)
					harness.ExpectEqual(t, "the leaf's algorithm", issued.Leaf.SignatureAlgorithm, want)
					harness.ExpectKey(t, root, key.Signer())
					issued.Verify(t)
					harness.Lint(t, root, issued.Leaf)
				})
			}
		})
	}
}

// The CSRs come from cert-manager itself, and each is then sent to a CA of every key spec.
func TestEveryCSRKeyIsSignedUnderEveryCAKey(t *testing.T) {
	env := harness.Shared(t)
	csrKeys := map[string]string{
		"rsa2048": "privateKey: {algorithm: RSA, size: 2048}",
		"rsa3072": "privateKey: {algorithm: RSA, size: 3072}",
		"rsa4096": "privateKey: {algorithm: RSA, size: 4096}",
		"rsa-512": "{privateKey: {algorithm: RSA}, signatureAlgorithm: SHA512WithRSA}",
		"p256":    "privateKey: {algorithm: ECDSA, size: 256}",
		"p384":    "privateKey: {algorithm: ECDSA, size: 384}",
		"p521":    "privateKey: {algorithm: ECDSA, size: 521}",
		"ed25519": "privateKey: {algorithm: Ed25519}",
		// cert-manager lets any hash go with any curve.
		"p256-512": "{privateKey: {algorithm: ECDSA, size: 256}, signatureAlgorithm: ECDSAWithSHA512}",
		"p384-256": "{privateKey: {algorithm: ECDSA, size: 384}, signatureAlgorithm: ECDSAWithSHA256}",
		"p521-256": "{privateKey: {algorithm: ECDSA, size: 521}, signatureAlgorithm: ECDSAWithSHA256}",
		"p521-384": "{privateKey: {algorithm: ECDSA, size: 521}, signatureAlgorithm: ECDSAWithSHA384}",
	}
	for index, spec := range localkms.SigningSpecs {
		env.Issuer(fmt.Sprint("ca", index), env.Key(localkms.KeyOptions{Spec: spec}).ARN)
	}
	for name, spec := range csrKeys {
		env.Certificate(name, "ca0", "dnsNames: [a.example.com]", spec)
	}
	for name := range csrKeys {
		t.Run(name, func(t *testing.T) {
			env := env.For(t)
			key := env.WaitCertificate(name).TLS.PrivateKey.(crypto.Signer)
			csr := env.Get("certificaterequest/" + name + "-" + env.Get("certificate/"+name).Str("status.revision")).Bytes("spec.request")
			for index := range localkms.SigningSpecs {
				env.Request(fmt.Sprint(name, "-ca", index), fmt.Sprint("ca", index), csr)
			}
			for index := range localkms.SigningSpecs {
				issued := env.WaitIssued(fmt.Sprint(name, "-ca", index))
				harness.ExpectKey(t, issued.Leaf, key)
				issued.Verify(t)
				harness.Lint(t, issued.Leaf)
			}
		})
	}
}

func TestEd25519CARefusesACertificateTooLargeForKMS(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key(localkms.KeyOptions{Spec: localkms.Ed25519})
	env.WaitReady(env.Issuer("ed25519", key.ARN).Ref())
	env.ReadyIssuer("p256")
	csr := harness.CSR(t, harness.ManyNames(300)...)

	env.Request("refused", "ed25519", csr)

	env.WaitFailed("refused", "4096", "Ed25519")
	harness.ExpectEqual(t, "the count of signatures, the root's included", env.Signatures(key), 1)
	harness.ExpectEqual(t, "the count of names under a P-256 CA", len(env.Issue("signed", "p256", csr).Leaf.DNSNames), 300)
}
