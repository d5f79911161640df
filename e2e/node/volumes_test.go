//go:build node

package node

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	etcd "go.etcd.io/etcd/client/v3"
)

// waitForFile waits until check accepts the certificates in a file of a pod's container "app".
func waitForFile(env *harness.Env, pod, path string, check func([]*x509.Certificate) error) (certs []*x509.Certificate) {
	env.T.Helper()
	harness.Eventually(env.T, path+" of "+pod+" to be current", func() error {
		text, err := Exec(env, pod, "app", "cat", path)
		if err != nil {
			return err
		}
		certs = harness.ParseCerts(env.T, []byte(text))
		return check(certs)
	})
	return certs
}

const podWithSecretAndBundle = `
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: %s
      volumeMounts: [{name: tls, mountPath: /tls}, {name: roots, mountPath: /roots}]
  volumes: [{name: tls, secret: {secretName: web}}, {name: roots, configMap: {name: roots}}]`

func testRenewalReachesPod(t *testing.T, env *harness.Env) {
	env = env.NewNamespace()
	issuer, oldKey := env.ReadyIssuer("ca", "{trustBundle: {configMapName: roots}}")
	env.Certificate("web", "ca", "dnsNames: [web.test]")
	pod := startPod(env, podWithSecretAndBundle, ToolboxImage)
	isLeaf := func(issued harness.Issued) func([]*x509.Certificate) error {
		return func(certs []*x509.Certificate) error {
			if len(certs) == 0 || !certs[0].Equal(issued.Leaf) {
				return errors.New("it holds another certificate")
			}
			return nil
		}
	}
	waitForFile(env, pod.Name, "/tls/tls.crt", isLeaf(env.WaitCertificate("web")))

	newKey := env.GivenKey()
	env.StageRotation(issuer.Ref(), newKey)
	roots := waitForFile(env, pod.Name, "/roots/ca.crt", func(roots []*x509.Certificate) error { return harness.HaveKeys(roots, oldKey, newKey) })
	env.SwitchNow(issuer.Ref())
	chain := waitForFile(env, pod.Name, "/tls/tls.crt", isLeaf(env.RenewCertificate("web")))

	harness.Must(t, harness.SignedWith(chain[0], newKey))
	harness.Verify(t, chain, roots)
	expectNoRestart(env, pod)
}

// The pod's name is also its account's.
const podWithProjectedCertificate = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}
---
apiVersion: v1
kind: Pod
metadata: {name: %[1]s}
spec:
  serviceAccountName: %[1]s
  securityContext: {runAsUser: 1000}
  containers:
    - {name: app, image: %[2]q, workingDir: /tls, volumeMounts: [{name: tls, mountPath: /tls}], command: %[4]s}
  volumes:
    - name: tls
      projected:
        sources:
          - podCertificate: {signerName: %[5]s, keyType: %[3]s, keyPath: tls.key, certificateChainPath: tls.crt}
          - clusterTrustBundle: {signerName: %[5]s, labelSelector: {}, path: ca.crt}`

func testPodCertificates(t *testing.T, env *harness.Env) {
	const (
		signer    = "kmsclusterissuers." + harness.Group + "/pods"
		verifying = "-CAfile ca.crt -verify_return_error -x509_strict"
		identity  = "-cert tls.crt -key tls.key"
	)
	env = env.NewNamespace()
	issuer, key := env.ReadyIssuer("kmsclusterissuer/pods",
		"{trustBundle: {clusterTrustBundle: true}, podCertificates: {dnsNames: ['{serviceAccount}.{namespace}.svc']}}")
	serve := fmt.Sprintf("[sh, -c, 'trap exit TERM; openssl s_server -port 8443 -www -Verify 2 %s %s & wait']", verifying, identity)
	server := startPod(env, podWithProjectedCertificate, "server", ToolboxImage, "ECDSAP256", serve, signer)
	client := startPod(env, podWithProjectedCertificate, "client", ToolboxImage, "ED25519", "[]", signer)

	// The server's page shows the certificate that it accepted.
	fetch := func(account, flags string) []string {
		return []string{"sh", "-c", fmt.Sprintf("echo 'GET / HTTP/1.0' | openssl s_client -quiet -connect %s:8443 -verify_hostname %s.%s.svc %s %s 2>&1",
			server.Status.PodIP, account, env.Namespace, verifying, flags)}
	}
	page := MustExec(env, client.Name, "app", fetch("server", identity)...)
	harness.ExpectContains(t, page, "Client certificate", "URI:spiffe://cluster.local/ns/"+env.Namespace+"/sa/client")

	for refusal, command := range map[string][]string{
		"hostname mismatch":    fetch("client", identity),
		"certificate required": fetch("server", ""),
	} {
		harness.Eventually(t, "OpenSSL to say "+refusal, func() error {
			output, err := Exec(env, client.Name, "app", command...)
			if strings.Contains(output, "200 ok") {
				t.Fatalf("expected %q, but the page was served", refusal)
			}
			if !strings.Contains(output, refusal) {
				return fmt.Errorf("it said %q (%v)", output, err)
			}
			return nil
		})
	}
	expectKeyNotStored(env, MustExec(env, server.Name, "app", "cat", "tls.key"))

	next := env.Key()
	env.StageRotation(issuer.Ref(), next)
	waitForFile(env, client.Name, "ca.crt", func(roots []*x509.Certificate) error { return harness.HaveKeys(roots, key, next) })
	expectNoRestart(env, client)
}

// storedCopies lists the objects in etcd that hold a PEM key. Secrets are stored with their data as it is.
func storedCopies(env *harness.Env, keyPEM string) (paths []string) {
	t := env.T
	t.Helper()
	lines := strings.Split(keyPEM, "\n")
	if !strings.Contains(lines[0], "PRIVATE KEY") {
		t.Fatalf("expected a private key, got %q", keyPEM)
	}
	everything, err := env.Etcd().Get(context.Background(), "/", etcd.WithPrefix())
	harness.Must(t, err)
	for _, entry := range everything.Kvs {
		if strings.Contains(string(entry.Value), lines[1]) {
			paths = append(paths, string(entry.Key))
		}
	}
	return paths
}

func expectKeyNotStored(env *harness.Env, keyPEM string) {
	env.T.Helper()
	if paths := storedCopies(env, keyPEM); len(paths) > 0 {
		env.T.Errorf("the pod's key is in etcd, at %q", paths)
	}
	if secrets := env.List("secrets"); len(secrets) > 0 {
		env.T.Errorf("expected no Secret in the pod's namespace, got %s", secrets[0].Ref())
	}
}
