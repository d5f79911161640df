package revocation

import (
	"bytes"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestRevokeEndsACAOnlyWhenItIsNamedAsOne(t *testing.T) {
	env := harness.Shared(t)
	admin, here, dir := adminRevoker(env), " -n "+env.Namespace, t.TempDir()
	root := "kmsclusterissuer/" + env.Namespace
	env.ReadyIssuer(root, harness.WithCRL("$NS"), "policy: {allowAnyName: true, allowedChildren: [$NS/child]}")
	child, _ := env.ReadyIssuer("child", harness.ClusterParent, harness.WithCRL("crls"))
	ca := child.Cert("status.certificate")
	issued := env.Issue("web", "child", harness.CSR(t, "web.test"))
	chain := harness.CertsPEM(issued.Chain...)
	file := func(name string, content []byte) string { return " --file " + harness.WriteFile(t, dir, name, content) }
	caFile, caSerial := file("ca", harness.CertsPEM(ca)), " --serial "+revokedSerial(ca)

	for args, message := range map[string]string{
		file("dash", chain[1:]): "is damaged: the PEM block at line 1",
		file("label", bytes.Replace(chain, []byte("N CERT"), []byte("N TRUSTED CERT"), 1)): `"TRUSTED CERTIFICATE" at line 1`,
		caFile:   "add --ca",
		caSerial: "add --ca",
		caSerial + " --issuer " + root + " -n " + harness.ControllerNamespace: "add --ca",
		caSerial + " --issuer child --ca" + here:                              "did not sign this certificate",
		file("chain", chain) + " --ca":                                        "is no CA",
	} {
		admin.expectRefusal(args, message)
		admin.expectRefusal(args+" --dry-run", message)
	}
	for _, args := range [][]string{{"--dry-run", ""}, {"--dry-run="}, {"-n", ""}, {"--issuer", ""}} {
		if stdout, _, err := admin.run(nil, append([]string{"revoke", "--serial", revokedSerial(issued.Leaf)}, args...)...); err == nil {
			t.Errorf("revoke %q should fail, and printed: %s", args, stdout)
		}
	}
	harness.ExpectEqual(t, "the KMSRevocations", len(env.List("kmsrevocations")), 0)

	_, stderr := admin.revoke(nil, "-f"+harness.WriteFile(t, dir, "tls.crt", chain))
	harness.ExpectContains(t, stderr, "the certificate with the serial "+revokedSerial(issued.Leaf), "Names:   DNS:web.test", "Issuer:  CN="+ca.Subject.CommonName)
	env.WaitForCRLs("crls", 2, issued.Leaf)

	_, stderr = admin.revoke(harness.CertsPEM(ca), "--file=-", "--ca")
	harness.ExpectContains(t, stderr, "the CA with the serial "+revokedSerial(ca), "Subject: CN="+ca.Subject.CommonName)
	env.WaitNotReady(child.Ref(), "Revoked")
}

func TestRevokeDryRunFailsForAUserWhoMayNotRevoke(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	env.Issue("web", "ca", harness.CSR(t, "web.test"))
	env.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader},
 rules: [{apiGroups: [cert-manager.io, cert-manager.skyscanner.net], resources: ["*"], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
 roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: default}]}`)
	env.WaitForRBAC()
	reader := revoker{env, env.KubeconfigFor(env.Namespace, "default")}

	reader.expectRefusal("cr/web", "cannot be created", "role for revokers")
	reader.expectRefusal("cr/web --dry-run", "cannot be created", "role for revokers")
	manifest, stderr := reader.revoke(nil, "cr/web", "--dry-run", "-o", "yaml")
	harness.ExpectContains(t, stderr, "cannot be created")
	env.WaitReady(env.Apply(manifest).Ref())
}
