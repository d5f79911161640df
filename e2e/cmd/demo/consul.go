package main

import (
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// consulChapter shows an injected pod failing against TLS-only agents, and one annotation fixing it.
func consulChapter(env *harness.Env) {
	t := env.T
	chapter("Consul Connect against agents that speak only TLS")
	say("Turning on the chart's webhook, beside a stand-in for Consul's injector.")
	env.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	env.Controller.Stop()
	env.InstallChart(consul.HelmArgs...)
	env.Controller = consul.StartWebhook(env).Controller
	consul.StartInjector(env)

	say("Starting a Consul server and a client agent, with ACLs on and certificates signed in KMS.")
	mesh := consul.StartMeshWithIssuer(env)
	node := mesh.StartClient(nil)

	web := consul.Service{Name: "web", Generation: consul.V0_24}
	say("Running the init container of an injected pod:")
	err := consul.Schedule(env, web.Pod(env, nil), node).Init()
	if err == nil || !strings.Contains(err.Error(), "connection refused") {
		t.Fatalf("expected the unchanged pod to be refused a connection, got: %v", err)
	}
	say("  %v", err)

	say("The same pod, with one annotation:")
	say("  %sissuer: consul", consul.Prefix)
	pod := consul.Schedule(env, web.Pod(env, consul.Annotations{"issuer": "consul"}), node)
	say("It gets a client certificate for %s", env.WaitCertificate(pod.Labels[consul.CertificateLabel]).Leaf.URIs[0])
	harness.Must(t, pod.Init())
	mesh.WaitService(t, web.Name, true)
	say("Its init container succeeds, and Consul's catalog has: %s", strings.Join(strings.Fields(mesh.Must("catalog", "services")), ", "))
}
