package revocation

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// revoker runs subcommands as the user of a kubeconfig.
type revoker struct {
	*harness.Env
	kubeconfig string
}

func adminRevoker(env *harness.Env) revoker { return revoker{env, env.Kubeconfig} }

// teamRevoker has the chart's role for revokers in its own namespace, and nothing else.
func teamRevoker(env *harness.Env) revoker {
	env.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: revokers},
		roleRef: {kind: ClusterRole, name: kms-issuer-revoker}, subjects: [{kind: ServiceAccount, name: default}]}`)
	env.WaitForRBAC()
	return revoker{env, env.KubeconfigFor(env.Namespace, "default")}
}

func (r revoker) run(input []byte, args ...string) (stdout, stderr string, err error) {
	hasSucceeded := false
	r.WithoutStall(func() {
		// A second revoke would find the certificate that replaced the first.
		if hasSucceeded {
			return
		}
		var messages bytes.Buffer
		cmd := r.ControllerCommand(harness.ControllerOptions{Kubeconfig: r.kubeconfig, Bare: true}, args...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &messages
		output, failure := cmd.Output()
		stdout, stderr, err = string(output), messages.String(), failure
		hasSucceeded = failure == nil
	})
	return stdout, stderr, err
}

func (r revoker) revoke(input []byte, args ...string) (stdout, stderr string) {
	r.T.Helper()
	stdout, stderr, err := r.run(input, append([]string{"revoke"}, args...)...)
	if err != nil {
		r.T.Fatalf("revoke %q: %v\n%s", args, err, stderr)
	}
	return stdout, stderr
}

func (r revoker) expectRefusal(args string, parts ...string) {
	r.T.Helper()
	stdout, stderr, err := r.run(nil, append([]string{"revoke"}, strings.Fields(args)...)...)
	if err == nil || stdout != "" {
		r.T.Errorf("revoke %s should fail, and printed: %s", args, stdout)
	}
	harness.ExpectContains(r.T, stderr, parts...)
}

// revokedRows is what `kms-issuer certificates` shows as revoked in the namespace: each one's reason, by serial.
func (r revoker) revokedRows() map[string]string {
	r.T.Helper()
	stdout, stderr, err := r.run(nil, "certificates", "-n", r.Namespace, "--state=revoked", "-o", "json")
	if err != nil {
		r.T.Fatalf("%v\n%s", err, stderr)
	}
	var rows []struct{ Serial, Reason string }
	harness.Must(r.T, json.Unmarshal([]byte(stdout), &rows))
	reasons := map[string]string{}
	for _, row := range rows {
		reasons[row.Serial] = row.Reason
	}
	return reasons
}

func revokedSerial(cert *x509.Certificate) string {
	return fmt.Sprintf("%x", cert.SerialNumber.Bytes())
}

func TestRevokeFindsACertificateByNameSerialOrFile(t *testing.T) {
	env := harness.Shared(t)
	admin := adminRevoker(env)
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	env.Certificate("named", "ca", "{dnsNames: [named.test], privateKey: {algorithm: ECDSA, rotationPolicy: Never}}")
	named, neighbour := env.WaitCertificate("named").Leaf, crlClient(env, "neighbour", "ca")
	issue := func(name string) *x509.Certificate { return env.Issue(name, "ca", harness.CSR(t, "a.test")).Leaf }
	requested, forgotten, filed, piped := issue("requested"), issue("forgotten"), issue("filed"), issue("piped")
	env.DeleteAndWait("certificaterequest/forgotten")

	for range 2 {
		stdout, stderr := admin.revoke(nil, "certificate/named", "-n", env.Namespace, "--reason", "KEYCOMPROMISE")
		harness.ExpectEqual(t, "the output", stdout, "Revoked: the CRL of KMSIssuer "+env.Namespace+"/ca lists the serial "+revokedSerial(named)+".\n")
		harness.ExpectContains(t, stderr, "cmctl renew -n "+env.Namespace+" named")
	}
	harness.ExpectEqual(t, "the reason's code", env.WaitForCRLs("crls", 1, named)[0].RevokedCertificateEntries[0].ReasonCode, 1)
	admin.revoke(nil, "cr/requested", "-n"+env.Namespace)
	stdout, stderr := admin.revoke(nil, "--serial", fmt.Sprintf("00 % X", forgotten.SerialNumber.Bytes()))
	harness.ExpectContains(t, stdout, "No certificate that you can see has this serial")
	harness.ExpectContains(t, stderr, "holds no certificate with the serial")
	admin.revoke(nil, "--file", harness.WriteFile(t, t.TempDir(), "leaf.der", filed.Raw), "--context", "local")
	admin.revoke(harness.CertsPEM(neighbour.Roots[0], piped), "-f", "-", "-A")
	crls := env.WaitForCRLs("crls", 1, named, requested, forgotten, filed, piped)
	harness.Must(t, harness.OpenSSLCheckCRLs(t, neighbour, crls))

	// The list goes by the CRL, and so outlasts the KMSRevocation.
	env.DeleteAndWait("kmsrevocation/" + revokedSerial(named) + "-keycompromise")
	want := map[string]string{}
	for _, cert := range []*x509.Certificate{named, requested, filed, piped} {
		want[revokedSerial(cert)] = "its issuer has revoked it"
	}
	harness.ExpectEqual(t, "the revoked rows", admin.revokedRows(), want)
}

func TestRevokeDryRunPrintsWhatGitNeedsAndWarnsOfAKeyThatStays(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca", harness.WithCRL("crls"), "reissue: {}")
	earlier := crlClient(env, "web", "ca", "{privateKey: {rotationPolicy: Never}, revisionHistoryLimit: 3}")
	env.Patch("certificate/web", "spec: {dnsNames: [web.test]}")
	leaked := env.WaitForNewLeaf("web", earlier).Leaf
	env.WaitFor("certificate/web", "to have its second revision", func(object harness.Object) error {
		if fmt.Sprint(object.Field("status.revision")) != "2" {
			return fmt.Errorf("it has not")
		}
		return nil
	})

	manifest, stderr := adminRevoker(env).revoke(nil, "certificate/web", "-n", env.Namespace, "--reason=keyCompromise", "--dry-run", "-o", "yaml")
	harness.ExpectContains(t, stderr, env.Namespace+"/web has privateKey.rotationPolicy: Never", "stay valid", revokedSerial(earlier.Leaf))
	harness.ExpectEqual(t, "the KMSRevocations after a dry run", len(env.List("kmsrevocations")), 0)
	env.WaitReady(env.Apply(manifest).Ref())
	env.WaitForCRLs("crls", 1, leaked)
	env.AddCondition("certificate/web", harness.Condition{Type: "Issuing", Status: "True", Reason: "ManuallyTriggered"})
	env.WaitCondition("certificate/web", "Issuing", "False", "Failed", "this key was revoked")
}

func TestRevokePutsTheRevocationWhereItIsAllowed(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Helm: []string{"--set-json=rbac.clusterIssuerReaders=[]"}})
	admin, team, system := adminRevoker(env), teamRevoker(env), env.In(harness.ControllerNamespace)
	root := "kmsclusterissuer/" + env.Namespace
	env.ReadyIssuer(root, harness.WithCRL("$NS"), "policy: {allowedChildren: [$NS/child], childrenOnly: false, allowAnyName: true}")
	// With a key that would change, it would be replaced before the team has seen it as revoked.
	own := crlClient(env, "own", root, "privateKey: {algorithm: ECDSA, rotationPolicy: Never}").Leaf
	others := env.NewNamespace().Issue("others", root, harness.CSR(t, "b.test")).Leaf

	// A team can read neither the cluster's issuers nor its CRLs.
	team.revoke(nil, "certificate/own")
	harness.ExpectEqual(t, "the rows that the team sees", team.revokedRows(), map[string]string{revokedSerial(own): "its issuer has revoked it"})
	team.expectRefusal("--serial "+revokedSerial(others), "was found from the namespace "+env.Namespace, "--issuer")
	team.expectRefusal("--dry-run --serial "+revokedSerial(others)+" --issuer "+root, "would be refused")
	admin.expectRefusal("--dry-run -n "+env.Namespace+" --serial "+revokedSerial(others)+" --issuer "+root, "would be refused", "-n "+harness.ControllerNamespace)
	team.expectRefusal("--serial "+revokedSerial(others)+" --issuer "+root, "is refused", harness.ControllerNamespace, "delete kmsrevocation")

	admin.revoke(harness.CertsPEM(others), "--file=-")
	stdout, _ := admin.revoke(nil, "--serial=ABC", "--issuer", root, "--dry-run")
	harness.ExpectContains(t, stdout, "KMSRevocation "+harness.ControllerNamespace+"/0abc-unspecified")

	child, _ := env.ReadyIssuer("child", harness.ClusterParent)
	below := env.Issue("below", "child", harness.CSR(t, "a.test")).Leaf
	_, stderr := admin.revoke(nil, "kmsissuer/child", "-n", env.Namespace, "--reason=cACompromise")
	harness.ExpectContains(t, stderr, "KMSRevocation "+env.Namespace+"/")
	env.WaitNotReady(child.Ref(), "Revoked")
	system.WaitForCRLs(env.Namespace, 1, own, others, child.Cert("status.certificate"))
	harness.ExpectEqual(t, "the leaf's reason", admin.revokedRows()[revokedSerial(below)], "a CA in its chain is revoked")
}

func TestRevokeSaysWhyItCannot(t *testing.T) {
	env := harness.Shared(t)
	admin, here := adminRevoker(env), " -n "+env.Namespace
	_, key := env.ReadyIssuer("ca")
	leaf := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf
	foreign := harness.NewOutsideRoot(t, "outside").Certify("foreign", key.Signer().Public())
	dir := t.TempDir()
	for args, message := range map[string]string{
		"":                                 "required",
		"leaf":                             "certificate/NAME",
		"cr/leaf --serial 1":               "cannot be used with",
		"--serial 12g4":                    "is not a serial number",
		"cr/leaf --reason stolen":          "keyCompromise",
		"--file " + dir + "/missing":       "cannot be read",
		"certificate/missing" + here:       "was not found",
		"--serial 1 --issuer wrong" + here: "--issuer was not found",
		"cr/leaf" + here:                   "publishes no CRL; set its spec.crl",
		"kmsissuer/ca" + here:              "distrustedKeys",
		"--file " + harness.WriteFile(t, dir, "foreign", harness.CertsPEM(foreign)): `has the CA "CN=outside"`,
	} {
		admin.expectRefusal(args, message)
	}
	harness.ExpectEqual(t, "the KMSRevocations", len(env.List("kmsrevocations")), 0)

	env.Patch("kmsissuer/ca", "spec: {"+harness.WithCRL("crls")+"}")
	env.WaitForCRLs("crls", 1)
	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.Internal})
	env.WaitNotReady(env.Apply(env.Manifest("KMSRevocation/"+revokedSerial(leaf)+"-unspecified", fmt.Sprintf("{issuerRef: {name: ca}, serialNumber: %q}", revokedSerial(leaf)))).Ref(), "Pending")
	admin.expectRefusal("cr/leaf --timeout=300ms"+here, "is not published after 300ms")
	outage.Remove()
	admin.revoke(nil, "cr/leaf", "-n", env.Namespace)
	env.WaitForCRLs("crls", 1, leaf)
}

func TestRevokingAnEarlierIntermediateReplacesTheCertificatesThatCarryIt(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("root", harness.WithCRL("root"))
	child, _ := env.ReadyIssuer("child", harness.ChildOf("root"), harness.WithCRL("crls"), "{duration: 4000h, reissue: {}}")
	earlier, before := child.Cert("status.certificate"), crlClient(env, "web", "child")
	env.Patch(child.Ref(), "spec: {duration: 5000h}")
	env.WaitForNewCACertificate(child.Ref(), earlier)

	_, stderr := adminRevoker(env).revoke(nil, child.Ref(), "-n", env.Namespace, "--dry-run")
	harness.ExpectContains(t, stderr, "Each other certificate that this cluster has of that key is revoked with it")

	adminRevoker(env).revoke(nil, "--serial", revokedSerial(earlier), "--issuer=root", "-n", env.Namespace, "--ca")
	crls := env.WaitForCRLs("crls", 2, earlier)
	expectRevokedByOpenSSL(t, before, crls)
	harness.Must(t, harness.OpenSSLCheckCRLs(t, env.WaitForNewLeaf("web", before), crls))
}
