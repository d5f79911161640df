package install

import (
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// The steps follow docs/how-to/add-ons.md. They share one cluster, and each starts from what the one before left.
func TestAddOnsWorkWithOurExamples(t *testing.T) {
	helm := []string{"--set=certManagerApprovalRBAC.serviceAccountName=cert-manager-approver-policy"}
	cluster := harness.Private(t, harness.Options{NoCertManager: true, NoController: true, Helm: append(helm, consul.HelmArgs...)})
	cluster.StartCertManagerWithoutApprover()
	consul.StartWebhook(cluster)
	// Its own chart now gives it no say over our issuers, so that right must come from ours.
	cluster.StartApproverPolicy("--set=app.approveSignerNames={issuers.cert-manager.io/*,clusterissuers.cert-manager.io/*}")
	step, neighbour := harness.InstallSteps(t, cluster), cluster.NewNamespace().Namespace
	const workloads, root = "kmsclusterissuer/workloads", "kmsclusterissuer/company-root"
	const ownName = "dnsNames: [web.$NS.svc.cluster.local]"

	step("approver-policy approves for issuers of both kinds", func(t *testing.T, env *harness.Env) {
		env.Apply(harness.ReadFile(t, "deploy/examples/hierarchy.yaml"))
		applyThroughWebhook(env, harness.ReadFile(t, "deploy/examples/approver-policy.yaml"))
		env.WaitReady("certificaterequestpolicy/kms-issuer-services")
		env.WaitForRBAC()
		env.ReadyIssuer("ca")
		for name, issuer := range map[string]string{"web": workloads, "local": "ca"} {
			env.Certificate(name, issuer, ownName)
			env.WaitCertificate(name).Verify(t)
			env.WaitCondition("certificaterequest/"+name+"-1", "Approved", "True", "policy.cert-manager.io", "kms-issuer-services")
		}
		const approver = "cert-manager/cert-manager-approver-policy"
		report := env.CheckJSON("--cert-manager-service-account", approver)
		report.Expect("ok", "approver", approver+" may approve kmsissuers.")
		report.Expect("ok", "approver", approver+" may approve kmsclusterissuers.")
	})

	step("what it denies is never signed", func(t *testing.T, env *harness.Env) {
		// This issuer has no policy of its own, and would sign them all.
		_, key := env.ReadyIssuer("open")
		signatures := env.Signatures(key)
		for name, row := range map[string]struct{ spec, message string }{
			"stolen": {"dnsNames: [web." + neighbour + ".svc.cluster.local]", "its own namespace"},
			"ca":     {"{isCA: true, " + ownName + "}", "isCA"},
		} {
			env.Certificate(name, "open", row.spec)
			env.WaitCondition("certificaterequest/"+name+"-1", "Denied", "True", "policy.cert-manager.io", row.message)
			env.WaitNotReady("certificaterequest/"+name+"-1", "Denied")
			env.WaitCondition("certificate/"+name, "Issuing", "False", "")
		}
		env.Certificate("later", "open", ownName)
		env.WaitCertificate("later")
		harness.ExpectEqual(t, "the count of calls to Sign", env.Signatures(key), signatures+1)
	})

	step("the Consul webhook's certificates are approved by their example", func(t *testing.T, env *harness.Env) {
		example := harness.ReadFile(t, "deploy/examples/consul/approver-policy.yaml")
		applyThroughWebhook(env, strings.ReplaceAll(example, "kms-issuer-system", harness.ControllerNamespace))
		env.WaitReady("certificaterequestpolicy/kms-issuer-consul-clients")
		env.In(harness.ControllerNamespace).WaitCertificate("kms-issuer-webhook")
		pod := consul.Create(env, consul.NewPod("web", consul.Annotations{"issuer": "ca"}))
		env.WaitCertificate(pod.Labels[consul.CertificateLabel]).Verify(t)
	})

	step("trust-manager takes every namespace through a rotation", func(t *testing.T, env *harness.Env) {
		env.StartTrustManager(harness.ControllerNamespace, "--set=app.webhook.tls.approverPolicy.enabled=true")
		env.Apply(harness.ReadFile(t, "deploy/examples/trust-manager.yaml"))
		peer, oldKey, newKey := env.In(neighbour), env.KeyOfKMSKey("kmskey/company-root"), env.Key()
		before := env.WaitCertificate("web")
		harness.Verify(t, before.Chain, peer.WaitForBundle("trusted-roots", oldKey))
		env.WaitCondition("bundle/trusted-roots", "Synced", "True", "")

		env.StageRotation(root, newKey)
		duringOverlap := peer.WaitForBundle("trusted-roots", oldKey, newKey)
		env.NewNamespace().WaitForBundle("trusted-roots", oldKey, newKey)
		harness.Verify(t, before.Chain, duringOverlap)

		env.Patch(root, "spec: {reissue: {}, rotation: {overlap: 0s, retireAfter: 1s}}")
		afterwards := peer.WaitForBundle("trusted-roots", newKey)
		after := env.WaitCertificate("web")
		harness.Verify(t, after.Chain, duringOverlap)
		harness.Verify(t, after.Chain, afterwards)
		if harness.GoVerify(before.Chain, afterwards) == nil {
			t.Error("the neighbour still trusts the retired root")
		}
	})
}

// applyThroughWebhook tries again while the add-on that validates the objects restarts.
func applyThroughWebhook(env *harness.Env, manifests string) {
	env.T.Helper()
	harness.Eventually(env.T, "the add-on to accept the example", func() error { return env.TryApply(manifests) })
}
