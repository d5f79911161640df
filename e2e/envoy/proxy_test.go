package envoy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// The administration port and the listener, the listener's filter chain, and the clusters.
const bootstrap = `
node: {id: test, cluster: test}
admin: {address: {socket_address: {address: 127.0.0.1, port_value: %d}}}
static_resources:
  listeners:
    - address: {socket_address: {address: 127.0.0.1, port_value: %d}}
      filter_chains: [%s]
  clusters: [%s]`

const tlsContext = `common_tls_context: {
  tls_certificate_sds_secret_configs: [{name: own, sds_config: {path_config_source: {path: ./own.yaml}}}],
  validation_context_sds_secret_config: {name: peers, sds_config: {path_config_source: {path: ./peers.yaml}}}}`

// Neither side resumes a session, so each connection checks both chains.
const serverChain = `{
  transport_socket: {name: tls, typed_config: {
    "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext,
    require_client_certificate: true, disable_stateless_session_resumption: true, disable_stateful_session_resumption: true, ` + tlsContext + `}},
  filters: [{name: http, typed_config: {
    "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager,
    stat_prefix: server,
    route_config: {virtual_hosts: [{name: all, domains: ["*"], routes: [{match: {prefix: /}, direct_response: {status: 200}}]}]},
    http_filters: [{name: router, typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}}]}}]}`

const clientChain = `{filters: [{name: tcp, typed_config: {
  "@type": type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy, stat_prefix: client, cluster: server}}]}`

const clientCluster = `{
  name: server, connect_timeout: 120s,
  load_assignment: {cluster_name: server, endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: %d}}}}]}]},
  transport_socket: {name: tls, typed_config: {
    "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext, max_session_keys: 0, ` + tlsContext + `}}}`

const secret = `resources:
  - "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.Secret
    `

const ownSecret = secret + `name: own
    tls_certificate:
      certificate_chain: {filename: volume/data/tls.crt}
      private_key: {filename: volume/data/tls.key}
      watched_directory: {path: volume}`

const peersSecret = secret + `name: peers
    validation_context:
      trusted_ca: {filename: volume/data/ca.crt}
      crl: {filename: volume/data/ca.crl}
      match_typed_subject_alt_names: [{san_type: DNS, matcher: {suffix: .test}}]
      watched_directory: {path: volume}`

// proxy is an Envoy whose volume has the Secret of its name and the ConfigMap "crl". The volume
// changes only when the test says, since a kubelet may be a long way behind.
type proxy struct {
	*harness.Process
	env         *harness.Env
	name, dir   string
	admin, port int
	files       map[string][]byte
}

func startProxy(env *harness.Env, name, filterChain, clusters string) *proxy {
	t := env.T
	t.Helper()
	p := &proxy{env: env, name: name, dir: harness.TempDir(t), admin: harness.FreePort(t), port: harness.FreePort(t)}
	p.files = p.stored()
	p.writeVolume()
	harness.WriteFile(t, p.dir, "own.yaml", []byte(ownSecret))
	harness.WriteFile(t, p.dir, "peers.yaml", []byte(peersSecret))
	config := harness.WriteFile(t, p.dir, "envoy.yaml", fmt.Appendf(nil, bootstrap, p.admin, p.port, filterChain, clusters))
	cmd := exec.Command(harness.Tool(t, "envoy"), "--config-path", config, "--concurrency", "1", "--disable-hot-restart")
	cmd.Dir, cmd.Env = p.dir, []string{}
	p.Process = harness.StartProcess(t, cmd, filepath.Join(p.dir, "envoy.log"))
	p.waitForCount("listener_manager.workers_started", 1)
	return p
}

func (p *proxy) stored() map[string][]byte {
	p.env.T.Helper()
	files := map[string][]byte{"ca.crl": []byte(p.env.Get("configmap/crl").Str("data.ca.crl"))}
	secret := p.env.Get("secret/" + p.name)
	for _, name := range []string{"ca.crt", "tls.crt", "tls.key"} {
		files[name] = secret.Bytes("data." + name)
	}
	return files
}

// writeVolume swaps all the files at once, as a kubelet does.
func (p *proxy) writeVolume() {
	t := p.env.T
	t.Helper()
	version, volume := harness.TempDir(t), filepath.Join(p.dir, "volume")
	for name, content := range p.files {
		harness.WriteFile(t, version, name, content)
	}
	harness.Must(t, os.MkdirAll(volume, 0o700))
	harness.Must(t, os.Symlink(version, filepath.Join(volume, "next")))
	harness.Must(t, os.Rename(filepath.Join(volume, "next"), filepath.Join(volume, "data")))
}

// The files of Envoy's two secrets.
var (
	own   = []string{"tls.crt", "tls.key"}
	peers = []string{"ca.crt", "ca.crl"}
)

// load brings some files up to date, and waits until Envoy uses them.
func (p *proxy) load(secrets ...[]string) {
	p.env.T.Helper()
	const updates = "ssl_context_update_by_sds"
	stored := p.stored()
	expected, err := p.count(updates)
	harness.Must(p.env.T, err)
	for _, files := range secrets {
		hasChanged := false
		for _, name := range files {
			hasChanged = hasChanged || !bytes.Equal(p.files[name], stored[name])
			p.files[name] = stored[name]
		}
		if hasChanged {
			expected++
		}
	}
	p.writeVolume()
	p.waitForCount(updates, expected)
}

// count sums the statistics whose names end with the suffix.
func (p *proxy) count(suffix string) (sum int, err error) {
	stats, err := harness.HTTPGet(fmt.Sprintf("http://127.0.0.1:%d/stats", p.admin))
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(suffix)+`: (\d+)`).FindAllStringSubmatch(stats, -1) {
		value, _ := strconv.Atoi(match[1])
		sum += value
	}
	return sum, err
}

func (p *proxy) waitForCount(suffix string, atLeast int) {
	p.env.T.Helper()
	p.WaitUntil(p.env.T, fmt.Sprintf("%s of the %s to reach %d", suffix, p.name, atLeast), func() error {
		sum, err := p.count(suffix)
		if err == nil && sum < atLeast {
			err = fmt.Errorf("it is %d", sum)
		}
		return err
	})
}
