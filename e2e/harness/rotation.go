package harness

import (
	"crypto/x509"
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// StageRotation gives an issuer another key, and waits until that is staged.
func (e *Env) StageRotation(ref string, key *localkms.Key) Object {
	e.T.Helper()
	e.Patch(ref, "spec: {keyId: "+key.ARN+"}")
	return e.WaitCondition(ref, "Ready", "True", "Rotating")
}

// SwitchNow ends the overlap of a staged rotation, and restores the default for the next.
func (e *Env) SwitchNow(ref string) Object {
	e.T.Helper()
	e.Patch(ref, "spec: {rotation: {overlap: 0s}}")
	e.WaitCondition(ref, "Ready", "True", "Issued")
	e.Patch(ref, "spec: {rotation: null}")
	return e.WaitCondition(ref, "Ready", "True", "Issued")
}

// WaitForNewCACertificate waits until an issuer signs with a certificate other than old.
func (e *Env) WaitForNewCACertificate(ref string, old *x509.Certificate) *x509.Certificate {
	e.T.Helper()
	return e.WaitFor(ref, "to have a new certificate", func(issuer Object) error {
		if issuer.Cert("status.certificate").Equal(old) {
			return fmt.Errorf("it has the one until %s", old.NotAfter)
		}
		return nil
	}).Cert("status.certificate")
}

// SignedWith checks that key made the signature of cert.
func SignedWith(cert *x509.Certificate, key *localkms.Key) error {
	signer := x509.Certificate{PublicKey: key.Signer().Public()}
	return signer.CheckSignature(cert.SignatureAlgorithm, cert.RawTBSCertificate, cert.Signature)
}

// ExpectSignerIs issues a certificate, and checks that it verifies and that key signed it.
func (e *Env) ExpectSignerIs(request, issuer string, key *localkms.Key) Issued {
	e.T.Helper()
	issued := e.Issue(request, issuer, CSR(e.T, "a.test"))
	issued.Verify(e.T)
	if err := SignedWith(issued.Leaf, key); err != nil {
		e.T.Errorf("%s was not signed by the expected key: %v", request, err)
	}
	return issued
}

// LookAtKMSNow spares a test the wait for the next periodic check.
func (e *Env) LookAtKMSNow(ref string) {
	e.T.Helper()
	e.Patch(ref, fmt.Sprintf("metadata: {annotations: {looked: %q}}", time.Now()))
}

const (
	RetireAtOnce = "rotation: {overlap: 0s, retireAfter: 0s}"
	HeldByPods   = "a certificate that no Certificate holds"
)
