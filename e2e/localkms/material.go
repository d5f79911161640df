package localkms

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	_ "crypto/sha512" // registers SHA-384 and SHA-512
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
)

// Key specs.
const (
	RSA2048   = "RSA_2048"
	RSA3072   = "RSA_3072"
	RSA4096   = "RSA_4096"
	P256      = "ECC_NIST_P256"
	P384      = "ECC_NIST_P384"
	P521      = "ECC_NIST_P521"
	Ed25519   = "ECC_NIST_EDWARDS25519"
	MLDSA44   = "ML_DSA_44"
	MLDSA65   = "ML_DSA_65"
	MLDSA87   = "ML_DSA_87"
	Symmetric = "SYMMETRIC_DEFAULT"
)

// Key usages.
const (
	SignVerify     = "SIGN_VERIFY"
	EncryptDecrypt = "ENCRYPT_DECRYPT"
	KeyAgreement   = "KEY_AGREEMENT"
)

// SigningSpecs are the classical key specs that can sign.
var SigningSpecs = []string{RSA2048, RSA3072, RSA4096, P256, P384, P521, Ed25519}

const (
	pureEd25519      = "ED25519_SHA_512"
	prehashedEd25519 = "ED25519_PH_SHA_512"
	maxMessageBytes  = 4096
)

type keySpec struct {
	generate           func() (crypto.Signer, error)
	usages, algorithms []string
}

var keySpecs = map[string]keySpec{
	RSA2048: rsaSpec(2048),
	RSA3072: rsaSpec(3072),
	RSA4096: rsaSpec(4096),
	P256:    ecdsaSpec(elliptic.P256(), "ECDSA_SHA_256"),
	P384:    ecdsaSpec(elliptic.P384(), "ECDSA_SHA_384"),
	P521:    ecdsaSpec(elliptic.P521(), "ECDSA_SHA_512"),
	Ed25519: {
		generate: func() (crypto.Signer, error) {
			_, private, err := ed25519.GenerateKey(rand.Reader)
			return private, err
		},
		usages:     []string{SignVerify},
		algorithms: []string{pureEd25519, prehashedEd25519},
	},
	MLDSA44:   mlDSASpec(MLDSA44),
	MLDSA65:   mlDSASpec(MLDSA65),
	MLDSA87:   mlDSASpec(MLDSA87),
	Symmetric: {usages: []string{EncryptDecrypt}},
}

func rsaSpec(bits int) keySpec {
	return keySpec{
		generate: func() (crypto.Signer, error) { return rsa.GenerateKey(rand.Reader, bits) },
		usages:   []string{SignVerify, EncryptDecrypt},
		algorithms: []string{
			"RSASSA_PKCS1_V1_5_SHA_256", "RSASSA_PKCS1_V1_5_SHA_384", "RSASSA_PKCS1_V1_5_SHA_512",
			"RSASSA_PSS_SHA_256", "RSASSA_PSS_SHA_384", "RSASSA_PSS_SHA_512",
		},
	}
}

func ecdsaSpec(curve elliptic.Curve, algorithm string) keySpec {
	return keySpec{
		generate:   func() (crypto.Signer, error) { return ecdsa.GenerateKey(curve, rand.Reader) },
		usages:     []string{SignVerify, KeyAgreement},
		algorithms: []string{algorithm},
	}
}

// material is the part of a key that never changes once it is there, so it is used outside the server's lock.
type material struct {
	spec, usage string
	private     crypto.Signer
	spki        []byte
}

func newMaterial(options KeyOptions) (material, *apiError) {
	m := material{spec: cmp.Or(specOf(options.Material), options.Spec, P256), private: options.Material}
	spec, known := keySpecs[m.spec]
	if !known {
		return m, refuse(Validation, "the local KMS has no key spec %q", m.spec)
	}
	m.usage = cmp.Or(options.Usage, spec.usages[0])
	if !slices.Contains(spec.usages, m.usage) {
		return m, refuse(Validation, "KeyUsage %s is not compatible with KeySpec %s", m.usage, m.spec)
	}
	if options.isExternal && slices.Contains(MLDSASpecs, m.spec) {
		return m, refuse(Unsupported, "%s keys cannot be imported", m.spec)
	}
	if m.spec == Symmetric || options.isExternal {
		return m, nil
	}
	var err error
	if m.private == nil {
		m.private, err = spec.generate()
	}
	if key, isMLDSA := m.private.(mlDSAKey); isMLDSA {
		m.spki = key.spki
	} else if err == nil {
		m.spki, err = x509.MarshalPKIXPublicKey(m.private.Public())
	}
	if err != nil {
		return m, refuse(Internal, "%v", err)
	}
	return m, nil
}

func specOf(private crypto.Signer) string {
	switch key := private.(type) {
	case nil:
		return ""
	case *rsa.PrivateKey:
		return fmt.Sprintf("RSA_%d", key.N.BitLen())
	case *ecdsa.PrivateKey:
		return fmt.Sprintf("ECC_NIST_P%d", key.Params().BitSize)
	case ed25519.PrivateKey:
		return Ed25519
	default:
		return fmt.Sprintf("%T", key)
	}
}

func (m material) signingAlgorithms() []string {
	if m.usage != SignVerify {
		return nil
	}
	return keySpecs[m.spec].algorithms
}

// hasOlderName says whether CustomerMasterKeySpec can name the spec too.
func hasOlderName(spec string) bool { return spec != Ed25519 && !slices.Contains(MLDSASpecs, spec) }

// describe gives the fields that DescribeKey and GetPublicKey have in common.
func (m material) describe() object {
	fields := object{"KeySpec": m.spec, "KeyUsage": m.usage}
	if hasOlderName(m.spec) {
		fields["CustomerMasterKeySpec"] = m.spec
	}
	switch {
	case m.usage == SignVerify:
		fields["SigningAlgorithms"] = m.signingAlgorithms()
	case m.usage == KeyAgreement:
		fields["KeyAgreementAlgorithms"] = []string{"ECDH"}
	case m.spec == Symmetric:
		fields["EncryptionAlgorithms"] = []string{Symmetric}
	default:
		fields["EncryptionAlgorithms"] = []string{"RSAES_OAEP_SHA_1", "RSAES_OAEP_SHA_256"}
	}
	return fields
}

var hashesBySize = map[string]crypto.Hash{"256": crypto.SHA256, "384": crypto.SHA384, "512": crypto.SHA512}

func (m material) sign(algorithm, messageType string, message []byte) ([]byte, *apiError) {
	if len(message) == 0 || len(message) > maxMessageBytes {
		return nil, refuse(Validation, "Message has %d bytes; it must have 1 to %d", len(message), maxMessageBytes)
	}
	if !slices.Contains(m.signingAlgorithms(), algorithm) {
		return nil, refuse(InvalidKeyUsage, "a %s key with usage %s cannot sign with %q", m.spec, m.usage, algorithm)
	}
	hash := hashesBySize[algorithm[len(algorithm)-3:]]
	switch {
	case messageType == "RAW" && (algorithm == pureEd25519 || algorithm == mlDSA):
		hash = 0
	case algorithm == mlDSA:
		if messageType != "EXTERNAL_MU" || len(message) != muBytes {
			return nil, refuse(Validation, "%s takes RAW, or %d bytes of EXTERNAL_MU", algorithm, muBytes)
		}
	case messageType == "RAW" && algorithm != prehashedEd25519:
		hasher := hash.New()
		hasher.Write(message)
		message = hasher.Sum(nil)
	case messageType != "DIGEST" || algorithm == pureEd25519:
		return nil, refuse(Validation, "MessageType %s is not valid for %s", messageType, algorithm)
	case len(message) != hash.Size():
		return nil, refuse(Validation, "a digest of %d bytes does not fit %s", len(message), algorithm)
	}
	var options crypto.SignerOpts = hash
	if strings.HasPrefix(algorithm, "RSASSA_PSS_") {
		options = &rsa.PSSOptions{Hash: hash, SaltLength: rsa.PSSSaltLengthEqualsHash}
	}
	if messageType == "EXTERNAL_MU" {
		options = externalMu{}
	}
	signature, err := m.private.Sign(rand.Reader, message, options)
	if err != nil {
		return nil, refuse(Internal, "%v", err)
	}
	return signature, nil
}
