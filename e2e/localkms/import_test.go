package localkms_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// wrap follows AWS's own instructions, which use OpenSSL.
func wrap(t *testing.T, parameters *kms.GetParametersForImportOutput, material []byte) []byte {
	aesKey := []byte(rand.Text() + "012345")
	file := filepath.Join(t.TempDir(), "material")
	must(0, os.WriteFile(file, material, 0o600))
	cmd := exec.Command("../../.tools/bin/openssl", "enc", "-id-aes256-wrap-pad", "-K", hex.EncodeToString(aesKey), "-iv", "A65959A6", "-in", file)
	public := must(x509.ParsePKIXPublicKey(parameters.PublicKey)).(*rsa.PublicKey)
	return append(must(rsa.EncryptOAEP(sha256.New(), rand.Reader, public, aesKey, nil)), must(cmd.Output())...)
}

func TestImportTakesOnlyWhatAWSTakes(t *testing.T) {
	server, client := start(t)
	create := func(spec types.KeySpec) (*kms.CreateKeyOutput, error) {
		return client.CreateKey(ctx, &kms.CreateKeyInput{KeySpec: spec, KeyUsage: localkms.SignVerify, Origin: "EXTERNAL"})
	}
	parametersOf := func(arn *string) (*kms.GetParametersForImportOutput, error) {
		return client.GetParametersForImport(ctx, &kms.GetParametersForImportInput{KeyId: arn, WrappingAlgorithm: "RSA_AES_KEY_WRAP_SHA_256", WrappingKeySpec: "RSA_4096"})
	}
	arn, otherARN := must(create(localkms.P256)).KeyMetadata.Arn, must(create(localkms.P256)).KeyMetadata.Arn
	parameters := must(parametersOf(arn))
	send := func(material []byte, edit func(*kms.ImportKeyMaterialInput)) error {
		input := &kms.ImportKeyMaterialInput{
			KeyId: arn, ImportToken: parameters.ImportToken, EncryptedKeyMaterial: wrap(t, parameters, material), ExpirationModel: "KEY_MATERIAL_DOES_NOT_EXPIRE",
		}
		if edit != nil {
			edit(input)
		}
		return errorOf(client.ImportKeyMaterial(ctx, input))
	}
	another := func(curve elliptic.Curve) []byte {
		return must(x509.MarshalPKCS8PrivateKey(must(ecdsa.GenerateKey(curve, rand.Reader))))
	}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	pkcs8 := must(x509.MarshalPKCS8PrivateKey(key))

	expect(t, "ML-DSA", errorOf(create(localkms.MLDSA44)), localkms.Unsupported)
	expect(t, "a key that KMS made", errorOf(parametersOf(&server.MustCreateKey(localkms.KeyOptions{}).ARN)), localkms.Unsupported)
	expect(t, "an empty key's public key", errorOf(client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: arn})), localkms.InvalidState)
	expect(t, "SEC1", send(must(x509.MarshalECPrivateKey(key)), nil), localkms.IncorrectKeyMaterial)
	expect(t, "another curve", send(another(elliptic.P384()), nil), localkms.IncorrectKeyMaterial)
	expect(t, "another key's token", send(pkcs8, func(in *kms.ImportKeyMaterialInput) { in.KeyId = otherARN }), localkms.InvalidImportToken)
	expect(t, "no end", send(pkcs8, func(in *kms.ImportKeyMaterialInput) { in.ExpirationModel = "" }), localkms.Validation)
	expect(t, "a flipped bit", send(pkcs8, func(in *kms.ImportKeyMaterialInput) { in.EncryptedKeyMaterial[600] ^= 1 }), localkms.InvalidCiphertext)
	expect(t, "the key", send(pkcs8, nil), "")
	expect(t, "the key again", send(pkcs8, nil), "")
	expect(t, "another key after it", send(another(elliptic.P256()), nil), localkms.IncorrectKeyMaterial)
	if imported := server.Key(*arn); !key.Equal(imported.Signer()) || imported.Info().State != localkms.StateEnabled {
		t.Errorf("the key was not imported: %+v", imported.Info())
	}
}
