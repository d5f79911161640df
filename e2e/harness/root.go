package harness

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// RootAccount holds a Root's key. Clusters are in localkms.DefaultAccount.
const RootAccount = "999988887777"

// Root is a root outside every cluster: a key in an account of its own, and a folder for `kms-issuer root`.
type Root struct {
	T   T
	Dir string
	KMS *localkms.Server
	Key *localkms.Key
	// Operator is who runs the commands.
	Operator localkms.Credentials
}

// NewRoot makes the key, but does not run `root create`.
func NewRoot(t T, kms *localkms.Server, options ...localkms.KeyOptions) *Root {
	t.Helper()
	chosen := append(options, localkms.KeyOptions{})[0]
	chosen.Account = cmp.Or(chosen.Account, RootAccount)
	key, err := kms.CreateKey(chosen)
	Must(t, err)
	operator := kms.AddUser(localkms.Identity{
		Name: "operator-" + key.ID, Account: chosen.Account, Actions: []string{"kms:GetPublicKey", "kms:Sign", "s3:GetObject", "s3:PutObject", "s3:ListBucket"},
	})
	return &Root{t, filepath.Join(TempDir(t), "root"), kms, key, operator}
}

// Create runs `root create`.
func (r *Root) Create(commonName string, flags ...string) *Root {
	r.T.Helper()
	r.Run(nil, append([]string{"create", "--key-id", r.Key.ARN, "--common-name", commonName}, flags...)...)
	return r
}

// Command prepares `kms-issuer root ARGS --dir DIR`, with no cluster and no terminal.
func (r *Root) Command(stdin []byte, args ...string) *exec.Cmd {
	r.T.Helper()
	cmd := exec.Command(Binary(r.T), slices.Concat([]string{"root"}, args, []string{"--dir", r.Dir, patientWithKMS})...)
	cmd.Dir = filepath.Dir(r.Dir)
	cmd.Env = append(r.KMS.Env(r.Operator), "HOME="+cmd.Dir, "KUBECONFIG="+filepath.Join(cmd.Dir, "no-kubeconfig"))
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Run expects the command to succeed, and gives its standard output.
func (r *Root) Run(stdin []byte, args ...string) []byte {
	r.T.Helper()
	output, err := Output(r.Command(stdin, args...))
	Must(r.T, err)
	return []byte(output)
}

// Patch is the pipe of the manual: `kubectl get -o yaml | kms-issuer root ARGS --yes -o patch | kubectl patch`.
func (r *Root) Patch(env *Env, ref string, args ...string) {
	r.T.Helper()
	issuer, err := env.Kubectl("get", ref, "-o", "yaml")
	Must(r.T, err)
	env.KubectlPatch(ref, r.Run([]byte(issuer), append(args, "--yes", "-o", "patch")...))
}

// KubectlPatch has kubectl read a merge patch from its standard input.
func (e *Env) KubectlPatch(ref string, patch []byte) {
	e.T.Helper()
	cmd := e.Command(Tool(e.T, "kubectl"), "--namespace", e.Namespace, "patch", ref, "--type=merge", "--patch-file=/dev/stdin")
	cmd.Stdin = bytes.NewReader(patch)
	_, err := Output(cmd)
	Must(e.T, err)
}

// Enrol waits for an issuer's CSR, has the root sign it, and waits until the issuer is Ready.
func (r *Root) Enrol(env *Env, ref string, flags ...string) Object {
	r.T.Helper()
	env.WaitNotReady(ref, "AwaitingChain")
	r.Patch(env, ref, append([]string{"sign", "-"}, flags...)...)
	return env.WaitReady(ref)
}

// Path is that of a file in the folder.
func (r *Root) Path(name string) string { return filepath.Join(r.Dir, name) }

// File reads a file of the folder.
func (r *Root) File(name string) []byte {
	r.T.Helper()
	content, err := os.ReadFile(r.Path(name))
	Must(r.T, err)
	return content
}

// Cert reads root.pem.
func (r *Root) Cert() *x509.Certificate {
	r.T.Helper()
	return ParseCerts(r.T, r.File("root.pem"))[0]
}

// CRL reads root.crl, and checks its signature.
func (r *Root) CRL() *x509.RevocationList {
	r.T.Helper()
	block, _ := pem.Decode(r.File("root.crl"))
	if block == nil {
		r.T.Fatalf("root.crl is not PEM")
	}
	crl, err := x509.ParseRevocationList(block.Bytes)
	Must(r.T, err)
	if hasMLDSA(r.Cert()) {
		OpenSSLIn(r.T, r.Dir)("verify -crl_check -CRLfile root.crl -trusted root.pem root.pem")
	} else {
		Must(r.T, crl.CheckSignatureFrom(r.Cert()))
	}
	return crl
}
