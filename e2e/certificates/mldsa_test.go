package certificates

import (
	"crypto/x509"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// mlDSAIssuer has a KMSKey make its key.
func mlDSAIssuer(env *harness.Env, name, keySpec string, specs ...string) harness.Object {
	key := env.KeyOfKMSKey(env.ApplyKMSKey("$NS-"+name, "customerMasterKeySpec: "+keySpec))
	return env.WaitReady(env.Issuer(name, key.ARN, specs...).Ref())
}

func TestOpenSSLConnectsOnAnAllMLDSAChainUntilALeafIsRevoked(t *testing.T) {
	env, dir := harness.Shared(t), t.TempDir()
	openssl := harness.OpenSSLIn(t, dir)
	// cert-manager's webhook cannot check the signature of such a CSR.
	env.DisableValidation()
	mlDSAIssuer(env, "root", localkms.MLDSA87, "crl: {}")
	mlDSAIssuer(env, "ca", localkms.MLDSA65, harness.ChildOf("root"), harness.WithCRL("crls"), "policy: {allowedKeys: [ML_DSA_44, ML_DSA_87]}")
	csr := func(name, algorithm string) []byte {
		return []byte(openssl(fmt.Sprintf("req -new -noenc -newkey %s -keyout %s.key -subj /CN=%[2]s -addext subjectAltName=DNS:%[2]s.test", algorithm, name)))
	}
	issue := func(name, algorithm string) harness.Issued {
		issued := env.Issue(name, "ca", csr(name, algorithm), "usages: [digital signature, key encipherment, key agreement, server auth, client auth]")
		issued.Verify(t)
		harness.ExpectEqual(t, "the key usage", issued.Leaf.KeyUsage, x509.KeyUsageDigitalSignature)
		harness.WriteFile(t, dir, name+".pem", harness.CertsPEM(issued.Chain...))
		return issued
	}
	issue("server", "ML-DSA-87")
	client := issue("client", "ML-DSA-44")
	env.Request("unlisted", "ca", csr("unlisted", "ML-DSA-65"))
	env.WaitFailed("unlisted", "ML_DSA_65", "allowedKeys")

	handshake := func(crls harness.CRLs) (string, error) {
		harness.WriteFile(t, dir, "trusted.pem", append(harness.CertsPEM(client.Roots...), crls.PEM()...))
		address := harness.FreeAddress(t)
		side := func(command, name string) *exec.Cmd {
			flags := " -tls1_3 -CAfile trusted.pem -crl_check_all -verify_return_error -cert %[1]s.pem -cert_chain %[1]s.pem -key %[1]s.key"
			cmd := exec.Command(harness.Tool(t, "openssl"), strings.Fields(command+fmt.Sprintf(flags, name))...)
			cmd.Dir, cmd.Stdin = dir, strings.NewReader("GET / HTTP/1.0\r\n\r\n")
			return cmd
		}
		server := harness.StartProcess(t, side("s_server -www -Verify 3 -accept "+address, "server"), filepath.Join(t.TempDir(), "server.log"))
		server.WaitUntil(t, "OpenSSL to listen", func() error {
			if !strings.Contains(server.Logs(), "ACCEPT") {
				return fmt.Errorf("it printed %q", server.Logs())
			}
			return nil
		})
		return harness.Output(side("s_client -ign_eof -verify_hostname server.test -connect "+address, "client"))
	}
	page, err := handshake(env.WaitForCRLs("crls", 2))
	harness.Must(t, err)
	harness.ExpectContains(t, page, "TLSv1.3", "Peer signature type: mldsa87", "HTTP/1.0 200 ok", "Subject: CN=client")

	env.Revoke("ca", client.Leaf)
	_, err = handshake(env.WaitForCRLs("crls", 2, client.Leaf))
	harness.ExpectContains(t, fmt.Sprint(err), "alert certificate revoked")
}

func TestCertManagerStoresAClassicalLeafUnderMixedCAs(t *testing.T) {
	env := harness.Shared(t)
	mlDSAIssuer(env, "root", localkms.MLDSA44)
	env.ReadyIssuer("classical", harness.ChildOf("root"))
	mlDSAIssuer(env, "ca", localkms.MLDSA87, harness.ChildOf("classical"))

	// The names alone are above the 4,096 bytes that KMS would take of a whole message.
	env.Certificate("web", "ca", "dnsNames: ["+strings.Join(harness.ManyNames(200), ", ")+"]", "keystores: {pkcs12: {create: true, password: changeit}}")
	issued := env.WaitCertificate("web")
	issued.Verify(t)
	harness.ExpectCommonNames(t, append(issued.Chain[1:], issued.Roots...), "ca", "classical", "root")
	harness.ExpectEqual(t, "the leaf's key", issued.Leaf.PublicKeyAlgorithm, x509.ECDSA)
	harness.ExpectEqual(t, "whether there is a keystore", len(env.Get("secret/web").Bytes("data.keystore.p12")) > 0, true)
	env.WaitForCounts("kmsissuer/ca", harness.Counts{Total: 1})
}
