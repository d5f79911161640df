package consul

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
)

// The Certificates, and Secrets of the same names, that a mesh expects in its namespace.
const (
	ServerCertificate = "consul-server-tls"
	ClientCertificate = "consul-client-tls"
)

// authMethod lets a pod trade its service account's token for a Consul token.
const authMethod = "kubernetes"

// Mesh is a Consul datacenter with one server, in which ACLs deny by default.
type Mesh struct {
	Server *Agent
	env    *harness.Env
}

// StartMesh starts the server, and waits until its ACLs can be set up.
func StartMesh(env *harness.Env) *Mesh {
	env.T.Helper()
	server := startAgent(env, ServerCertificate, Settings{"server": true, "bootstrap_expect": 1})
	server.WaitUntil(env.T, "the Consul server to lead", func() error {
		if !strings.Contains(server.Logs(), "member joined, marking health alive") {
			return fmt.Errorf("it has not taken the lead:\n%s", server.Logs())
		}
		return nil
	})
	return &Mesh{Server: server, env: env}
}

// StartMeshWithIssuer makes the KMSIssuer "consul" and the agents' Certificates, and starts a mesh whose ACLs are set up.
func StartMeshWithIssuer(env *harness.Env) *Mesh {
	env.T.Helper()
	env.ReadyIssuer("consul")
	const usages = "usages: [digital signature, server auth, client auth]"
	env.Certificate(ServerCertificate, "consul", "dnsNames: [server.dc1.consul]", usages)
	env.Certificate(ClientCertificate, "consul", "dnsNames: [client.dc1.consul]", usages)
	mesh := StartMesh(env)
	mesh.SetUpACLs(Annotations{"issuer": "consul", "containers": "post-install-job"})
	return mesh
}

// ACLJob is the pod of the job in Consul's chart, as it is with the chart's own TLS off.
func (m *Mesh) ACLJob(annotations Annotations) *corev1.Pod {
	pod := NewPod("acl-init", annotations)
	pod.Spec.Containers = []corev1.Container{{
		Name: "post-install-job", Image: "hashicorp/consul-k8s:0.24.0",
		Command: shell("consul-k8s server-acl-init \\\n  -server-address=" + m.Server.IP),
	}}
	return pod
}

// SetUpACLs runs the job with these annotations. With the token that it wins, pods are then allowed
// to log in as the service that their account is named for, which the real API server confirms.
func (m *Mesh) SetUpACLs(annotations Annotations) {
	env, t := m.env, m.env.T
	t.Helper()
	output, err := Schedule(env, m.ACLJob(annotations), m.Server).Run("post-install-job")
	harness.Must(t, err)
	token := regexp.MustCompile(`SecretID: +(\S+)`).FindStringSubmatch(output)
	if token == nil {
		t.Fatalf("the ACL job printed no token:\n%s", output)
	}
	m.Server.token = token[1]

	env.Apply(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: consul-auth-method}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: consul-auth-method-$NS}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: consul-auth-method-$NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: consul-auth-method-$NS}
subjects: [{kind: ServiceAccount, name: consul-auth-method, namespace: $NS}]`)
	m.Must("acl", "auth-method", "create", "-type=kubernetes", "-name="+authMethod,
		"-kubernetes-host="+env.Config.Host, "-kubernetes-ca-cert=@"+env.TLSCertFile,
		"-kubernetes-service-account-jwt="+accountToken(env, "consul-auth-method"))
	m.Must("acl", "binding-rule", "create", "-method="+authMethod, "-bind-type=service", "-bind-name=${serviceaccount.name}")
}

// StartClient starts a client agent, which stands for a node. The settings replace the TLS-only defaults.
func (m *Mesh) StartClient(settings Settings) *Agent {
	m.env.T.Helper()
	all := Settings{"retry_join": []string{m.Server.IP}, "acl": aclSettings(m.Server.token)}
	maps.Copy(all, settings)
	client := startAgent(m.env, ClientCertificate, all)
	client.token = m.Server.token
	client.WaitUntil(m.env.T, "the Consul client to join", func() error {
		nodes, err := m.Server.Consul("catalog", "nodes")
		if err == nil && !(strings.Contains(nodes, client.IP+" ") && strings.Contains(client.Logs(), "Synced node info")) {
			err = fmt.Errorf("the catalog has:\n%s\n%s", nodes, client.Logs())
		}
		return err
	})
	return client
}

// Must runs the consul command against the server.
func (m *Mesh) Must(args ...string) string {
	m.env.T.Helper()
	output, err := m.Server.Consul(args...)
	harness.Must(m.env.T, err)
	return output
}

// WaitService waits until the server's catalog has, or no longer has, a service.
func (m *Mesh) WaitService(t harness.T, name string, registered bool) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("%s to have registered=%t", name, registered), func() error {
		services, err := m.Server.Consul("catalog", "services")
		if err == nil && slices.Contains(strings.Fields(services), name) != registered {
			err = fmt.Errorf("the catalog has %q", strings.Fields(services))
		}
		return err
	})
}
