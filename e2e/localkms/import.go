package localkms

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/aes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/binary"
	"slices"
	"sync"
	"time"
)

const (
	external               = "EXTERNAL"
	maxWrappedMaterialSize = 6144
)

// importParameters are those of CreateKey, GetParametersForImport and ImportKeyMaterial.
type importParameters struct {
	Origin, WrappingAlgorithm, WrappingKeySpec, ExpirationModel, ImportType string
	ImportToken, EncryptedKeyMaterial                                       []byte
	ValidTo                                                                 *float64
}

// AWS makes one for each token, which would take seconds here.
var wrappingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 4096)
	if err != nil {
		panic(err)
	}
	return key
})

func (r *request) importableKey() (*Key, *apiError) {
	key, err := r.changeKey(r.KeyID)
	if err == nil && !key.isExternal {
		return nil, refuse(Unsupported, "%s origin is AWS_KMS which is not valid for this operation.", key.ARN)
	}
	return key, err
}

func getParametersForImport(r *request) (any, *apiError) {
	if r.WrappingAlgorithm != "RSA_AES_KEY_WRAP_SHA_256" || r.WrappingKeySpec != "RSA_4096" {
		return nil, refuse(Validation, "the local KMS wraps only with RSA_AES_KEY_WRAP_SHA_256 and RSA_4096")
	}
	public, _ := x509.MarshalPKIXPublicKey(wrappingKey().Public()) // never fails for RSA
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	key, err := r.importableKey()
	if err != nil {
		return nil, err
	}
	token := newUUID()
	key.importTokens = append(key.importTokens, token)
	return object{"KeyId": key.ARN, "PublicKey": public, "ImportToken": []byte(token), "ParametersValidTo": time.Now().Add(24 * time.Hour).Unix()}, nil
}

func importKeyMaterial(r *request) (any, *apiError) {
	key, err := r.importableKey()
	switch {
	case err != nil:
		return nil, err
	case (r.ExpirationModel == "KEY_MATERIAL_DOES_NOT_EXPIRE") != (r.ValidTo == nil):
		return nil, refuse(Validation, "ValidTo is required, unless ExpirationModel is KEY_MATERIAL_DOES_NOT_EXPIRE, which forbids it")
	case r.ImportType != "" || len(r.EncryptedKeyMaterial) > maxWrappedMaterialSize:
		return nil, refuse(Validation, "ImportType is for symmetric keys, and EncryptedKeyMaterial has at most %d bytes", maxWrappedMaterialSize)
	case !slices.Contains(key.importTokens, string(r.ImportToken)):
		return nil, refuse(InvalidImportToken, "the token is not one of %s", key.ARN)
	}
	pkcs8 := unwrap(r.EncryptedKeyMaterial)
	if pkcs8 == nil {
		return nil, refuse(InvalidCiphertext, "the key material cannot be decrypted")
	}
	private := parseStrictly(pkcs8)
	if specOf(private) != key.material.spec {
		return nil, refuse(IncorrectKeyMaterial, "the key material is not a %s key in PKCS#8", key.material.spec)
	}
	imported, err := newMaterial(KeyOptions{Material: private, Usage: key.material.usage})
	if bound := key.material.spki; bound != nil && !bytes.Equal(bound, imported.spki) {
		err = cmp.Or(err, refuse(IncorrectKeyMaterial, "%s is bound to other key material", key.ARN))
	}
	if err != nil {
		return nil, err
	}
	if key.material.private == nil {
		key.material.private, key.material.spki = imported.private, imported.spki
	}
	key.info.MaterialExpires = r.ValidTo != nil
	if key.info.State == StatePendingImport {
		key.setState(StateEnabled)
	}
	return object{"KeyId": key.ARN}, nil
}

// parseStrictly takes only RFC 5208, which is version 1, with nothing after it and at most two primes.
func parseStrictly(der []byte) crypto.Signer {
	var header struct{ Version int }
	if rest, err := asn1.Unmarshal(der, &header); err != nil || len(rest) > 0 || header.Version != 0 {
		return nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(der) // nil after an error
	if key, isRSA := parsed.(*rsa.PrivateKey); isRSA && len(key.Primes) != 2 {
		return nil
	}
	signer, _ := parsed.(crypto.Signer)
	return signer
}

// unwrap opens an AES-256 key under RSA-OAEP, and with it the rest. It gives nil for anything else.
func unwrap(blob []byte) []byte {
	size := wrappingKey().Size()
	if len(blob) < size {
		return nil
	}
	aesKey, err := rsa.DecryptOAEP(sha256.New(), nil, wrappingKey(), blob[:size], nil)
	if err != nil || len(aesKey) != 32 {
		return nil
	}
	return unwrapPadded(aesKey, blob[size:])
}

// unwrapPadded is RFC 5649, which Go lacks, for more than eight bytes. Its test has OpenSSL do the wrapping.
func unwrapPadded(aesKey, wrapped []byte) []byte {
	cipher, err := aes.NewCipher(aesKey)
	if err != nil || len(wrapped) < 24 || len(wrapped)%8 != 0 {
		return nil
	}
	check, plain := binary.BigEndian.Uint64(wrapped), slices.Clone(wrapped[8:])
	blocks := len(plain) / 8
	for step := 6 * blocks; step > 0; step-- {
		part := plain[(step-1)%blocks*8:][:8]
		block := append(binary.BigEndian.AppendUint64(nil, check^uint64(step)), part...)
		cipher.Decrypt(block, block)
		check = binary.BigEndian.Uint64(block)
		copy(part, block[8:])
	}
	length := int(uint32(check))
	if check>>32 != 0xa65959a6 || (length+7)/8 != blocks || len(bytes.Trim(plain[length:], "\x00")) > 0 {
		return nil
	}
	return plain[:length]
}
