package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	etcd "go.etcd.io/etcd/client/v3"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Cluster is etcd and kube-apiserver. It has no kubelet and no controller manager:
// pods do not run, and neither namespaces nor owned objects are collected.
type Cluster struct {
	Dir        string // holds its files and logs
	Kubeconfig string // path; of a cluster administrator
	EtcdURL    string
	Config     *rest.Config
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface

	// One serving certificate for 127.0.0.1, its own CA, for the API server and any webhook.
	TLSCertFile, TLSKeyFile string
	TLSCertPEM              []byte

	owner     T
	port      int
	flags     []string
	mapper    *restmapper.DeferredDiscoveryRESTMapper
	etcd      *Process
	apiServer *Process
	audit     auditLog
	// certManager is nil under Options.NoCertManager.
	certManager *Process

	mutex sync.Mutex
	pod   *podTemplate // of the chart's Deployment
}

// APIServerOptions say how an API server differs from the usual one.
type APIServerOptions struct {
	// Flags, each as "--name=value", replace the usual ones of the same name.
	Flags []string
	// Port defaults to a free one.
	Port int
	// IPs join 127.0.0.1 in the serving certificate.
	IPs []net.IP
}

func startCluster(t T, options APIServerOptions) *Cluster {
	t.Helper()
	c := &Cluster{Dir: clusterDir(t), owner: t, port: cmp.Or(options.Port, FreePort(t)), flags: options.Flags, EtcdURL: "http://" + FreeAddress(t)}
	certPEM, keyPEM := loopbackCertificate(t, options.IPs...)
	c.TLSCertPEM = certPEM
	c.TLSCertFile = WriteFile(t, c.Dir, "tls.crt", certPEM)
	c.TLSKeyFile = WriteFile(t, c.Dir, "tls.key", keyPEM)
	c.audit.path = c.path("audit.log")

	token := rand.Text()
	WriteFile(t, c.Dir, "tokens.csv", []byte(token+",admin,admin,system:masters\n"))
	WriteFile(t, c.Dir, "audit-policy.yaml", []byte(auditPolicy))
	c.Kubeconfig = c.writeKubeconfig(t, "default", token)
	c.Config = RESTConfig(t, c.Kubeconfig)
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return retryingEtcdTimeouts{next} })
	c.Kube = kubernetes.NewForConfigOrDie(c.Config)
	c.Dynamic = dynamic.NewForConfigOrDie(c.Config)
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Kube.Discovery()))

	c.startEtcd(t)
	c.startAPIServer(t)
	return c
}

// clusterDir is a TempDir that KEEP_LOGS keeps.
func clusterDir(t T) string {
	t.Helper()
	if os.Getenv("KEEP_LOGS") == "" {
		return TempDir(t)
	}
	dir, err := os.MkdirTemp("", "kms-issuer-")
	Must(t, err)
	t.Logf("the logs are kept in %s", dir)
	return dir
}

// RESTConfig loads a kubeconfig for a client with no rate limit.
func RESTConfig(t T, kubeconfig string) *rest.Config {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	Must(t, err)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	return config
}

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir, name) }

func (c *Cluster) startEtcd(t T) {
	t.Helper()
	peerURL := "http://" + FreeAddress(t)
	cmd := exec.Command(Tool(t, "etcd"),
		"--data-dir="+c.path("etcd"),
		"--listen-client-urls="+c.EtcdURL, "--advertise-client-urls="+c.EtcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL,
		"--unsafe-no-fsync", "--quota-backend-bytes=8589934592", "--logger=zap", "--log-level=warn")
	cmd.Env = []string{}
	c.etcd = StartProcess(c.owner, cmd, c.path("etcd.log"))
	c.etcd.WaitUntil(t, "etcd to start", func() error {
		_, err := HTTPGet(c.EtcdURL + "/health")
		return err
	})
}

// apiServerEnv is never nil, which would pass on our own variables.
var apiServerEnv = []string{}

func (c *Cluster) startAPIServer(t T) {
	t.Helper()
	cmd := exec.Command(Tool(t, "kube-apiserver"),
		"--etcd-servers="+c.EtcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+strconv.Itoa(c.port),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file="+c.TLSCertFile, "--tls-private-key-file="+c.TLSKeyFile,
		"--token-auth-file="+c.path("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.TLSKeyFile, "--service-account-signing-key-file="+c.TLSKeyFile,
		"--audit-policy-file="+c.path("audit-policy.yaml"), "--audit-log-path="+c.audit.path, "--audit-log-maxsize=100000",
		"--allow-privileged")
	cmd.Args = override(cmd.Args, c.flags)
	cmd.Env = apiServerEnv
	c.apiServer = StartProcess(c.owner, cmd, c.path("kube-apiserver.log"))
	c.apiServer.WaitUntil(t, "kube-apiserver to start", func() error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error()
	})
}

// Etcd connects to the API server's storage, to write what the API server would not.
func (e *Env) Etcd() *etcd.Client {
	e.T.Helper()
	client, err := etcd.NewFromURL(e.EtcdURL)
	Must(e.T, err)
	e.T.Cleanup(func() { _ = client.Close() })
	return client
}

// StopAPIServer kills the API server; etcd keeps the data.
func (e *Env) StopAPIServer() {
	e.apiServer.Kill()
}

// StartAPIServer starts the API server again at the same address.
func (e *Env) StartAPIServer() {
	e.T.Helper()
	e.startAPIServer(e.T)
}

// RestartAPIServer breaks every watch. Clients that resume from an older version are told that it has expired.
func (e *Env) RestartAPIServer() {
	e.T.Helper()
	e.StopAPIServer()
	e.StartAPIServer()
}

// KubeconfigFor writes a kubeconfig with a token of an existing service account, and returns its path.
func (e *Env) KubeconfigFor(namespace, account string) string {
	e.T.Helper()
	month := int64(30 * 24 * 60 * 60)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: &month}}
	reply, err := e.Kube.CoreV1().ServiceAccounts(namespace).CreateToken(context.Background(), account, request, metav1.CreateOptions{})
	Must(e.T, err)
	return e.writeKubeconfig(e.T, namespace, reply.Status.Token)
}

func (c *Cluster) writeKubeconfig(t T, namespace, token string) string {
	t.Helper()
	server := clientcmdapi.Cluster{Server: fmt.Sprintf("https://127.0.0.1:%d", c.port), CertificateAuthorityData: c.TLSCertPEM}
	return c.writeKubeconfigTo(t, server, namespace, token)
}

func (c *Cluster) writeKubeconfigTo(t T, server clientcmdapi.Cluster, namespace, token string) string {
	t.Helper()
	path := c.path("kubeconfig-" + rand.Text()[:6])
	Must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"local": &server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"local": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"local": {Cluster: "local", AuthInfo: "local", Namespace: namespace}},
		CurrentContext: "local",
	}, path))
	return path
}

// Command prepares a program that sees this cluster, as its administrator, and none of the user's own settings.
func (c *Cluster) Command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = c.Dir
	cmd.Env = []string{
		"PATH=" + RepoPath(".tools", "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + c.Dir,
		"KUBECONFIG=" + c.Kubeconfig,
		"AWS_EC2_METADATA_DISABLED=true",
	}
	return cmd
}

// Kubectl runs kubectl in the environment's namespace, unless args name another.
func (e *Env) Kubectl(args ...string) (string, error) {
	e.T.Helper()
	return Output(e.Command(Tool(e.T, "kubectl"), append([]string{"--namespace", e.Namespace}, args...)...))
}

// Helm runs helm.
func (e *Env) Helm(args ...string) (string, error) {
	e.T.Helper()
	return Output(e.Command(Tool(e.T, "helm"), args...))
}
