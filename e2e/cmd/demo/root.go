package main

import (
	"crypto/x509"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// rootChapter enrols the cluster under a root that it cannot sign with, and then has that root revoke it.
func rootChapter(env *harness.Env) {
	const issuer = "kmsclusterissuer/east"
	t := env.T
	chapter("Keep the root outside the cluster")
	root := harness.NewRoot(t, env.KMS)
	say("The root's key is in the AWS account %s, which the cluster cannot use.", harness.RootAccount)
	say("$ kms-issuer root create --key-id %s --common-name 'Example Root CA'", root.Key.ARN)
	root.Create("Example Root CA")

	env.Issuer(issuer, env.Key().ARN, "{externalCA: {}, crl: {configMapName: east}}")
	say("$ kubectl get %s -o yaml | kms-issuer root sign - --yes -o patch | kubectl patch %[1]s ...", issuer)
	root.Enrol(env, issuer)
	root.Key.Disable()
	env.Certificate("shop", issuer, "{dnsNames: [shop.default.svc], usages: [digital signature, client auth]}")
	shop := env.WaitCertificate("shop")
	say("With the root's key disabled, the cluster issues a certificate under %s.", shop.Roots[0].Subject)
	askNginx := func(expected string, revoked ...*x509.Certificate) {
		crls := env.In(harness.ControllerNamespace).WaitForCRLs("east", 2, revoked...)
		say("With the cluster's CRL and the root's, nginx says:")
		connect(t, harness.StartNginx(t, shop.Roots, crls), "shop", shop, expected)
	}
	askNginx(harness.NginxAccepts)

	chapter("The cluster is lost, and the root revokes it")
	root.Key.Enable()
	say("$ kubectl get %s -o yaml | kms-issuer root revoke - --reason cACompromise --yes -o patch | kubectl patch %[1]s ...", issuer)
	root.Patch(env, issuer, "revoke", "-", "--reason", "cACompromise")
	root.Key.Disable()
	say("The issuer stops signing: %s", env.WaitNotReady(issuer, "Revoked").Condition("Ready").Message)
	askNginx(harness.NginxRevoked, shop.Chain[1])
	say("$ kms-issuer root show")
	say("%s", root.Run(nil, "show"))
}
