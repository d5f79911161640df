//go:build node

package node

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/yaml"
)

const (
	// nextTag is a second name for the same image, to upgrade to.
	nextTag = "next"
	// resourceNamespace is not the default, so that a command which misses the flag looks in the wrong place.
	resourceNamespace = "pki"
	webhookName       = harness.Release + "-webhook"
	controllerLabel   = "control-plane=" + harness.Release + "-controller-manager"
	// A node that stalls for ten seconds costs the leader its Lease, and it exits with these words.
	lostLease = "the Lease was lost"
)

// defaultImage is the image that the chart asks for when given no values.
func defaultImage(t *testing.T) string {
	var chart struct{ AppVersion string }
	harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, "deploy/chart/Chart.yaml")), &chart))
	return "kms-issuer:" + chart.AppVersion
}

// release is the installed chart.
type release struct {
	valuesFile string
	// emptyKMS is the endpoint in the pod's variables, which only the flag --local-aws-endpoint overrides.
	emptyKMS *localkms.Server
}

// install starts one replica with no Lease, which a stalled node cannot take from it.
func install(env *harness.Env) *release {
	t := env.T
	emptyKMS, err := localkms.Start(localkms.Options{Host: HostIP})
	harness.Must(t, err)
	t.Cleanup(emptyKMS.Close)
	var variables []corev1.EnvVar
	for _, variable := range emptyKMS.Env(localkms.Anyone("controller")) {
		name, value, _ := strings.Cut(variable, "=")
		variables = append(variables, corev1.EnvVar{Name: name, Value: value})
	}
	values, err := json.Marshal(map[string]any{
		"env":           variables,
		"args":          map[string]any{"localAwsEndpoint": env.KMS.URL(), "clusterResourceNamespace": resourceNamespace},
		"extraArgs":     []string{"--kms-timeout=1m"},
		"consulWebhook": map[string]any{"enable": true, "timeoutSeconds": 30},
	})
	harness.Must(t, err)
	r := &release{valuesFile: harness.WriteFile(t, env.Dir, "values.json", values), emptyKMS: emptyKMS}

	env.Applyf("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", resourceNamespace)
	env.Applyf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}}", harness.ControllerNamespace)
	r.upgradeAndWait(env, "--set", "args.leaderElect=false")

	// The harness's cert-manager has no CA injector.
	ca := env.In(harness.ControllerNamespace).Get("secret/" + webhookName + "-tls").Str("data.ca.crt")
	_, err = env.Kubectl("patch", "mutatingwebhookconfiguration", "zz-"+harness.Release+"-consul", "--type=json",
		"--patch", fmt.Sprintf(`[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}]`, ca))
	harness.Must(t, err)
	return r
}

func (r *release) upgradeAndWait(env *harness.Env, helmArgs ...string) {
	env.T.Helper()
	env.InstallChart(append(helmArgs, "--values", r.valuesFile, "--wait", "--timeout", harness.Deadline.String())...)
}

// controllerPods waits until the chart has that many pods, all Ready.
func controllerPods(env *harness.Env, count int) (pods []corev1.Pod) {
	env.T.Helper()
	harness.Eventually(env.T, "the chart's pods", func() error {
		pods = Pods(env.In(harness.ControllerNamespace), controllerLabel)
		return areReady(pods, count)
	})
	return pods
}

func areReady(pods []corev1.Pod, count int) error {
	for _, pod := range pods {
		if !IsReady(pod) {
			return fmt.Errorf("%s is not Ready", pod.Name)
		}
	}
	if len(pods) != count {
		return fmt.Errorf("there are %d, not %d", len(pods), count)
	}
	return nil
}

func testQuickStart(t *testing.T, env *harness.Env) {
	_, err := env.Kubectl("apply", "-f", harness.RepoPath("deploy/examples/quickstart.yaml"))
	harness.Must(t, err)
	issued := env.WaitCertificate("web")
	issued.Verify(t)
	harness.Must(t, harness.HaveKeys(issued.Roots, env.KMS.Key("alias/example-ca")))
	_, err = harness.MutualTLS(issued, issued, "web.example.com")
	harness.Must(t, err)
}

func (r *release) testCheck(t *testing.T, env *harness.Env) {
	env.In(resourceNamespace).ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: "checked"}))
	issuer, _ := env.ReadyIssuer("kmsclusterissuer/checked", harness.OwnAWSSecret)

	// It exits with 0 only if it finds the Secret in the flag's namespace, and the key at the flag's endpoint.
	output := MustExec(env.In(harness.ControllerNamespace), "deployment/"+harness.Release, "manager", "/kms-issuer", "check")
	harness.ExpectContains(t, output, "KMSClusterIssuer checked", issuer.Str("status.keyArn"))
	harness.ExpectEqual(t, "the count of calls to the other endpoint", r.emptyKMS.Count(localkms.Match{}), 0)
}

// waitForProbe waits until the kubelet has counted a probe of that type with that result.
func waitForProbe(env *harness.Env, pod, probe, result string) {
	env.T.Helper()
	sample := regexp.MustCompile(fmt.Sprintf(`(?m)^prober_probe_total\{.*pod=%q.*probe_type=%q,result=%q\} [1-9]`, pod, probe, result))
	harness.Eventually(env.T, fmt.Sprintf("a %s probe of %s to be %s", probe, pod, result), func() error {
		metrics, err := env.Kube.CoreV1().RESTClient().Get().AbsPath("/api/v1/nodes", Name, "proxy/metrics/probes").DoRaw(context.Background())
		if err == nil && !sample.Match(metrics) {
			err = fmt.Errorf("the kubelet has:\n%s", metrics)
		}
		return err
	})
}

func testProbes(t *testing.T, env *harness.Env) {
	env = env.In(harness.ControllerNamespace)
	pods := controllerPods(env, 2)
	for _, pod := range pods { // the leader and the standby
		waitForProbe(env, pod.Name, "Readiness", "successful")
		waitForProbe(env, pod.Name, "Liveness", "successful")
	}

	// A restart would not cure this pod, so it must stay alive, but out of the webhook's Service.
	powerless := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "powerless"}, Spec: pods[0].Spec}
	powerless.Spec.ServiceAccountName, powerless.Spec.DeprecatedServiceAccount = "default", ""
	_, err := env.Kube.CoreV1().Pods(env.Namespace).Create(context.Background(), powerless, metav1.CreateOptions{})
	harness.Must(t, err)
	t.Cleanup(func() { env.Delete("pod/powerless") })
	env.WaitEvent("pod/powerless", "Unhealthy", "Readiness probe failed", "503")
	waitForProbe(env, powerless.Name, "Liveness", "successful")
	env.WaitNotReady("pod/powerless", "ContainersNotReady")
}

// watchEnd returns a function that waits for a pod's deletion, and tells how its container ended.
func watchEnd(t *testing.T, env *harness.Env, pod corev1.Pod) func() *corev1.ContainerStateTerminated {
	source := cache.NewListWatchFromClient(env.Kube.CoreV1().RESTClient(), "pods", pod.Namespace, fields.OneTermEqualSelector("metadata.name", pod.Name))
	changes, err := watchtools.NewRetryWatcherWithContext(t.Context(), pod.ResourceVersion, source)
	harness.Must(t, err)
	return func() *corev1.ContainerStateTerminated {
		for change := range changes.ResultChan() {
			if change.Type == watch.Deleted {
				return change.Object.(*corev1.Pod).Status.ContainerStatuses[0].State.Terminated
			}
		}
		t.Fatalf("the watch on %s ended before the pod did", pod.Name)
		return nil
	}
}

func (r *release) testRollingUpgrade(t *testing.T, env *harness.Env) {
	env = env.NewNamespace()
	system := env.In(harness.ControllerNamespace)
	_, key := env.ReadyIssuer("ca")
	first := env.ExpectSignerIs("before", "ca", key)
	ends := map[string]func() *corev1.ContainerStateTerminated{}
	for _, pod := range controllerPods(env, 2) {
		ends[pod.Name] = watchEnd(t, env, pod)
	}

	env.InstallChart("--values", r.valuesFile, "--set", "image.tag="+nextTag)
	var count int
	var longest time.Duration
	harness.Eventually(t, "the new pods to replace the old", func() error {
		count++
		asked := time.Now()
		issued := env.Issue(fmt.Sprint("during-", count), "ca", harness.CSR(t, "a.test"))
		longest = max(longest, time.Since(asked))
		harness.Must(t, harness.GoVerify(issued.Chain, first.Roots))

		pods := Pods(system, controllerLabel)
		if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return ends[pod.Name] != nil }) {
			return errors.New("an old pod is left")
		}
		return areReady(pods, 2)
	})
	t.Logf("%d certificates were issued during the upgrade, and the slowest took %.1fs", count, longest.Seconds())

	last := env.ExpectSignerIs("after", "ca", key)
	harness.Verify(t, last.Chain, first.Roots)
	for name, end := range ends {
		// A pod that was deleted between two starts has no such state.
		if ended := end(); ended != nil && ended.ExitCode != 0 && !strings.Contains(ended.Message, lostLease) {
			t.Errorf("expected %s to exit with 0, but it ended as %+v", name, ended)
		}
	}
}

func testWebhookRenewal(t *testing.T, env *harness.Env) {
	env = env.In(harness.ControllerNamespace)
	pod := controllerPods(env, 1)[0]
	old := env.WaitCertificate(webhookName)
	env.AddCondition("certificate/"+webhookName, harness.Condition{Type: "Issuing", Status: "True", Reason: "ManuallyTriggered"})
	env.WaitForSecretToChange(webhookName+"-tls", old)
	renewed := env.WaitCertificate(webhookName)
	config := &tls.Config{RootCAs: harness.Pool(old.Roots...), ServerName: webhookName + "." + env.Namespace + ".svc"}
	waitUntilServed(t, pod.Status.PodIP+":9443", config, renewed.Leaf)
}
