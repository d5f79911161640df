package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The steps share one cluster, and each starts from what the one before left.
func TestInstallAndUninstall(t *testing.T) {
	cluster := harness.Private(t, harness.Options{NoChart: true, Defaults: true})
	step := harness.InstallSteps(t, cluster)

	step("helm installs issuers of both kinds that cert-manager may approve", func(t *testing.T, env *harness.Env) {
		_, err := env.Helm("install", harness.Release, harness.ChartPath, "--namespace", harness.ControllerNamespace, "--create-namespace")
		harness.Must(t, err)
		env.WaitForCRDs()
		env.WaitForRBAC()
		env.UseDeployment(harness.Release)
		env.StartController(harness.ControllerOptions{})

		env.Apply(env.Manifest("kmskey/precious", "{aliasName: alias/precious, deletionPolicy: Delete, allowedNamespaces: [$NS]}"))
		env.WaitReady(env.Issuer("ca", "alias/precious").Ref())
		env.ReadyIssuer("kmsclusterissuer/ca", harness.AnyName)
		for name, issuer := range map[string]string{"namespaced": "ca", "cluster-wide": "kmsclusterissuer/ca"} {
			env.Certificate(name, issuer, "dnsNames: [a.test]")
			env.WaitCertificate(name).Verify(t)
		}
	})

	step("the controller has no rights beyond its job", func(t *testing.T, env *harness.Env) {
		for question, want := range map[string]string{
			"get secrets":                "yes",
			"list secrets":               "no",
			"patch secrets":              "no",
			"list pods":                  "no",
			"delete kmskeys":             "no",
			"patch kmsissuers":           "no",
			"delete configmaps":          "no",
			"create certificaterequests": "no",
			"update certificatesigningrequests --subresource=approval":     "no",
			"patch customresourcedefinitions":                              "no",
			"update leases/dcb53387.skyscanner.net --namespace=kms-issuer": "yes",
			"update leases/another --namespace=kms-issuer":                 "no",
		} {
			answer, err := env.Kubectl(append([]string{"auth", "can-i", "--as=system:serviceaccount:kms-issuer:kms-issuer"}, strings.Fields(question)...)...)
			if strings.TrimSpace(answer) != want {
				t.Errorf("can it %s? Expected %s, got %q (%v)", question, want, answer, err)
			}
		}
	})

	step("with every option the pod is restricted and the webhook gets its certificate", func(t *testing.T, env *harness.Env) {
		env.InstallChart("--set", "consulWebhook.enable=true,enableMetricsRbacProxy=true")
		env = env.In(harness.ControllerNamespace)
		env.Patch("namespace/$NS", "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
		pod, lax := installedPod(env), installedPod(env)
		lax.SecurityContext = nil
		harness.Eventually(t, "the profile to be enforced", func() error {
			if err := installAdmits(env, lax); err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
				return fmt.Errorf("a lax pod got: %v", err)
			}
			return nil
		})
		harness.Must(t, installAdmits(env, pod))

		webhook := env.Get("mutatingwebhookconfiguration/zz-kms-issuer-consul")
		service := env.Get("service/" + webhook.Str("webhooks.0.clientConfig.service.name"))
		env.WaitReady("certificate/" + strings.TrimPrefix(webhook.GetAnnotations()["cert-manager.io/inject-ca-from"], "kms-issuer/"))
		serving := env.TLSSecret(pod.Volumes[0].Secret.SecretName)
		harness.Must(t, harness.GoVerify(serving.Chain, serving.Roots))
		harness.Must(t, serving.Leaf.VerifyHostname(service.GetName()+".kms-issuer.svc"))
	})

	step("helm uninstall leaves the keys", func(t *testing.T, env *harness.Env) {
		_, err := env.Helm("uninstall", harness.Release, "--namespace", harness.ControllerNamespace)
		harness.Must(t, err)
		env.In(harness.ControllerNamespace).WaitGone("deployment/kms-issuer")
		env.WaitGone("mutatingwebhookconfiguration/zz-kms-issuer-consul")
		installExpectKeyKept(env)
	})

	step("the plain manifests carry on with the same root", func(t *testing.T, env *harness.Env) {
		root := env.Get("kmsissuer/ca").Cert("status.certificate")
		_, err := env.Kubectl("apply", "--server-side", "-f", harness.RepoPath("crds"), "-f", harness.RepoPath("deploy", "manifests", "namespace.yaml"))
		harness.Must(t, err)
		system := env.In("kms-issuer-system")
		_, err = system.Kubectl("apply", "-k", harness.RepoPath("deploy", "manifests"))
		harness.Must(t, err)
		pod := installedPod(system)
		harness.Must(t, installAdmits(system, pod))
		controller := env.StartController(harness.ControllerOptions{
			Bare:       true,
			Kubeconfig: env.KubeconfigFor(system.Namespace, pod.ServiceAccountName),
			Flags:      slices.DeleteFunc(pod.Containers[0].Args, func(arg string) bool { return strings.Contains(arg, "-bind-address=") }),
		})
		env.WaitFor(env.Request("after", "ca", harness.CSR(t, "a.test")).Ref(), "to be signed", func(request harness.Object) error {
			if !controller.Running() { // a stall costs it the Lease
				controller.Start()
			}
			if request.Str("status.certificate") == "" {
				return errors.New("it is not")
			}
			return nil
		})
		harness.Must(t, env.WaitIssued("after").Leaf.CheckSignatureFrom(root))
	})

	step("kubectl delete -k leaves the keys, and the namespace with what is stored there", func(t *testing.T, env *harness.Env) {
		system := env.In("kms-issuer-system")
		_, err := system.Kubectl("delete", "--wait=false", "-k", harness.RepoPath("deploy", "manifests"))
		harness.Must(t, err)
		system.WaitGone("deployment/kms-issuer")
		installExpectKeyKept(env)
		if env.Get("namespace/"+system.Namespace).GetDeletionTimestamp() != nil {
			t.Errorf("the namespace is being deleted, and the revocation lists with it")
		}
	})
}

func installedPod(env *harness.Env) corev1.PodSpec {
	var deployment appsv1.Deployment
	env.Get("deployment/kms-issuer").Into(&deployment)
	return deployment.Spec.Template.Spec
}

func installAdmits(env *harness.Env, spec corev1.PodSpec) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}, Spec: spec}
	_, err := env.Kube.CoreV1().Pods(env.Namespace).Create(context.Background(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

func installExpectKeyKept(env *harness.Env) {
	env.T.Helper()
	for _, ref := range []string{
		"customresourcedefinition/kmskeys." + harness.Group, "customresourcedefinition/kmsissuers." + harness.Group,
		"customresourcedefinition/kmsclusterissuers." + harness.Group, "kmskey/precious",
	} {
		if env.Get(ref).GetDeletionTimestamp() != nil {
			env.T.Errorf("%s is being deleted", ref)
		}
	}
	if state := env.KMS.Key("alias/precious").Info().State; state != localkms.StateEnabled {
		env.T.Errorf("the key is %s", state)
	}
}
