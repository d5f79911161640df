package consul_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/diff"
)

func TestConsulWebhookAdmitsPods(t *testing.T) {
	stack, webhook := consulStack(t)
	secret := consul.Annotations{"secret": "own"}
	dryRun := func(t *testing.T, pod *corev1.Pod) (*corev1.Pod, string) {
		t.Helper()
		admitted, warnings, err := consul.Admit(stack, pod, metav1.DryRunAll)
		harness.Must(t, err)
		return admitted, strings.Join(warnings, "\n")
	}

	t.Run("either order gives one pod, and a second run changes nothing", func(t *testing.T) {
		annotations := consul.Annotations{"issuer": "ca", "server-name": "client.dc1.consul", "containers": "app"}
		for _, generation := range []consul.Generation{consul.V0_6, consul.V0_10, consul.V0_24, consul.V0_49, consul.V1} {
			var specs []corev1.PodSpec
			for _, injectLast := range []bool{false, true} {
				pod := consul.Service{Name: "web", Generation: generation, InjectLast: injectLast}.Pod(stack.For(t), annotations)
				pod.Spec.AutomountServiceAccountToken = new(false) // its volume has a random name
				once, _ := dryRun(t, pod)
				twice, _ := dryRun(t, once)
				if !equality.Semantic.DeepEqual(once.Spec, twice.Spec) {
					t.Errorf("%s changed in a second run:\n%s", generation, diff.Diff(once.Spec, twice.Spec))
				}
				harness.ExpectContains(t, once.Spec.String(), "/consul/kms-issuer/client/tls.key")
				slices.SortFunc(once.Spec.Volumes, func(a, b corev1.Volume) int { return strings.Compare(a.Name, b.Name) })
				specs = append(specs, once.Spec)
			}
			if !equality.Semantic.DeepEqual(specs[0], specs[1]) {
				t.Errorf("%s depends on the order:\n%s", generation, diff.Diff(specs[0], specs[1]))
			}
		}
	})

	t.Run("a bad annotation refuses the pod by its name", func(t *testing.T) {
		for _, row := range []struct{ key, value, problem string }{
			{"https-port", "99999", "not a port"},
			{"https-port", `8501"; echo hello #`, "not a port"},
			{"grpc-port", "8501", "two ports"},
			{"issuer-kind", "ClusterIssuer", "KMSIssuer or KMSClusterIssuer"},
			{"containers", "app,sidecar", `no container "sidecar"`},
			{"secret", "own", "keep one of the two"},
			{"client-cert", "maybe", `"true" or "false"`},
			{"server-name", "$(echo hello)", "not a host name"},
			{"secrets", "own", "no such annotation"},
		} {
			pod := consul.Service{Name: "web", Generation: consul.V0_10}.Pod(stack.For(t), consul.Annotations{"issuer": "ca", row.key: row.value})
			_, _, err := consul.Admit(stack.For(t), pod)
			consulExpectError(t, err, "denied the request", consul.Prefix+row.key, row.problem)
		}
	})

	t.Run("what cannot be fixed gets a warning", func(t *testing.T) {
		env := stack.For(t)
		unknownLayout := consul.NewPod("web", secret)
		unknownLayout.Annotations["consul.hashicorp.com/connect-inject-status"] = "injected"
		oldJob := consul.NewPod("job", consul.Annotations{"secret": "own", "containers": "app"})
		oldJob.Spec.Containers[0].Image = "hashicorp/consul-k8s:0.9.5"
		oldJob.Spec.Containers[0].Command = []string{"consul-k8s", "server-acl-init"}
		for expected, pod := range map[string]*corev1.Pod{
			"cannot fix this layout":        unknownLayout,
			"no HTTPS before consul-k8s":    oldJob,
			"cannot pass verify_incoming":   consul.Service{Name: "web", Generation: consul.V1}.Pod(env, secret),
			"KMSIssuer typo does not exist": consul.Service{Name: "web", Generation: consul.V0_6}.Pod(env, consul.Annotations{"issuer": "typo"}),
		} {
			_, warnings := dryRun(t, pod)
			harness.ExpectContains(t, warnings, expected)
		}
		if _, warnings := dryRun(t, consul.Service{Name: "web", Generation: consul.V0_6, InjectLast: true}.Pod(env, secret)); warnings != "" {
			t.Errorf("a pod that could be fixed got the warning %q", warnings)
		}
	})

	t.Run("what is not a review gets an HTTP error", func(t *testing.T) {
		trust := &tls.Config{RootCAs: harness.Pool(harness.ParseCerts(t, stack.TLSCertPEM)...)}
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
		for _, row := range []struct{ path, body, expected string }{
			{"/mutate", "{}", "404 POST an AdmissionReview to /mutate-consul"},
			{"/mutate-consul", "{}", "400 not an AdmissionReview"},
			{"/mutate-consul", strings.Repeat("[", 10000), "400 not an AdmissionReview"},
			{"/mutate-consul", strings.Repeat(" ", 4<<20+1), "413 the body is above"},
		} {
			response, err := client.Post("https://"+webhook.Address+row.path, "application/json", strings.NewReader(row.body))
			harness.Must(t, err)
			body, err := io.ReadAll(response.Body)
			harness.Must(t, errors.Join(err, response.Body.Close()))
			harness.ExpectContains(t, fmt.Sprintf("%d %s", response.StatusCode, body), row.expected)
		}
	})

	t.Run("a standby serves it, once it has a certificate and after a renewal", func(t *testing.T) {
		env := stack.For(t)
		standby := &consul.Webhook{Address: harness.FreeAddress(t), CertDir: harness.TempDir(t)}
		standby.Controller = env.StartController(harness.ControllerOptions{
			Flags:  []string{"--webhook-bind-address=" + standby.Address, "--webhook-cert-dir=" + standby.CertDir},
			NoWait: true,
		})
		standby.WaitUntil(t, "the standby to be alive", func() error {
			_, err := harness.HTTPGet(standby.ProbeURL + "/healthz")
			return err
		})
		_, err := harness.HTTPGet(standby.ProbeURL + "/readyz")
		consulExpectError(t, err, "503")

		for range 2 {
			certPEM, keyPEM := harness.SelfSigned(t, x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
			harness.WriteFile(t, standby.CertDir, "tls.crt", certPEM)
			harness.WriteFile(t, standby.CertDir, "tls.key", keyPEM)
			standby.WaitUntil(t, "the new certificate to be served", func() error {
				connection, err := tls.Dial("tcp", standby.Address, &tls.Config{RootCAs: harness.Pool(harness.ParseCerts(t, certPEM)...)})
				if err != nil {
					return err
				}
				_, err = harness.HTTPGet(standby.ProbeURL + "/readyz")
				return errors.Join(err, connection.Close())
			})
			standby.Register(env, certPEM)
		}
		standby.Stop()
	})

	t.Run("while it is down only the pods that opted in are refused", func(t *testing.T) {
		env := stack.For(t)
		webhook.Register(env, env.TLSCertPEM)
		webhook.Stop()
		service := consul.Service{Name: "web", Generation: consul.V0_24}
		_, _, err := consul.Admit(env, service.Pod(env, secret))
		consulExpectError(t, err, `failed calling webhook "consul.cert-manager.skyscanner.net"`)
		consul.Create(env, service.Pod(env, nil))
		consul.Create(env, consul.NewPod("plain", nil))
	})
}
