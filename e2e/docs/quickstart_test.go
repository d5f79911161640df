package docs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestREADMEQuotesTheQuickstart(t *testing.T) {
	if !strings.Contains(harness.ReadFile(t, "README.md"), "```yaml\n"+harness.ReadFile(t, harness.Quickstart)+"```\n") {
		t.Errorf("README.md must hold %s, unchanged, as one yaml block", harness.Quickstart)
	}
}

// What `cargo install` leaves is the one file, so it must need nothing from the checkout.
func TestBinaryAloneRunsTheQuickstart(t *testing.T) {
	env := harness.Private(t, harness.Options{NoChart: true, Defaults: true}).In("default")
	installed := filepath.Join(env.Dir, "kms-issuer")
	_, err := harness.Output(env.Command("cp", harness.Binary(t), installed))
	harness.Must(t, err)

	_, err = harness.Output(env.Command("sh", "-c", "./kms-issuer crds | kubectl apply -f -"))
	harness.Must(t, err)
	env.WaitForCRDs()
	env.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: approve-kms}
rules: [{apiGroups: [cert-manager.io], resources: [signers], verbs: [approve], resourceNames: [kmsissuers.cert-manager.skyscanner.net/*]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: approve-kms}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: approve-kms}
subjects: [{kind: ServiceAccount, name: cert-manager, namespace: cert-manager}]`)
	env.StartController(harness.ControllerOptions{
		Binary: installed, Kubeconfig: env.Kubeconfig,
		Flags: []string{"--local-aws-endpoint=" + env.KMS.URL()},
		Env:   []string{"AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"},
	})

	_, err = env.Kubectl("apply", "-f", harness.RepoPath(harness.Quickstart))
	harness.Must(t, err)

	issued := env.WaitCertificate("web")
	issued.Verify(t)
	harness.ExpectKey(t, issued.Roots[0], env.KMS.Key("alias/example-ca").Signer())
	_, err = harness.MutualTLS(issued, issued, "web.example.com")
	harness.Must(t, err)
}
