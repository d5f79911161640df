package consul_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// OpenShift runs this admission plugin, under which only those who may delete an object may change its owners.
func TestConsulKeysGoWithTheirAccountUnderOwnerReferencesPermissionEnforcement(t *testing.T) {
	env := harness.Private(t, harness.Options{
		Helm: consul.HelmArgs, NoController: true,
		APIServer: harness.APIServerOptions{Flags: []string{"--enable-admission-plugins=OwnerReferencesPermissionEnforcement"}},
	})
	consul.StartWebhook(env)
	startGarbageCollector(env)
	env.ReadyIssuer("ca")
	pod, name := consul.CreateWithCertificate(env, "web", "ca")
	consulWaitForOwner(env, "secret/"+name, "web")
	env.WaitCertificate(name)

	env.Apply("{apiVersion: v1, kind: Secret, metadata: {name: theirs}}")
	asController := "--as=system:serviceaccount:" + harness.ControllerNamespace + ":" + env.ServiceAccount()
	for _, secret := range []string{"theirs", name} {
		// The API server loads a new admission policy in its own time.
		harness.Eventually(t, "the controller to be refused", func() error {
			_, err := env.Kubectl("delete", "secret", secret, asController, "--dry-run=server")
			if err == nil || !strings.Contains(err.Error(), "kms-issuer may not delete Secrets") {
				return fmt.Errorf("deleting %s gave %v", secret, err)
			}
			return nil
		})
	}

	env.Delete("pod/" + pod.Name)
	env.Delete("serviceaccount/web")
	env.WaitGone("certificate/" + name)
	env.WaitGone("secret/" + name)
}

func startGarbageCollector(env *harness.Env) {
	collector := env.Command(harness.Tool(env.T, "kube-controller-manager"),
		"--kubeconfig="+env.Kubeconfig, "--controllers=garbage-collector-controller", "--leader-elect=false", "--secure-port=0")
	harness.StartProcess(env.T, collector, filepath.Join(harness.TempDir(env.T), "collector.log"))
}
