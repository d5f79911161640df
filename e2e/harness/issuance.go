package harness

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// Key makes a key in the local KMS. With no options it is a P-256 signing key.
func (e *Env) Key(options ...localkms.KeyOptions) *localkms.Key {
	e.T.Helper()
	chosen := append(options, localkms.KeyOptions{})[0]
	chosen.Alias = e.expand(chosen.Alias)
	key, err := e.KMS.CreateKey(chosen)
	Must(e.T, err)
	return key
}

// Signatures counts the Sign calls for a key, failed ones too.
func (e *Env) Signatures(key *localkms.Key) int {
	return e.KMS.Count(localkms.Match{Operation: "Sign", Key: key.ARN})
}

var kinds = map[string]string{"kmsissuer": "KMSIssuer", "kmsclusterissuer": "KMSClusterIssuer", "kmskey": "KMSKey"}

// splitRef reads "name" as a KMSIssuer, and "kind/name" as any kind of our group.
func splitRef(ref string) (kind, name string) {
	kind, name, found := strings.Cut(ref, "/")
	if !found {
		return "KMSIssuer", ref
	}
	return cmp.Or(kinds[strings.ToLower(kind)], kind), name
}

// merged joins YAML maps at their top level; later keys win, and null removes one.
func (e *Env) merged(specs ...string) string {
	e.T.Helper()
	all := map[string]any{}
	for _, spec := range specs {
		var fields map[string]any
		Must(e.T, yaml.UnmarshalStrict([]byte(spec), &fields))
		maps.Copy(all, fields)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	text, err := json.Marshal(all)
	Must(e.T, err)
	return string(text)
}

// Manifest writes one of our resources: ref is "name" for a KMSIssuer, or "kind/name". The specs are YAML maps, joined.
func (e *Env) Manifest(ref string, specs ...string) string {
	e.T.Helper()
	kind, name := splitRef(ref)
	return fmt.Sprintf("{apiVersion: %s/v1alpha1, kind: %s, metadata: {name: %q}, spec: %s}", Group, kind, name, e.merged(specs...))
}

// Issuer applies an issuer of that key, whose common name is its own name unless the specs give another.
func (e *Env) Issuer(ref, keyID string, specs ...string) Object {
	e.T.Helper()
	_, name := splitRef(ref)
	return e.Apply(e.Manifest(ref, append([]string{fmt.Sprintf("{keyId: %q, commonName: %q}", keyID, name)}, specs...)...))
}

// ReadyIssuer makes a P-256 key and an issuer of it, and waits until that is Ready.
// Under Options.Defaults, a KMSIssuer's key is a GivenKey.
func (e *Env) ReadyIssuer(ref string, specs ...string) (Object, *localkms.Key) {
	e.T.Helper()
	var key *localkms.Key
	if e.hasDefaults && !strings.HasPrefix(strings.ToLower(ref), "kmsclusterissuer/") {
		key = e.GivenKey()
	} else {
		key = e.Key()
	}
	return e.WaitReady(e.Issuer(ref, key.ARN, specs...).Ref()), key
}

func issuerRef(ref string) string {
	kind, name := splitRef(ref)
	return fmt.Sprintf("issuerRef: {group: %s, kind: %q, name: %q}", Group, kind, name)
}

// Certificate applies a Certificate whose Secret has the same name. Its key is P-256 unless the specs say otherwise.
func (e *Env) Certificate(name, issuer string, specs ...string) Object {
	e.T.Helper()
	defaults := []string{issuerRef(issuer), fmt.Sprintf("{secretName: %q, privateKey: {algorithm: ECDSA}}", name)}
	return e.Applyf("{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: %q}, spec: %s}", name, e.merged(append(defaults, specs...)...))
}

// Issued is the result of a request, or the content of a TLS Secret.
type Issued struct {
	Leaf  *x509.Certificate
	Chain []*x509.Certificate // the leaf, then intermediates
	Roots []*x509.Certificate
	TLS   tls.Certificate // only from a Secret
}

// Verify fails the test unless Go and OpenSSL accept the chain under its roots.
func (i Issued) Verify(t T) {
	t.Helper()
	Verify(t, i.Chain, i.Roots)
}

// WaitCertificate waits until cert-manager has finished with a Certificate, and reads its Secret.
// Ready is not enough: cert-manager may write the Secret again until its own cache shows Issuing gone,
// which is when it drops the name of the next key.
func (e *Env) WaitCertificate(name string) Issued {
	e.T.Helper()
	certificate := e.WaitFor("certificate/"+name, "to be Ready and no longer Issuing", func(certificate Object) error {
		ready := certificate.Condition("Ready")
		isIssuing := certificate.Condition("Issuing").Status == "True" || certificate.Str("status.nextPrivateKeySecretName") != ""
		if isIssuing || ready.Status != "True" || ready.ObservedGeneration != certificate.GetGeneration() {
			return errors.New("it is not")
		}
		return nil
	})
	return e.TLSSecret(certificate.Str("spec.secretName"))
}

// TLSSecret reads a Secret, and checks that its key fits its certificate.
func (e *Env) TLSSecret(name string) Issued {
	e.T.Helper()
	secret := e.Get("secret/" + name)
	pair, err := tls.X509KeyPair(secret.Bytes("data.tls.crt"), secret.Bytes("data.tls.key"))
	Must(e.T, err)
	return Issued{Leaf: pair.Leaf, Chain: secret.Certs("data.tls.crt"), Roots: secret.Certs("data.ca.crt"), TLS: pair}
}

// Request applies a CertificateRequest, which cert-manager's approver will approve. The specs add to its spec.
func (e *Env) Request(name, issuer string, csr []byte, specs ...string) Object {
	e.T.Helper()
	return e.request(name, "{}", issuer, csr, specs)
}

// UnapprovedRequest is Request, but leaves the verdict to Approve or Deny.
func (e *Env) UnapprovedRequest(name, issuer string, csr []byte, specs ...string) Object {
	e.T.Helper()
	return e.request(name, "{"+ManualApproval+": 'true'}", issuer, csr, specs)
}

func (e *Env) request(name, labels, issuer string, csr []byte, specs []string) Object {
	e.T.Helper()
	encoded, err := json.Marshal(csr)
	Must(e.T, err)
	spec := e.merged(append([]string{issuerRef(issuer), "request: " + string(encoded)}, specs...)...)
	return e.Applyf("{apiVersion: cert-manager.io/v1, kind: CertificateRequest, metadata: {name: %q, labels: %s}, spec: %s}", name, labels, spec)
}

// Approve approves a CertificateRequest.
func (e *Env) Approve(name string) Object {
	e.T.Helper()
	return e.AddCondition("certificaterequest/"+name, Condition{Type: "Approved", Status: "True", Reason: "e2e", Message: "Approved by the test"})
}

// Deny denies a CertificateRequest.
func (e *Env) Deny(name string) Object {
	e.T.Helper()
	return e.AddCondition("certificaterequest/"+name, Condition{Type: "Denied", Status: "True", Reason: "e2e", Message: "Denied by the test"})
}

// AddCondition writes one condition as another controller would, leaving the others.
func (e *Env) AddCondition(ref string, condition Condition) Object {
	e.T.Helper()
	object := e.Get(ref)
	client, name, err := e.resolve(ref)
	Must(e.T, err)
	body := fmt.Sprintf("{apiVersion: %s, kind: %s, status: {conditions: [{type: %q, status: %q, reason: %q, message: %q, lastTransitionTime: %q}]}}",
		object.GetAPIVersion(), object.GetKind(), condition.Type, condition.Status, condition.Reason, condition.Message, time.Now().UTC().Format(time.RFC3339))
	stored, err := client.Patch(context.Background(), name, types.ApplyPatchType, []byte(body),
		metav1.PatchOptions{FieldManager: fieldManager + "-" + condition.Type, Force: new(true)}, "status")
	Must(e.T, err)
	return Object{stored, e.T}
}

// WaitIssued waits until a CertificateRequest is Issued. It fails at once if the request ends otherwise.
func (e *Env) WaitIssued(name string) Issued {
	e.T.Helper()
	request := e.WaitCondition("certificaterequest/"+name, "Ready", "True", "Issued")
	return Issued{Leaf: request.Cert("status.certificate"), Chain: request.Certs("status.certificate"), Roots: request.Certs("status.ca")}
}

// WaitFailed waits until a CertificateRequest has Failed with all of the parts in its message, and checks for its failureTime.
func (e *Env) WaitFailed(name string, messageParts ...string) Object {
	e.T.Helper()
	request := e.WaitNotReady("certificaterequest/"+name, "Failed", messageParts...)
	if request.Str("status.failureTime") == "" || request.Str("status.certificate") != "" {
		e.T.Errorf("a Failed request needs a failureTime and no certificate:\n%s", request)
	}
	return request
}

// Issue is Request, then WaitIssued.
func (e *Env) Issue(name, issuer string, csr []byte, specs ...string) Issued {
	e.T.Helper()
	e.Request(name, issuer, csr, specs...)
	return e.WaitIssued(name)
}

// ExpectRequestWaits applies a request, and checks that it is left Pending.
func (e *Env) ExpectRequestWaits(name, issuer string) {
	e.T.Helper()
	e.WaitNotReady(e.Request(name, issuer, CSR(e.T, "a.test")).Ref(), "Pending")
}
