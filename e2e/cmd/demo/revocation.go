package main

import (
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// revocationChapter shows nginx accepting a leaked certificate, and refusing it after one command.
func revocationChapter(env *harness.Env) {
	t := env.T
	chapter("A key leaks, and its certificate is revoked")
	say("An issuer with crl gives certificates to two clients, billing and search.")
	say("A real nginx checks them against its ca.crt and ca.crl.")
	env.ReadyIssuer("clients", "{crl: {configMapName: clients-ca}, trustBundle: {configMapName: clients-ca}}")
	for _, name := range []string{"billing", "search"} {
		env.Certificate(name, "clients", "{commonName: "+name+", usages: [digital signature, client auth]}")
	}
	leaked, neighbour := env.WaitCertificate("billing"), env.WaitCertificate("search")
	nginx := harness.StartNginx(t, leaked.Roots, env.WaitForCRLs("clients-ca", 1))
	connect(t, nginx, "a thief with billing's key", leaked, harness.NginxAccepts)

	args := []string{"revoke", "certificate/billing", "--reason", "keyCompromise"}
	say("$ kms-issuer %s", strings.Join(args, " "))
	output, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}, args...))
	harness.Must(t, err)
	say("%s", output)

	say("With the new ca.crl, nginx says:")
	nginx = harness.StartNginx(t, leaked.Roots, env.WaitForCRLs("clients-ca", 1, leaked.Leaf))
	connect(t, nginx, "a thief with billing's key", leaked, harness.NginxRevoked)
	connect(t, nginx, "search", neighbour, harness.NginxAccepts)
	connect(t, nginx, "billing, with its new certificate", env.WaitForNewLeaf("billing", leaked), harness.NginxAccepts)
}

func connect(t harness.T, nginx *harness.Nginx, who string, client harness.Issued, expected string) {
	verdict := nginx.Verdict(client)
	if verdict != expected {
		t.Fatalf("expected nginx to say %q to %s, got %q", expected, who, verdict)
	}
	say("  %-34s %s", who, verdict)
}
