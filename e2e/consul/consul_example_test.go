package consul_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
)

// All but the last of these run in TestConsulPodsWorkAgainstTLSOnlyAgents.

const consulExample = "deploy/examples/consul"

func consulPodOf(workload harness.Object) *corev1.Pod {
	var parsed struct {
		Spec struct {
			Template corev1.PodTemplateSpec `json:"template"`
		} `json:"spec"`
	}
	workload.Into(&parsed)
	pod := &corev1.Pod{ObjectMeta: parsed.Spec.Template.ObjectMeta, Spec: parsed.Spec.Template.Spec}
	pod.GenerateName = workload.GetName() + "-"
	return pod
}

func consulExpectExampleWorks(t *testing.T, env *harness.Env, mesh *consul.Mesh) {
	helm := env.Command(harness.Tool(t, "helm"), "template", "consul", harness.RepoPath("e2e/consul/testdata/chart"),
		"--values", harness.RepoPath(consulExample, "values.yaml"), "--post-renderer", "kms-issuer-consul")
	helm.Env = append(helm.Env, "HELM_PLUGINS="+harness.RepoPath("deploy/examples"))
	rendered, err := harness.Output(helm)
	harness.Must(t, err)
	objects := harness.ChartObjects(t, rendered)
	for name, object := range objects {
		objects[name] = env.Wrap(object.Unstructured)
	}

	settings := consul.Settings{"verify_incoming": false, "verify_incoming_rpc": true}
	harness.Must(t, json.Unmarshal([]byte(objects["DaemonSet/consul-client"].Str("metadata.annotations.extraConfig")), &settings))
	node := mesh.StartClient(settings)

	for name, agent := range map[string]*consul.Agent{"DaemonSet/consul-client": node, "StatefulSet/consul-server": mesh.Server} {
		pod := consul.Schedule(env, consulPodOf(objects[name]), agent)
		harness.Must(t, pod.Init())
		harness.ExpectEqual(t, "the sidecar", pod.Spec.Containers[1].Name, "reload-certificates")
		_, err := pod.Exec("consul", "sh", "-ec", `curl --insecure --silent "$CONSUL_HTTP_ADDR/v1/status/leader"`)
		if err == nil {
			t.Errorf("%s answers a probe that has no certificate", name)
		}
		harness.Eventually(t, name+" to be ready", func() error {
			_, err := pod.Exec("consul", pod.Spec.Containers[0].ReadinessProbe.Exec.Command...)
			return err
		})
		_, err = pod.Exec("consul", "consul", "login", "-method=kubernetes", "-token-sink-file=token",
			"-bearer-token-file=/var/run/secrets/kubernetes.io/serviceaccount/token")
		harness.Must(t, errors.Join(err, pod.PreStop("consul")))
	}

	for name, workload := range objects {
		component := workload.GetLabels()["component"]
		switch {
		case component == "webhook-cert-manager":
			harness.ExpectEqual(t, "the annotations of a pod that calls no agent", len(consulPodOf(workload).Annotations), 0)
		case workload.GetKind() == "Deployment":
			pod := consul.Schedule(env, consulPodOf(workload), node)
			output, err := pod.Exec(component, "sh", "-ec", `echo "$CONSUL_TLS_SERVER_NAME"; consul catalog datacenters`)
			harness.Must(t, err)
			harness.ExpectEqual(t, "what "+name+" sees", output, "client.dc1.consul\ndc1\n")
		}
	}
}

func consulExpectMeshCAWorks(t *testing.T, env *harness.Env, mesh *consul.Mesh) {
	operator := env.TLSSecret(consul.ServerCertificate)
	call := func(as tls.Certificate, path string, reply any) error {
		present := func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &as, nil }
		config := &tls.Config{RootCAs: harness.Pool(operator.Roots...), GetClientCertificate: present}
		client := &http.Client{Timeout: harness.Deadline, Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
		response, err := client.Get("https://" + mesh.Server.IP + ":8501/v1/" + path + "?token=" + mesh.Server.Token())
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return json.NewDecoder(response.Body).Decode(reply)
	}
	activeCA := func() *x509.Certificate {
		var reply struct {
			Roots []struct {
				RootCert string
				Active   bool
			}
		}
		harness.Must(t, call(operator.TLS, "connect/ca/roots", &reply))
		for _, root := range reply.Roots {
			if root.Active {
				return harness.ParseCerts(t, []byte(root.RootCert))[0]
			}
		}
		return nil
	}
	// configure follows the manual, and returns a new service's certificate.
	configure := func(ca harness.Issued, service string) (pair tls.Certificate) {
		config, err := env.Kubectl("get", "secret", "consul-mesh-ca", "--output=go-template-file="+harness.RepoPath(consulExample, "mesh-ca.tmpl"))
		harness.Must(t, err)
		mesh.Must("connect", "ca", "set-config", "-config-file="+harness.WriteFile(t, harness.TempDir(t), "ca.json", []byte(config)))
		harness.Eventually(t, "Consul to sign with the CA", func() (err error) {
			var leaf struct{ CertPEM, PrivateKeyPEM string }
			if err := call(operator.TLS, "agent/connect/ca/leaf/"+service, &leaf); err != nil || !ca.Leaf.Equal(activeCA()) {
				return fmt.Errorf("it has another CA, or: %v", err)
			}
			if pair, err = tls.X509KeyPair([]byte(leaf.CertPEM), []byte(leaf.PrivateKeyPEM)); err != nil {
				return err
			}
			return pair.Leaf.CheckSignatureFrom(ca.Leaf)
		})
		return pair
	}

	env.Apply(harness.ReadFile(t, consulExample+"/mesh-ca.yaml"))
	first := env.WaitCertificate("consul-mesh-ca")
	web := configure(first, "shop")
	chain := []*x509.Certificate{web.Leaf, first.Leaf}
	harness.Must(t, errors.Join(harness.GoVerify(chain, first.Roots), harness.OpenSSLVerify(t, chain, first.Roots)))
	if slices.ContainsFunc(web.Certificate, func(der []byte) bool { return slices.Equal(der, first.Leaf.Raw) }) {
		t.Errorf("Consul sends the intermediate, which the manual says that peers must be given")
	}
	if call(web, "status/leader", new(string)) == nil {
		t.Errorf("a service's certificate passes the agents' verify_incoming")
	}

	second := env.RenewCertificate("consul-mesh-ca")
	if !first.Leaf.Equal(activeCA()) {
		t.Errorf("Consul followed the renewal, which the manual says that it does not")
	}
	later := configure(second, "cart")
	harness.Must(t, harness.GoVerify([]*x509.Certificate{later.Leaf}, []*x509.Certificate{first.Leaf}))
	harness.Must(t, harness.GoVerify([]*x509.Certificate{web.Leaf}, []*x509.Certificate{second.Leaf}))
}

func TestConsul1xExampleGivesTheServersTheirNames(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.Apply(harness.ReadFile(t, consulExample+"-1.x/server.yaml"))
	issued := env.In("consul").WaitCertificate(consul.ServerCertificate)
	for _, name := range []string{"server.dc1.consul", "consul-server.consul.svc", "consul-server-0.consul-server.consul.svc", "localhost"} {
		_, err := harness.MutualTLS(issued, issued, name)
		harness.Must(t, err)
	}
}
