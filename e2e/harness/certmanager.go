package harness

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// ManualApproval is a label that keeps cert-manager's approver off a CertificateRequest.
const ManualApproval = "e2e.test/manual-approval"

// The rights of cert-manager's own chart, in short. As there, it may approve requests only for its own issuers.
const certManagerRBAC = `
{apiVersion: v1, kind: Namespace, metadata: {name: cert-manager}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-manager, namespace: cert-manager}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cert-manager}
rules:
- apiGroups: [cert-manager.io]
  resources: [certificates, certificaterequests, issuers, clusterissuers, "*/status", "*/finalizers"]
  verbs: ["*"]
- {apiGroups: [cert-manager.io], resources: [signers], verbs: [approve], resourceNames: [issuers.cert-manager.io/*, clusterissuers.cert-manager.io/*]}
- {apiGroups: [""], resources: [secrets, events], verbs: ["*"]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cert-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cert-manager}
subjects: [{kind: ServiceAccount, name: cert-manager, namespace: cert-manager}]
`

// The first two webhooks are those of cert-manager's chart. Nothing serves the third, so it refuses all that it matches.
const certManagerWebhooks = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: cert-manager-webhook}
webhooks:
- name: webhook.cert-manager.io
  clientConfig: {url: "https://%[1]s/mutate", caBundle: %[2]s}
  rules: [{apiGroups: [cert-manager.io], apiVersions: [v1], operations: [CREATE], resources: [certificaterequests]}]
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: cert-manager-webhook}
webhooks:
- name: webhook.cert-manager.io
  clientConfig: {url: "https://%[1]s/validate", caBundle: %[2]s}
  rules: [{apiGroups: [cert-manager.io, acme.cert-manager.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*/*"]}]
  namespaceSelector: {matchExpressions: [{key: cert-manager.io/disable-validation, operator: NotIn, values: ["true"]}]}
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
- name: manual-approval.e2e.test
  clientConfig: {url: "https://%[1]s/refuse", caBundle: %[2]s}
  rules: [{apiGroups: [cert-manager.io], apiVersions: [v1], operations: [UPDATE], resources: [certificaterequests/status]}]
  objectSelector: {matchExpressions: [{key: ` + ManualApproval + `, operator: Exists}]}
  matchConditions: [{name: approver, expression: "request.userInfo.username == 'system:serviceaccount:cert-manager:cert-manager'"}]
  admissionReviewVersions: [v1]
  sideEffects: None
`

func goCommand(args ...string) (string, error) {
	out, err := Output(exec.Command("go", append([]string{"-C", RepoPath("e2e")}, args...)...))
	return strings.TrimSpace(out), err
}

// buildProgram brings a program of cmd/ up to date. Stamped with the commit, it would be linked again after each.
func buildProgram(name string) (path string, err error) {
	path = RepoPath(".tools", "go", name)
	_, err = goCommand("build", "-buildvcs=false", "-o", path, "./cmd/"+name)
	return path, err
}

var certManagerBinary = sync.OnceValues(func() (string, error) { return buildProgram("cert-manager") })

var certManagerSource = sync.OnceValues(func() (string, error) {
	if _, err := certManagerBinary(); err != nil { // building it downloads the module
		return "", err
	}
	return goCommand("list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager")
})

func (e *Env) installCertManagerAPI() {
	e.T.Helper()
	source, err := certManagerSource()
	Must(e.T, err)
	client, err := e.client("customresourcedefinitions")
	Must(e.T, err)
	for _, resource := range []string{"certificaterequests", "certificates", "clusterissuers", "issuers"} {
		text, err := os.ReadFile(filepath.Join(source, "deploy", "crds", "cert-manager.io_"+resource+".yaml"))
		Must(e.T, err)
		crd := &unstructured.Unstructured{}
		Must(e.T, yaml.Unmarshal(text, crd))
		// ACME is nine tenths of these schemas, which the API server and helm work through at each start.
		for _, version := range crd.Object["spec"].(map[string]any)["versions"].([]any) {
			unstructured.RemoveNestedField(version.(map[string]any), "schema", "openAPIV3Schema", "properties", "spec", "properties", "acme")
		}
		_, err = client.Create(context.Background(), crd, metav1.CreateOptions{})
		Must(e.T, err)
	}
	e.Apply(certManagerRBAC)
	e.WaitForCRDs()
}

// StartCertManager runs cert-manager, as its service account, with the flags of cmd/cert-manager.
// Only a cluster started with Options.NoCertManager needs it.
func (e *Env) StartCertManager(flags ...string) *Process {
	e.T.Helper()
	binary, err := certManagerBinary()
	Must(e.T, err)
	cmd := e.Command(binary, append(flags, "-kubeconfig="+e.KubeconfigFor("cert-manager", "cert-manager"))...)
	return StartProcess(e.T, cmd, e.path("cert-manager.log"))
}

func (e *Env) startCertManagerWithWebhook(flags ...string) {
	e.T.Helper()
	address := FreeAddress(e.T)
	e.certManager = e.StartCertManager(append(flags, "-webhook-address="+address, "-tls-cert="+e.TLSCertFile, "-tls-key="+e.TLSKeyFile)...)
	e.Applyf(certManagerWebhooks, address, base64.StdEncoding.EncodeToString(e.TLSCertPEM))
	e.certManager.WaitUntil(e.T, "cert-manager's webhook to refuse a Certificate with no name", func() error {
		err := e.DryRun(`{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: probe}, spec: {secretName: probe, issuerRef: {name: probe}}}`)
		switch {
		case err == nil:
			return errors.New("it was accepted")
		case strings.Contains(err.Error(), "denied the request"):
			return nil
		}
		return err
	})
}

// DisableValidation turns cert-manager's validating webhook off for the namespace, by cert-manager's
// own label, so that requests which it would refuse reach the controller.
func (e *Env) DisableValidation() {
	e.T.Helper()
	e.Patch("namespace/"+e.Namespace, `metadata: {labels: {cert-manager.io/disable-validation: "true"}}`)
	Eventually(e.T, "validation to be off", func() error {
		return e.DryRun(`{apiVersion: cert-manager.io/v1, kind: CertificateRequest, metadata: {name: probe}, spec: {request: AAAA, issuerRef: {name: probe}}}`)
	})
}
