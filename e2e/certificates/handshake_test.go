package certificates

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// A reloadingPeer reads its Secret and the trust bundle again and again, as a pod does whose volumes
// the kubelet refreshes.
type reloadingPeer struct {
	name    string
	mounted atomic.Pointer[harness.Issued]
}

func (p *reloadingPeer) reload(env *harness.Env) error {
	secret, secretErr := env.TryGet("secret/" + p.name)
	bundle, bundleErr := env.TryGet("configmap/roots")
	if err := errors.Join(secretErr, bundleErr); err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(secret.Bytes("data.tls.crt"), secret.Bytes("data.tls.key"))
	if err == nil {
		p.mounted.Store(&harness.Issued{TLS: pair, Leaf: pair.Leaf, Roots: harness.ParseCerts(env.T, []byte(bundle.Str("data.ca.crt")))})
	}
	return err
}

// repeatInBackground fails the test on any error, until stop is called or the test ends.
func repeatInBackground(t *testing.T, interval time.Duration, action func() error) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for ; !stopped.Load(); time.Sleep(interval) {
			if err := action(); err != nil {
				t.Errorf("in the background: %v", err)
				return
			}
		}
	})
	stop = func() {
		stopped.Store(true)
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func TestHandshakesNeverFailThroughRenewalAndRotation(t *testing.T) {
	env := harness.Shared(t)
	// The root is renewed every ten seconds, all through the test.
	issuer, oldKey := env.ReadyIssuer("ca", "{duration: 1h, renewBefore: 59m50s, trustBundle: {configMapName: roots}}")
	client, server := &reloadingPeer{name: "client"}, &reloadingPeer{name: "server"}
	for peer, interval := range map[*reloadingPeer]time.Duration{client: 300 * time.Millisecond, server: 700 * time.Millisecond} {
		env.Certificate(peer.name, "ca", fmt.Sprintf("{dnsNames: [%s.test], usages: [digital signature, %[1]s auth]}", peer.name))
		harness.Eventually(t, peer.name+" to start", func() error { return peer.reload(env) })
		repeatInBackground(t, interval, func() error { return peer.reload(env) })
	}
	firstClient := client.mounted.Load()

	connect := func(client *harness.Issued) error {
		_, err := harness.MutualTLS(*server.mounted.Load(), *client, "server.test")
		return err
	}
	var handshakes atomic.Int64
	stopTraffic := repeatInBackground(t, 50*time.Millisecond, func() error {
		defer handshakes.Add(1)
		return connect(client.mounted.Load())
	})
	// Each mix of old and new is held until traffic has crossed it.
	letTrafficFlow := func() {
		t.Helper()
		enough := handshakes.Load() + 20
		harness.Eventually(t, "more handshakes", func() error {
			if t.Failed() {
				t.FailNow()
			}
			if count := handshakes.Load(); count < enough {
				return fmt.Errorf("%d so far", count)
			}
			return nil
		})
	}
	renew := func(peer *reloadingPeer, signer *localkms.Key) {
		t.Helper()
		env.RenewCertificate(peer.name)
		harness.Eventually(t, peer.name+" to load the new certificate", func() error {
			if !peer.mounted.Load().Leaf.Equal(env.TLSSecret(peer.name).Leaf) {
				return errors.New("it has another")
			}
			return nil
		})
		harness.Must(t, harness.SignedWith(peer.mounted.Load().Leaf, signer))
		letTrafficFlow()
	}

	env.WaitForNewCACertificate(issuer.Ref(), env.Get(issuer.Ref()).Cert("status.certificate"))
	letTrafficFlow()
	renew(server, oldKey)

	newKey := env.Key(localkms.KeyOptions{Spec: localkms.P384})
	env.StageRotation(issuer.Ref(), newKey)
	renew(client, oldKey)
	// The overlap is there for this, and a stall must not use it up.
	harness.Eventually(t, "both peers to load the new root", func() error {
		return errors.Join(harness.HaveKeys(client.mounted.Load().Roots, oldKey, newKey), harness.HaveKeys(server.mounted.Load().Roots, oldKey, newKey))
	})
	env.Patch(issuer.Ref(), "spec: {rotation: {overlap: 15s}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	renew(server, newKey)
	renew(client, newKey)

	env.Patch(issuer.Ref(), "spec: {"+harness.Distrusting(oldKey)+"}")
	env.WaitForBundle("roots", newKey)
	letTrafficFlow()
	stopTraffic()
	t.Logf("%d handshakes", handshakes.Load())

	if connect(firstClient) == nil {
		t.Error("a client that never reloaded still connects, so the handshakes prove nothing")
	}
}
