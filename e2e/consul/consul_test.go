package consul_test

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
)

// consulStack is a cluster with our webhook and Consul's injector.
func consulStack(t *testing.T) (*harness.Env, *consul.Webhook) {
	env := harness.Exclusive(t, harness.Options{Helm: consul.HelmArgs, NoController: true})
	webhook := consul.StartWebhook(env)
	env.Controller = webhook.Controller
	consul.StartInjector(env)
	return env, webhook
}

func consulExpectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("expected an error with %q", parts)
	}
	harness.ExpectContains(t, err.Error(), parts...)
}

// consulExpectBadCertificate tries again while the agent's reset overtakes its TLS alert.
func consulExpectBadCertificate(t *testing.T, pod *consul.Pod) {
	t.Helper()
	harness.Eventually(t, "the agent to refuse the pod", func() error {
		err := pod.Init()
		if err == nil {
			t.Fatalf("the agent accepted the pod")
		}
		if strings.Contains(err.Error(), "remote error: tls: bad certificate") {
			return nil
		}
		return err
	})
}

// consulExpectXDS checks that Envoy would get its configuration over TLS.
func consulExpectXDS(t *testing.T, pod *consul.Pod, envoy, address string) {
	t.Helper()
	bootstrap := pod.Bootstrap(envoy)
	if bootstrap.CA == "" || bootstrap.Address != address {
		t.Fatalf("expected a bootstrap for TLS to %s, got %s with CA %q", address, bootstrap.Address, bootstrap.CA)
	}
	clusters, err := bootstrap.FetchClusters(t)
	harness.Must(t, err)
	harness.ExpectContains(t, clusters, "local_app")
}

// The agents' certificates and both issuers are those of deploy/examples/consul.
func TestConsulPodsWorkAgainstTLSOnlyAgents(t *testing.T) {
	apps, _ := consulStack(t)
	apps.Apply(harness.ReadFile(t, "deploy/examples/consul/issuers.yaml"))
	apps.Apply(harness.ReadFile(t, "deploy/examples/consul/agents.yaml"))
	system := apps.In("consul")
	system.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	mesh := consul.StartMesh(system)

	_, err := consul.Schedule(system, mesh.ACLJob(nil), mesh.Server).Run("post-install-job")
	consulExpectError(t, err, ":8500", "connection refused")
	mesh.SetUpACLs(consul.Annotations{"issuer": "consul-agents", "containers": "post-install-job", "server-name": "server.dc1.consul"})

	node := mesh.StartClient(nil)
	roots := string(system.Get("secret/" + consul.ClientCertificate).Bytes("data.ca.crt"))
	apps.Applyf("{apiVersion: v1, kind: ConfigMap, metadata: {name: roots}, data: {ca.crt: %q}}", roots)
	issued := func(more ...string) consul.Annotations {
		annotations := consul.Annotations{"issuer": "consul", "issuer-kind": "KMSClusterIssuer"}
		for i := 0; i < len(more); i += 2 {
			annotations[more[i]] = more[i+1]
		}
		return annotations
	}
	schedule := func(t *testing.T, service consul.Service, annotations consul.Annotations, node *consul.Agent) *consul.Pod {
		env := apps.For(t)
		return consul.Schedule(env, service.Pod(env, annotations), node)
	}

	t.Run("an unchanged pod is refused on port 8500", func(t *testing.T) {
		pod := schedule(t, consul.Service{Name: "unchanged", Generation: consul.V0_6}, nil, node)
		consulExpectError(t, pod.Init(), node.IP+":8500", "connection refused")
	})

	t.Run("an unchanged sidecar speaks plaintext to the gRPC port", func(t *testing.T) {
		// Only where plain HTTP is still on does the init container get far enough.
		node := mesh.StartClient(consul.Settings{"ports": consul.Ports(8500, 8501, 8502)})
		pod := schedule(t, consul.Service{Name: "plaintext", Generation: consul.V0_6}, nil, node)
		harness.Must(t, pod.Init())
		_, err := pod.Bootstrap(consul.V0_6.Envoy()).FetchClusters(t)
		consulExpectError(t, err, "Unavailable")
		node.WaitUntil(t, "the agent to complain", func() error {
			if log := node.Logs(); !strings.Contains(log, "first record does not look like a TLS handshake") {
				return fmt.Errorf("it logged:\n%s", log)
			}
			return nil
		})
	})

	for _, service := range []consul.Service{
		{Name: "v0-6", Generation: consul.V0_6},
		{Name: "v0-10", Generation: consul.V0_10},
		{Name: "v0-10-injected-last", Generation: consul.V0_10, InjectLast: true},
		{Name: "v0-24", Generation: consul.V0_24},
		{Name: "v0-24-tls", Generation: consul.V0_24, InjectorCA: roots},
		{Name: "v0-49", Generation: consul.V0_49},
		{Name: "v0-49-tls-injected-last", Generation: consul.V0_49, InjectorCA: roots, InjectLast: true},
	} {
		t.Run(service.Name+" registers and leaves", func(t *testing.T) {
			pod := schedule(t, service, issued(), node)
			harness.Must(t, pod.Init())
			mesh.WaitService(t, service.Name, true)
			consulExpectXDS(t, pod, service.Generation.Envoy(), node.IP+":8502")
			if registrar := service.Generation.Registrar(); registrar != "" {
				_, err := pod.Run(registrar)
				harness.Must(t, err)
			}
			if service.Generation != consul.V0_49 {
				harness.Must(t, pod.PreStop(service.Generation.Envoy()))
				mesh.WaitService(t, service.Name, false)
			}
		})
	}

	t.Run("bytes cross the mesh", func(t *testing.T) {
		app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello from api") }))
		t.Cleanup(app.Close)
		api := consul.Service{Name: "api", Generation: consul.V0_24, Port: app.Listener.Addr().(*net.TCPAddr).Port}
		web := consul.Service{Name: "front", Generation: consul.V0_10, Upstream: "api", UpstreamPort: harness.FreePort(t)}
		mesh.Must("intention", "create", "-allow", web.Name, api.Name)
		var proxy *harness.Process
		for _, service := range []consul.Service{api, web} {
			pod := schedule(t, service, issued(), node)
			harness.Must(t, pod.Init())
			proxy = pod.StartProxy(service.Generation.Envoy())
		}
		var body string
		proxy.WaitUntil(t, "an answer through both proxies", func() (err error) {
			if body, err = harness.HTTPGet(fmt.Sprintf("http://127.0.0.1:%d", web.UpstreamPort)); err != nil {
				err = fmt.Errorf("%w\n%s", err, proxy.Logs())
			}
			return err
		})
		harness.ExpectContains(t, body, "hello from api")
	})

	t.Run("any user in Consul's containers can read the key, and the application cannot", func(t *testing.T) {
		pod := schedule(t, consul.Service{Name: "reader", Generation: consul.V0_24}, issued(), node)
		const key = "/consul/kms-issuer/client/tls.key"
		for _, container := range []string{consul.InitContainer, "envoy-sidecar", "consul-sidecar"} {
			if file, err := os.Stat(pod.Path(container, key)); err != nil || file.Mode() != 0o444 {
				t.Errorf("expected a key of mode 0444 in %s, got %v, %v", container, file, err)
			}
		}
		if mounts := pod.Spec.Containers[0].VolumeMounts; len(mounts) != 1 || !strings.HasPrefix(mounts[0].Name, "kube-api-access") {
			t.Errorf("expected the application to mount only its account's token, got %v", mounts)
		}
	})

	t.Run("a named application calls the agent", func(t *testing.T) {
		for _, injectorCA := range []string{"", roots} {
			service := consul.Service{Name: "caller", Generation: consul.V0_24, InjectorCA: injectorCA}
			pod := schedule(t, service, issued("containers", "app"), node)
			harness.Must(t, pod.Init())
			peers, err := pod.Exec("app", "consul", "catalog", "datacenters")
			harness.Must(t, err)
			harness.ExpectContains(t, peers, "dc1")
		}
	})

	t.Run("the example pod is given a certificate that the agent accepts", func(t *testing.T) {
		env := apps.For(t)
		var example corev1.Pod
		env.Apply(harness.ReadFile(t, "deploy/examples/consul/pod.yaml")).Into(&example)
		service := env.Get("service/" + example.Spec.ServiceAccountName)
		harness.ExpectEqual(t, "the Service's selector", service.Field("spec.selector"), map[string]string{"app": example.Labels["app"]})
		pod := consul.Service{Name: example.Spec.ServiceAccountName, Generation: consul.V0_24}.Pod(env, nil)
		maps.Copy(pod.Annotations, example.Annotations)
		harness.Must(t, consul.Schedule(env, pod, node).Init())
		mesh.WaitService(t, "web", true)
	})

	t.Run("a wrong server name is noticed", func(t *testing.T) {
		pod := schedule(t, consul.Service{Name: "misled", Generation: consul.V0_6}, issued("server-name", "server.dc1.consul"), node)
		consulExpectError(t, pod.Init(), "not server.dc1.consul")
	})

	t.Run("a pod with no client certificate is refused", func(t *testing.T) {
		pod := schedule(t, consul.Service{Name: "anonymous", Generation: consul.V0_24}, consul.Annotations{"client-cert": "false", "ca-configmap": "roots"}, node)
		consulExpectBadCertificate(t, pod)
	})

	t.Run("a certificate from another CA is refused", func(t *testing.T) {
		// Under the same name, or the client would not even offer its certificate.
		apps.For(t).ReadyIssuer("other", "commonName: Example Consul CA")
		pod := schedule(t, consul.Service{Name: "stranger", Generation: consul.V0_24}, consul.Annotations{"issuer": "other", "ca-configmap": "roots"}, node)
		consulExpectBadCertificate(t, pod)
	})

	t.Run("a Secret of one's own works", func(t *testing.T) {
		apps.For(t).Certificate("own", "kmsclusterissuer/consul", "{uris: ['spiffe://cluster.local/ns/$NS/sa/own'], usages: [client auth]}")
		pod := schedule(t, consul.Service{Name: "own", Generation: consul.V0_10}, consul.Annotations{"secret": "own"}, node)
		harness.Must(t, pod.Init())
		mesh.WaitService(t, "own", true)
	})

	t.Run("the CA alone works on other ports of an agent that does not verify clients", func(t *testing.T) {
		node := mesh.StartClient(consul.Settings{"verify_incoming": false, "verify_incoming_rpc": true, "ports": consul.Ports(-1, 8443, 8444)})
		annotations := consul.Annotations{"client-cert": "false", "ca-configmap": "roots", "https-port": "8443", "grpc-port": "8444"}
		pod := schedule(t, consul.Service{Name: "ca-only", Generation: consul.V0_10}, annotations, node)
		harness.Must(t, pod.Init())
		mesh.WaitService(t, "ca-only", true)
		consulExpectXDS(t, pod, consul.V0_10.Envoy(), node.IP+":8444")
		harness.Must(t, pod.PreStop(consul.V0_10.Envoy()))
		mesh.WaitService(t, "ca-only", false)
	})

	t.Run("renewed certificates keep working", func(t *testing.T) {
		pod := schedule(t, consul.Service{Name: "renewed", Generation: consul.V0_24}, issued(), node)
		harness.Must(t, pod.Init())
		mesh.WaitService(t, "renewed", true)

		ofPod := apps.For(t).RenewCertificate(pod.Labels[consul.CertificateLabel])
		pod.SyncVolumes()
		mounted, err := pod.Exec("consul-sidecar", "sh", "-c", `cat "$CONSUL_CLIENT_CERT"`)
		harness.Must(t, err)
		if !harness.ParseCerts(t, []byte(mounted))[0].Equal(ofPod.Leaf) {
			t.Fatalf("the sidecar still has the old certificate")
		}

		ofAgent := system.For(t).RenewCertificate(consul.ClientCertificate)
		node.Reload()
		harness.Eventually(t, "the agent to serve its new certificate", func() error {
			connection, err := tls.Dial("tcp", node.IP+":8501", &tls.Config{RootCAs: harness.Pool(ofPod.Roots...), Certificates: []tls.Certificate{ofPod.TLS}})
			if err != nil {
				return err
			}
			defer connection.Close()
			if !connection.ConnectionState().PeerCertificates[0].Equal(ofAgent.Leaf) {
				return errors.New("it serves the old one")
			}
			return nil
		})

		_, err = pod.Run("consul-sidecar")
		harness.Must(t, err)
		consulExpectXDS(t, pod, "envoy-sidecar", node.IP+":8502")
		harness.Must(t, pod.PreStop("envoy-sidecar"))
		mesh.WaitService(t, "renewed", false)
	})

	t.Run("the example's values and post-renderer suit agents that verify clients", func(t *testing.T) {
		consulExpectExampleWorks(t, system.For(t), mesh)
	})

	t.Run("the mesh's CA can be under ours", func(t *testing.T) { consulExpectMeshCAWorks(t, system.For(t), mesh) })

	t.Run("a workload cannot get an agent's name", func(t *testing.T) {
		env := apps.For(t)
		for name, request := range map[string]x509.CertificateRequest{
			"server":      {DNSNames: []string{"server.dc1.consul"}},
			"one-server":  {DNSNames: []string{"a.server.dc2.consul"}},
			"wildcard":    {DNSNames: []string{"*.dc1.consul"}},
			"common-name": {Subject: pkix.Name{CommonName: "server.dc1.consul"}},
			"service":     {DNSNames: []string{"consul-server.consul.svc"}},
			"node":        {IPAddresses: []net.IP{net.ParseIP(node.IP)}},
		} {
			env.Request(name, "kmsclusterissuer/consul", harness.CSRFrom(t, &request, harness.NewKey(t)))
			env.WaitFailed(name, "policy.")
		}
		env.Issuer("same-key", "alias/kms-issuer/consul", "commonName: Example Consul CA")
		env.WaitNotReady("kmsissuer/same-key", "KeyNotAllowed")
	})
}
