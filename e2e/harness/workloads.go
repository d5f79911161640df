package harness

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"slices"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload applies a Certificate for name.test, as both client and server.
func (e *Env) Workload(name, issuer string) {
	e.T.Helper()
	e.Certificate(name, issuer, fmt.Sprintf("{dnsNames: [%s.test], usages: [digital signature, server auth, client auth]}", name))
}

// HandshakeUntil makes an edit, and has every two workloads connect both ways in each state that their Secrets pass through.
// Each trusts only its own ca.crt. isDone is asked about each state. It gives the number of handshakes, and a failed one ends the test.
func (e *Env) HandshakeUntil(names []string, edit func(), isDone func(name string, held Issued) bool) (handshakes int) {
	t := e.T
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*Deadline)
	defer cancel()
	// A watch from the latest version times out while the API server's cache of Secrets has nothing new.
	changes, err := e.Kube.CoreV1().Secrets(e.Namespace).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	Must(t, err)
	edit()
	held, done := map[string]Issued{}, map[string]bool{}
	for event := range changes.ResultChan() {
		secret, isSecret := event.Object.(*corev1.Secret)
		if !isSecret {
			t.Fatalf("the watch on Secrets failed: %v", event.Object)
		}
		if !slices.Contains(names, secret.Name) {
			continue
		}
		pair, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
		Must(t, err)
		changed := Issued{Leaf: pair.Leaf, TLS: pair, Roots: ParseCerts(t, secret.Data["ca.crt"])}
		held[secret.Name] = changed
		for name, peer := range held {
			_, asServer := MutualTLS(changed, peer, secret.Name+".test")
			_, asClient := MutualTLS(peer, changed, name+".test")
			if asServer != nil || asClient != nil {
				t.Fatalf("%s and %s cannot connect: %v, %v", secret.Name, name, asServer, asClient)
			}
			handshakes += 2
		}
		done[secret.Name] = isDone(secret.Name, changed)
		if len(done) == len(names) && !slices.Contains(slices.Collect(maps.Values(done)), false) {
			return handshakes
		}
	}
	t.Fatalf("the Secrets did not all move in time")
	return handshakes
}

// Workloads gives each name a Certificate for name.test, as both client and server, and waits for them.
func (e *Env) Workloads(issuer string, names ...string) {
	e.T.Helper()
	for _, name := range names {
		e.Workload(name, issuer)
	}
	for _, name := range names {
		e.WaitCertificate(name)
	}
}

// WaitForLeaves waits until key has signed what each Secret holds.
func (e *Env) WaitForLeaves(key *localkms.Key, names ...string) {
	e.T.Helper()
	for _, name := range names {
		e.WaitFor("secret/"+name, "to be signed by the new key", func(secret Object) error {
			return SignedWith(secret.Cert("data.tls.crt"), key)
		})
	}
}
