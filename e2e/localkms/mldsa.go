package localkms

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// MLDSASpecs are the post-quantum key specs. Go cannot verify what they sign, so they are not among SigningSpecs.
var MLDSASpecs = []string{MLDSA44, MLDSA65, MLDSA87}

// OpenSSL is the program that holds ML-DSA keys, since Go has none. It must be 3.5 or later.
var OpenSSL = "openssl"

const (
	mlDSA   = "ML_DSA_SHAKE_256"
	muBytes = 64
)

// mlDSAKey signs a whole message, or with externalMu its μ.
type mlDSAKey struct{ pem, spki []byte }

type externalMu struct{ crypto.Hash }

func mlDSASpec(name string) keySpec {
	generate := func() (crypto.Signer, error) {
		private, err := openSSL(nil, "genpkey", "-algorithm", strings.ReplaceAll(name, "_", "-"))
		if err != nil {
			return nil, err
		}
		spki, err := openSSL(private, "pkey", "-pubout", "-outform", "DER")
		return mlDSAKey{private, spki}, err
	}
	return keySpec{generate: generate, usages: []string{SignVerify}, algorithms: []string{mlDSA}}
}

// Public gives a DER SubjectPublicKeyInfo.
func (k mlDSAKey) Public() crypto.PublicKey { return k.spki }

func (k mlDSAKey) Sign(_ io.Reader, message []byte, options crypto.SignerOpts) ([]byte, error) {
	// OpenSSL must know the message's size, so it takes no pipe.
	file, err := os.CreateTemp("", "localkms-*")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(message)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	args := []string{"pkeyutl", "-sign", "-inkey", "/dev/stdin", "-in", file.Name()}
	if _, isMu := options.(externalMu); isMu {
		args = append(args, "-pkeyopt", "mu:1")
	}
	return openSSL(k.pem, args...)
}

func openSSL(stdin []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(OpenSSL, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("ML-DSA needs OpenSSL 3.5 or later, from hack/install-tools: %w: %s", err, &stderr)
	}
	return output, nil
}
