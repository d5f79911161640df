// Command demo takes the README's example from kubectl apply to a mutual-TLS connection. Run it with hack/demo.
package main

import (
	"crypto/tls"
	"flag"
	"fmt"
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func main() {
	keep := flag.Bool("keep", false, "leave the cluster running until Ctrl-C, and print its kubeconfig")
	flag.Parse()
	harness.Run(func(t harness.T) {
		if flag.NArg() > 0 {
			t.Fatalf("unexpected argument %q: the only option is --keep", flag.Arg(0))
		}
		chapter("Start a cluster on loopback")
		say("etcd, kube-apiserver, cert-manager, a local KMS, and kms-issuer from its Helm chart")
		env := harness.Start(t, harness.Options{Defaults: true})

		server := issueChapter(env)
		handshakeChapter(env, server)
		revocationChapter(env)
		rotationChapter(env)
		rootChapter(env)
		consulChapter(env)

		if *keep {
			keepRunning(env)
		}
		chapter("Done; cleaning up")
	})
}

func chapter(title string) { fmt.Printf("\n==> %s\n", title) }

func say(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Printf("    %s\n", strings.TrimRight(line, "\n"))
	}
}

func kubectl(env *harness.Env, args ...string) {
	say("$ kubectl %s", strings.Join(args, " "))
	cmd := env.Command(harness.Tool(env.T, "kubectl"), args...)
	cmd.Dir = harness.RepoPath()
	output, err := harness.Output(cmd)
	harness.Must(env.T, err)
	say("%s", output)
}

func issueChapter(env *harness.Env) harness.Issued {
	chapter("Apply a KMSKey, a KMSIssuer and a Certificate")
	kubectl(env, "apply", "-f", harness.Quickstart)
	issued := env.WaitCertificate("web")
	kubectl(env, "get", "kmskey,kmsissuer,certificate,secret")

	chapter("Look at the certificate in the Secret")
	harness.WriteFile(env.T, env.Dir, "web.crt", harness.CertsPEM(issued.Leaf))
	text, err := harness.OpenSSL(env.T, env.Dir, "x509", "-in", "web.crt", "-noout", "-issuer", "-serial", "-dates", "-ext", "subjectAltName,extendedKeyUsage")
	harness.Must(env.T, err)
	say("%s", text)
	harness.Must(env.T, harness.OpenSSLVerify(env.T, issued.Chain, issued.Roots, "-x509_strict"))
	say("OpenSSL verifies it against ca.crt.")
	key := env.Get("kmsissuer/example-ca").Str("status.keyArn")
	say("KMS has signed %d times, for the root and this certificate, with\n%s", env.KMS.Count(localkms.Match{Operation: "Sign", Key: key}), key)
	return issued
}

func handshakeChapter(env *harness.Env, server harness.Issued) {
	chapter("Connect with mutual TLS")
	env.Certificate("client", "example-ca", "{commonName: demo-client, usages: [digital signature, client auth]}")
	state, err := harness.MutualTLS(server, env.WaitCertificate("client"), "web.example.com")
	harness.Must(env.T, err)
	peer := state.PeerCertificates[0]
	say("%s: the client verified web.example.com, and the server verified %s, issued by %s.", tls.VersionName(state.Version), peer.Subject, peer.Issuer)
}

func keepRunning(env *harness.Env) {
	chapter("Still running; Ctrl-C stops it and cleans up. In another terminal:")
	say("export KUBECONFIG=%s PATH=%s:$PATH", env.Kubeconfig, harness.RepoPath(".tools", "bin"))
	say("export %s", strings.Join(env.KMS.Env(localkms.Anyone("demo")), " "))
	say("unset AWS_SESSION_TOKEN AWS_PROFILE")
	say("kubectl get kmskey,kmsissuer,certificate")
	say("%s check", harness.Binary(env.T))
	say("The logs are in %s, and the metrics at %s/metrics.", env.Dir, env.Controller.MetricsURL)
	select {}
}
