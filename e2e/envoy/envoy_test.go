package envoy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	root         = "kmsissuer/root"
	intermediate = "kmsissuer/intermediate"
)

// pair is a client's Envoy that calls a server's. Each checks the other's chain, and a CRL for every CA in it.
type pair struct {
	env            *harness.Env
	client, server *proxy
	rootKey        *localkms.Key
}

func startPair(t *testing.T) *pair {
	env := harness.Shared(t)
	_, rootKey := env.ReadyIssuer(root, "crl: {configMapName: root-crl}", "reissue: {}")
	env.ReadyIssuer(intermediate, harness.ChildOf("root"), "crl: {configMapName: crl}")
	env.Workloads("intermediate", "client", "server")
	env.WaitForCRLs("crl", 2)
	server := startProxy(env, "server", serverChain, "")
	return &pair{env, startProxy(env, "client", clientChain, fmt.Sprintf(clientCluster, server.port)), server, rootKey}
}

func get(url string, config *tls.Config) error {
	client := &http.Client{Timeout: harness.Deadline, Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

// connect makes one new connection through both.
func (p *pair) connect() error { return get(fmt.Sprintf("http://127.0.0.1:%d", p.client.port), nil) }

// loadInTurn updates one proxy and then the other, and connects in each state.
func (p *pair) loadInTurn(secrets ...[]string) {
	p.env.T.Helper()
	for _, proxy := range []*proxy{p.client, p.server} {
		proxy.load(secrets...)
		harness.Must(p.env.T, p.connect())
	}
}

// expectRefusedBy checks that a connection fails because this proxy does not accept its peer's certificate.
func (p *pair) expectRefusedBy(proxy *proxy, connect func() error, statistic string) {
	p.env.T.Helper()
	before, err := proxy.count(statistic)
	harness.Must(p.env.T, err)
	if connect() == nil {
		p.env.T.Fatalf("the %s accepted its peer", proxy.name)
	}
	proxy.waitForCount(statistic, before+1)
}

// underTraffic makes connection after connection while the steps run, and expects none to fail.
func (p *pair) underTraffic(t *testing.T, steps func()) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	outcome, connections := make(chan error, 1), 0
	go func() {
		var err error
		for ; err == nil && ctx.Err() == nil; connections++ {
			err = p.connect()
			time.Sleep(20 * time.Millisecond)
		}
		outcome <- err
	}()
	steps()
	stop()
	harness.Must(t, <-outcome)
	t.Logf("%d connections", connections)
}

// waitForCRLOf waits until the ConfigMap has a CRL that the key signed.
func (p *pair) waitForCRLOf(key *localkms.Key) {
	p.env.T.Helper()
	signer := x509.Certificate{PublicKey: key.Signer().Public()}
	p.env.WaitFor("configmap/crl", "to hold the new CA's CRL", func(object harness.Object) error {
		for block, rest := pem.Decode([]byte(object.Str("data.ca.crl"))); block != nil; block, rest = pem.Decode(rest) {
			crl, err := x509.ParseRevocationList(block.Bytes)
			if err == nil && signer.CheckSignature(crl.SignatureAlgorithm, crl.RawTBSRevocationList, crl.Signature) == nil {
				return nil
			}
		}
		return errors.New("it does not")
	})
}

func (p *pair) waitForSecrets(what string, check func(harness.Object) error) {
	p.env.T.Helper()
	for _, name := range []string{"client", "server"} {
		p.env.WaitFor("secret/"+name, what, check)
	}
}

func TestEnvoyChecksBothSidesAndTheirRevocations(t *testing.T) {
	p := startPair(t)
	env := p.env
	harness.Must(t, p.connect())

	// Under the same name, so that only the signature tells it apart.
	env.ReadyIssuer("other", "commonName: intermediate")
	env.Workloads("other", "stranger")
	direct := func(certificate tls.Certificate) func() error {
		config := &tls.Config{
			RootCAs: harness.Pool(env.TLSSecret("client").Roots...), ServerName: "server.test",
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil },
		}
		return func() error { return get(fmt.Sprintf("https://127.0.0.1:%d", p.server.port), config) }
	}
	harness.Must(t, direct(env.TLSSecret("client").TLS)())
	p.expectRefusedBy(p.server, direct(tls.Certificate{}), "ssl.fail_verify_no_cert")
	p.expectRefusedBy(p.server, direct(env.TLSSecret("stranger").TLS), "ssl.fail_verify_error")

	for _, sides := range [][2]*proxy{{p.client, p.server}, {p.server, p.client}} {
		revoked, judge := sides[0], sides[1]
		leaked := env.TLSSecret(revoked.name)
		env.Revoke("intermediate", leaked.Leaf)
		env.WaitForCRLs("crl", 2, leaked.Leaf)
		judge.load(peers)
		p.expectRefusedBy(judge, p.connect, "ssl.fail_verify_error")

		env.WaitForSecretToChange(revoked.name, leaked)
		revoked.load(own)
		harness.Must(t, p.connect())
	}

	ca := env.TLSSecret("client").Chain[1]
	env.Revoke("root", ca)
	harness.Eventually(t, "the server to refuse a revoked intermediate", func() error {
		if p.server.load(peers); p.connect() == nil {
			return errors.New("it does not")
		}
		return nil
	})
	p.expectRefusedBy(p.server, p.connect, "ssl.fail_verify_error")
}

// In each rotation, the server meets the client's new chain with only what it loaded before the switch.
func TestEnvoyLosesNoConnectionInARotation(t *testing.T) {
	p := startPair(t)
	env := p.env

	t.Log("rotating the intermediate")
	p.underTraffic(t, func() {
		key := env.Key()
		env.StageRotation(intermediate, key)
		p.waitForCRLOf(key)
		p.loadInTurn(own, peers)

		env.SwitchNow(intermediate)
		env.WaitForLeaves(key, "client", "server")
		p.loadInTurn(own, peers)
	})

	t.Log("rotating the root")
	p.underTraffic(t, func() {
		key := env.Key()
		env.StageRotation(root, key)
		p.waitForCRLOf(key)
		p.waitForSecrets("to trust both roots", func(secret harness.Object) error {
			return harness.HaveKeys(secret.Certs("data.ca.crt"), p.rootKey, key)
		})
		p.loadInTurn(own, peers)

		env.SwitchNow(root)
		p.waitForSecrets("to be under the new root", func(secret harness.Object) error {
			return harness.SignedWith(secret.Certs("data.tls.crt")[1], key)
		})
		p.loadInTurn(own, peers)

		env.Patch(root, "spec: {rotation: {retireAfter: 0s}}")
		p.waitForSecrets("to trust the new root alone", func(secret harness.Object) error {
			return harness.HaveKeys(secret.Certs("data.ca.crt"), key)
		})
		p.loadInTurn(own, peers)
	})
}
