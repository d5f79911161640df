package aws

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"
)

// A tunnel is an HTTP proxy that connects to one address alone, whatever host it is asked for.
type tunnel struct {
	address string
	era     atomic.Int64

	mutex sync.Mutex
	asked []string // each CONNECT's host and credentials
}

func startTunnel(t harness.T, targetURL string) *tunnel {
	proxy := &tunnel{}
	_, target, _ := strings.Cut(targetURL, "://")
	ctx, stop := context.WithCancel(context.Background())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			http.Error(w, "only CONNECT is served", http.StatusMethodNotAllowed)
			return
		}
		credentials, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Header.Get("Proxy-Authorization"), "Basic "))
		proxy.mutex.Lock()
		proxy.asked = append(proxy.asked, r.Host+" "+string(credentials))
		proxy.mutex.Unlock()
		far, err := net.Dial("tcp", target)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack() // an HTTP/1 connection always can be
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		context.AfterFunc(ctx, func() { _, _ = near.Close(), far.Close() })
		era := proxy.era.Load()
		go proxy.pass(near, far, era)
		go proxy.pass(far, near, era)
	}))
	t.Cleanup(func() { stop(); server.Close() })
	proxy.address = server.Listener.Addr().String()
	return proxy
}

func (proxy *tunnel) pass(from, to net.Conn, era int64) {
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if proxy.era.Load() != era {
			return
		}
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			_ = to.Close()
			return
		}
	}
}

// forgetConnections leaves the present connections open and passes nothing more on them. New ones work.
func (proxy *tunnel) forgetConnections() { proxy.era.Add(1) }

func (proxy *tunnel) log() string {
	proxy.mutex.Lock()
	defer proxy.mutex.Unlock()
	return strings.Join(proxy.asked, "\n")
}

func withProxyURL(t harness.T, kubeconfig, proxyURL string) string {
	config, err := clientcmd.LoadFromFile(kubeconfig)
	harness.Must(t, err)
	for name, cluster := range config.Clusters {
		config.Clusters[name] = &clientcmdapi.Cluster{Server: cluster.Server, CertificateAuthorityData: cluster.CertificateAuthorityData, ProxyURL: proxyURL}
	}
	text, err := clientcmd.Write(*config)
	harness.Must(t, err)
	return harness.WriteFile(t, harness.TempDir(t), "kubeconfig", text)
}

func controllersKubeconfig(env *harness.Env) string {
	return env.KubeconfigFor(harness.ControllerNamespace, env.ServiceAccount())
}

func expectIssuedWithin(env *harness.Env, request string, limit time.Duration) {
	env.T.Helper()
	harness.EventuallyWithin(env.T, limit, "signing to resume", func() error {
		if env.Get("certificaterequest/"+request).Field("status.certificate") == nil {
			return fmt.Errorf("%s still waits", request)
		}
		return nil
	})
}

func TestSigningResumesAfterARelayForgetsItsConnections(t *testing.T) {
	t.Parallel()
	// With the Lease, its renewal is the first call to go unanswered; without, only a watch can notice.
	for _, election := range []string{"--leader-elect=true", "--leader-elect=false"} {
		t.Run(election, func(t *testing.T) {
			harness.Timed(t, harness.Options{NoController: true}, func(t harness.T, env *harness.Env) {
				relay := startTunnel(t, env.Config.Host)
				kubeconfig := withProxyURL(t, controllersKubeconfig(env), "http://"+relay.address)
				controller := env.StartController(harness.ControllerOptions{Kubeconfig: kubeconfig, Flags: []string{election}})
				// Writes that go at once leave many idle connections in the pool.
				_, key := env.ReadyIssuer("ca")
				gate := env.HoldSignatures(key)
				for i := range 8 {
					env.Request(fmt.Sprint("before-", i), "ca", harness.CSR(t, "a.test"))
				}
				gate.WaitFor(8)
				gate.Release()
				env.Issue("before", "ca", harness.CSR(t, "a.test"))

				relay.forgetConnections()
				env.Request("after", "ca", harness.CSR(t, "a.test"))
				expectIssuedWithin(env, "after", 40*time.Second)
				if !controller.Running() || !strings.Contains(controller.Logs(), "a connection to the API server went silent") {
					t.Errorf("the controller ended, or did not say what happened:\n%s", controller.Logs())
				}
			})
		})
	}
}

func TestAPIServerIsReachedThroughAProxyOrPastIt(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	apiServer := strings.TrimPrefix(env.Config.Host, "https://")
	for i, row := range []struct{ proxyURL, variable, noProxy, asked string }{
		{variable: "http://me:p%40ss@PROXY", asked: apiServer + " me:p@ss"},
		{variable: "PROXY", noProxy: "other.test,", asked: apiServer},
		{variable: "http://PROXY", noProxy: ".svc, 127.0.0.0/8,<local>,"},
		{proxyURL: "http://PROXY", asked: apiServer},
	} {
		proxy := startTunnel(t, env.Config.Host)
		at := strings.NewReplacer("PROXY", proxy.address).Replace
		options := harness.ControllerOptions{Env: []string{"HTTPS_PROXY=" + at(row.variable), "NO_PROXY=" + row.noProxy}}
		options.Kubeconfig = withProxyURL(t, controllersKubeconfig(env), at(row.proxyURL))
		controller := env.StartController(options)
		env.ReadyIssuer(fmt.Sprint("ca-", i))
		controller.Stop()

		options.Kubeconfig = withProxyURL(t, env.Kubeconfig, at(row.proxyURL))
		if report, _ := harness.Output(env.ControllerCommand(options, "check")); !strings.Contains(report, "ok   API server") {
			t.Errorf("%+v: check says:\n%s", row, report)
		}
		if asked := proxy.log(); !strings.Contains(asked, row.asked) || (asked == "") != (row.asked == "") {
			t.Errorf("%+v: the proxy was asked for %q", row, asked)
		}
	}

	_, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Env: []string{"HTTPS_PROXY=socks5://me:hush@127.0.0.1:1"}}, "check"))
	if text := fmt.Sprint(err); !strings.Contains(text, "http or https") || strings.Contains(text, "hush") {
		t.Errorf("a SOCKS proxy gives: %s", text)
	}
}

func TestAWSIsReachedThroughAProxyThatOpensTLS(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	kms, err := url.Parse(env.KMS.URL())
	harness.Must(t, err)
	inspector := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(kms))
	inspector.Config.ErrorLog = log.New(io.Discard, "", 0) // the refused handshakes
	certificate, err := tls.LoadX509KeyPair(env.TLSCertFile, env.TLSKeyFile)
	harness.Must(t, err)
	inspector.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	inspector.StartTLS()
	t.Cleanup(inspector.Close)
	proxy := startTunnel(t, inspector.URL)
	bundle := "# The company's proxy\n" + string(env.TLSCertPEM)
	file := func(text string) string {
		return "AWS_CA_BUNDLE=" + harness.WriteFile(t, harness.TempDir(t), "bundle.pem", []byte(text))
	}
	variables := []string{"AWS_ENDPOINT_URL=" + inspector.URL, "HTTPS_PROXY=http://" + proxy.address}

	// The API server, which shares the address, is reached by a proxy of its own.
	kubeconfig := withProxyURL(t, controllersKubeconfig(env), "http://"+startTunnel(t, env.Config.Host).address)
	controller := env.StartController(harness.ControllerOptions{Kubeconfig: kubeconfig, Env: variables})
	key, role := env.Key(), env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: "ca"}})
	env.WaitNotReady(env.Issuer("ca", key.ARN, "roleArn: "+role).Ref(), "KMSUnavailable", "AWS_CA_BUNDLE")
	controller.Options.Env = append(variables, file(strings.ReplaceAll(bundle, "\n", "\r\n")))
	controller.Restart()
	expectSignedAs(env, "leaf", "ca", key, "ca")
	if asked := proxy.log(); !strings.Contains(asked, inspector.Listener.Addr().String()) {
		t.Errorf("the proxy was asked for %q", asked)
	}

	for variable, cause := range map[string]string{"AWS_CA_BUNDLE=" + env.Dir + "/missing": "cannot be read", file("text"): "has no -----BEGIN CERTIFICATE----- line"} {
		_, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Env: []string{variable}}))
		if text := fmt.Sprint(err); !strings.Contains(text, "AWS_CA_BUNDLE") || !strings.Contains(text, cause) {
			t.Errorf("%s gives: %s", variable, text)
		}
	}
}

func TestWrongClockGetsAWarningAndAMetric(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	wrong := env.KMS.Inject(localkms.Fault{ClockAhead: 45 * time.Second})
	env.ReadyIssuer("ca")
	expectSkew := func(seconds float64) {
		t.Helper()
		if skew, found := env.Controller.Metric("kms_issuer_clock_skew_seconds"); !found || skew < seconds-2 || skew > seconds+10 {
			t.Errorf("the skew is %v, want about %v", skew, seconds)
		}
	}
	expectSkew(-45)
	if count := strings.Count(env.Controller.Logs(), "s behind KMS's"); count != 1 {
		t.Errorf("the log has %d warnings", count)
	}
	report, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig}, "check"))
	if err == nil || !strings.Contains(report, "FAIL clock") {
		t.Errorf("check says:\n%s", report)
	}
	wrong.Remove()
	env.Issue("leaf", "ca", harness.CSR(t, "a.test"))
	expectSkew(0)
}

func TestChartMountsTheCABundleThatItNames(t *testing.T) {
	env := harness.Shared(t)
	for _, webhook := range []string{"false", "true"} {
		rendered, err := env.Helm("template", harness.RepoPath("deploy", "chart"), "--show-only=templates/deployment.yaml", "--set=image.repository=example.test/image,awsCABundleConfigMap=company-ca,consulWebhook.enable="+webhook)
		harness.Must(t, err)
		var deployment appsv1.Deployment
		harness.Must(t, yaml.UnmarshalStrict([]byte(rendered), &deployment))
		pod := deployment.Spec.Template.Spec
		mounts, variable := pod.Containers[0].VolumeMounts, pod.Containers[0].Env[0]
		mount := mounts[len(mounts)-1]
		if variable.Name != "AWS_CA_BUNDLE" || variable.Value != mount.MountPath+"/ca.crt" || mount.Name != pod.Volumes[0].Name ||
			pod.Volumes[0].ConfigMap.Name != "company-ca" || len(mounts) != len(pod.Volumes) {
			t.Errorf("the pod is:\n%s", rendered)
		}
	}
}
