// Package consul runs real Consul agents on loopback, and runs stored pods against them as processes.
//
// Consul's injector hard-codes its ports, so every agent and pod gets its own address in 127.0.0.0/8.
package consul

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// Agent is a running Consul server or client.
type Agent struct {
	*harness.Process
	IP string

	env         *harness.Env
	dir         string
	certificate string
	token       string
}

// Settings are entries of an agent's configuration file.
type Settings map[string]any

// Ports are those of an agent with no DNS; -1 turns one off.
func Ports(http, https, grpc int) Settings {
	return Settings{"http": http, "https": https, "grpc": grpc, "dns": -1}
}

// newAddress finds a loopback address at which nothing else answers on Consul's ports.
func newAddress(t harness.T) string {
	t.Helper()
	ip := fmt.Sprintf("127.%d.%d.%d", 1+rand.IntN(254), rand.IntN(256), 1+rand.IntN(254))
	for _, port := range []string{"8300", "8301", "8500", "8501", "8502", "20000"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(ip, port))
		if err != nil {
			t.Fatalf("Consul needs all of 127.0.0.0/8 on loopback, as on Linux, and its own ports free: %v", err)
		}
		harness.Must(t, listener.Close())
	}
	return ip
}

// startAgent adds the agent's address to an existing Certificate, and starts it with TLS alone.
func startAgent(env *harness.Env, certificate string, settings Settings) *Agent {
	t := env.T
	t.Helper()
	a := &Agent{IP: newAddress(t), env: env, dir: harness.TempDir(t), certificate: certificate}
	a.listInCertificate()
	a.writeCertificate()

	config := Settings{
		"verify_incoming": true, "verify_outgoing": true, "verify_server_hostname": true,
		"ca_file": "ca.crt", "cert_file": "tls.crt", "key_file": "tls.key",
		"ports":   Ports(-1, 8501, 8502),
		"connect": Settings{"enabled": true}, "acl": aclSettings(""),
		"datacenter": "dc1", "data_dir": "data", "disable_update_check": true, "log_level": "debug",
		"node_name": fmt.Sprintf("node-%x", []byte(net.ParseIP(a.IP).To4())), "bind_addr": a.IP, "client_addr": a.IP,
	}
	maps.Copy(config, settings)
	text, err := json.Marshal(config)
	harness.Must(t, err)
	cmd := exec.Command(harness.Tool(t, "consul"), "agent", "-config-file", harness.WriteFile(t, a.dir, "agent.json", text))
	cmd.Dir, cmd.Env = a.dir, []string{}
	a.Process = harness.StartProcess(t, cmd, filepath.Join(a.dir, "consul.log"))
	return a
}

func aclSettings(agentToken string) Settings {
	return Settings{"enabled": true, "default_policy": "deny", "tokens": Settings{"agent": agentToken}}
}

func (a *Agent) listInCertificate() {
	env, ref := a.env, "certificate/"+a.certificate
	env.T.Helper()
	env.WaitReady(ref)
	listed, _ := env.Get(ref).Field("spec.ipAddresses").([]any)
	addresses, err := json.Marshal(append(listed, a.IP))
	harness.Must(env.T, err)
	env.Patch(ref, fmt.Sprintf("spec: {ipAddresses: %s}", addresses))
	env.WaitFor("secret/"+a.certificate, "to name the agent", func(secret harness.Object) error {
		return secret.Cert("data.tls.crt").VerifyHostname(a.IP)
	})
}

func (a *Agent) writeCertificate() {
	a.env.T.Helper()
	secret := a.env.Get("secret/" + a.certificate)
	for _, file := range []string{"ca.crt", "tls.crt", "tls.key"} {
		harness.WriteFile(a.env.T, a.dir, file, secret.Bytes("data."+file))
	}
}

// Reload gives the agent what its Secret holds now.
func (a *Agent) Reload() {
	a.env.T.Helper()
	a.writeCertificate()
	a.Signal(syscall.SIGHUP)
}

// ReloadIfRenewed does the work of the example's sidecar.
func (a *Agent) ReloadIfRenewed() {
	a.env.T.Helper()
	loaded, err := os.ReadFile(filepath.Join(a.dir, "tls.crt"))
	harness.Must(a.env.T, err)
	if !bytes.Equal(loaded, a.env.Get("secret/"+a.certificate).Bytes("data.tls.crt")) {
		a.Reload()
	}
}

// Token is the bootstrap token.
func (a *Agent) Token() string { return a.token }

// Consul runs the consul command as an operator would: with the agent's certificate and the bootstrap token.
func (a *Agent) Consul(args ...string) (string, error) {
	cmd := exec.Command(harness.Tool(a.env.T, "consul"), args...)
	cmd.Dir = a.dir
	cmd.Env = []string{
		"CONSUL_HTTP_ADDR=https://" + a.IP + ":8501", "CONSUL_HTTP_TOKEN=" + a.token,
		"CONSUL_CACERT=ca.crt", "CONSUL_CLIENT_CERT=tls.crt", "CONSUL_CLIENT_KEY=tls.key",
	}
	return harness.Output(cmd)
}
