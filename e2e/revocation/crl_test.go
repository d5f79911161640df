package revocation

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func crlClient(env *harness.Env, name, issuer string, specs ...string) harness.Issued {
	env.T.Helper()
	env.Certificate(name, issuer, append(specs, "{commonName: "+name+", usages: [digital signature, client auth]}")...)
	return env.WaitCertificate(name)
}

func expectRevokedByOpenSSL(t *testing.T, issued harness.Issued, crls harness.CRLs) {
	t.Helper()
	harness.ExpectContains(t, fmt.Sprint(harness.OpenSSLCheckCRLs(t, issued, crls)), "certificate revoked")
}

func TestCRLsOfEveryKeySpecSatisfyOutsideVerifiers(t *testing.T) {
	t.Parallel()
	for _, row := range [][2]string{
		{localkms.RSA2048}, {localkms.RSA3072}, {localkms.RSA4096, "RSASSA_PSS_SHA_384"},
		{localkms.P256}, {localkms.P384}, {localkms.P521}, {localkms.Ed25519},
	} {
		t.Run(row[0], func(t *testing.T) {
			env := harness.Shared(t)
			env.Issuer("ca", env.Key(localkms.KeyOptions{Spec: row[0]}).ARN, harness.WithCRL("crls"), "signatureAlgorithm: "+row[1])
			var leaves []harness.Issued
			for _, name := range []string{"kept", "leaked", "unspecified"} {
				leaves = append(leaves, env.Issue(name, "ca", harness.CSR(t, "a.test")))
			}
			empty := env.WaitForCRLs("crls", 1)
			env.Revoke("ca", leaves[1].Leaf, "reason: keyCompromise")
			env.Revoke("ca", leaves[2].Leaf)
			full := env.WaitForCRLs("crls", 1, leaves[1].Leaf, leaves[2].Leaf)

			for _, crls := range []harness.CRLs{empty, full} {
				harness.Must(t, crls[0].CheckSignatureFrom(leaves[0].Roots[0]))
				harness.Must(t, harness.OpenSSLCheckCRLs(t, leaves[0], crls))
				harness.LintCRL(t, crls[0])
			}
			harness.ExpectEqual(t, "the entries at first", len(empty[0].RevokedCertificateEntries), 0)
			harness.ExpectEqual(t, "how the numbers compare", full[0].Number.Cmp(empty[0].Number), 1)
			expectRevokedByOpenSSL(t, leaves[1], full)
			expectRevokedByOpenSSL(t, leaves[2], full)
		})
	}
}

func TestNginxRefusesTheRevokedClientAndAcceptsItsNeighbour(t *testing.T) {
	expect := func(env *harness.Env, crls harness.CRLs, verdict string, clients ...harness.Issued) {
		env.T.Helper()
		nginx := harness.StartNginx(env.T, env.Get("kmsissuer/ca").Certs("status.trustBundle"), crls)
		for _, client := range clients {
			harness.ExpectEqual(env.T, "nginx on "+client.Leaf.Subject.CommonName, nginx.Verdict(client), verdict)
		}
	}
	revokeOneOfTwo := func(env *harness.Env, crlCount int, meanwhile func()) (harness.CRLs, harness.Issued) {
		leaked, neighbour := crlClient(env, "leaked", "ca"), crlClient(env, "neighbour", "ca")
		meanwhile()
		expect(env, env.WaitForCRLs("crls", crlCount), harness.NginxAccepts, leaked, neighbour)
		env.Revoke("ca", leaked.Leaf)
		crls := env.WaitForCRLs("crls", crlCount, leaked.Leaf)
		expect(env, crls, harness.NginxRevoked, leaked)
		expect(env, crls, harness.NginxAccepts, neighbour)
		return crls, leaked
	}

	t.Run("under a root", func(t *testing.T) {
		env := harness.Shared(t)
		env.ReadyIssuer("ca", harness.WithCRL("crls"), "trustBundle: {configMapName: crls}")
		revokeOneOfTwo(env, 1, func() {})
		if bundle := env.Get("configmap/crls").Str("data.ca.crt"); !strings.Contains(bundle, "CERTIFICATE") || strings.Contains(bundle, "CRL-") {
			t.Errorf("ca.crt should hold roots alone:\n%s", bundle)
		}
	})
	t.Run("under an intermediate", func(t *testing.T) {
		env := harness.Shared(t)
		env.ReadyIssuer("root", "crl: {}")
		env.ReadyIssuer("ca", harness.ChildOf("root"), harness.WithCRL("crls"))
		revokeOneOfTwo(env, 2, func() {})
	})
	t.Run("after a key rotation with the same name", func(t *testing.T) {
		env := harness.Shared(t)
		env.ReadyIssuer("ca", harness.WithCRL("crls"))
		crls, leaked := revokeOneOfTwo(env, 2, func() {
			env.StageRotation("kmsissuer/ca", env.Key())
			env.SwitchNow("kmsissuer/ca")
		})
		harness.ExpectEqual(t, "the CRLs that list it", crls.Listing(leaked.Leaf), 2)
		later := crlClient(env, "later", "ca")
		expect(env, crls, harness.NginxAccepts, later)
		env.Revoke("ca", later.Leaf)
		expect(env, env.WaitForCRLs("crls", 2, later.Leaf), harness.NginxRevoked, later, leaked)
	})
}

func TestStandbyServesCRLsAndBundlesWithoutTheLeaderOrKMS(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	env.In(harness.ControllerNamespace).Applyf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}, spec: {holderIdentity: another, leaseDurationSeconds: 3600}}", harness.LeaseName)
	address := harness.FreeAddress(t)
	base := "http://" + address
	standby := env.StartController(harness.ControllerOptions{Flags: []string{"--leader-elect=true", "--public-bind-address=" + address}})
	env.ReadyIssuer("ca", "{crl: {url: '"+base+"/pki'}, crlDistributionPoints: ['http://other.test/ca.crl'], trustBundle: {public: true}}")
	env.ReadyIssuer("kmsclusterissuer/$NS", "trustBundle: {public: true}")
	env.ReadyIssuer("private")
	issued := env.Issue("leaf", "ca", harness.CSR(t, "a.test"))
	points := issued.Leaf.CRLDistributionPoints
	if len(points) != 2 || !strings.HasPrefix(points[0], base+"/pki/crl/") {
		t.Fatalf("expected our distribution point first, got %q", points)
	}
	env.Revoke("ca", issued.Leaf)

	env.Controller.Stop()
	outage := env.KMS.Inject(localkms.Fault{Error: localkms.Internal})
	standby.Restart()
	crl, err := harness.FetchCRL(points[0])
	harness.Must(t, err)
	expectRevokedByOpenSSL(t, issued, harness.CRLs{crl})
	bundle, err := harness.HTTPGet(base + "/bundle/" + env.Namespace + "/ca.pem")
	harness.Must(t, err)
	harness.ExpectEqual(t, "the bundle", bundle, string(harness.CertsPEM(issued.Roots...)))

	ask := func(method, url, etag string) *http.Response {
		request, err := http.NewRequest(method, url, nil)
		harness.Must(t, err)
		request.Header.Set("If-None-Match", etag)
		response, err := http.DefaultClient.Do(request)
		harness.Must(t, err)
		harness.Must(t, response.Body.Close())
		return response
	}
	for _, row := range [][4]string{
		{"HEAD", points[0], "", "200 application/pkix-crl public, max-age=60"},
		{"GET", points[0], ask("GET", points[0], "").Header.Get("ETag"), "304 application/pkix-crl public, max-age=60"},
		{"GET", base + "/bundle/" + env.Namespace + ".pem", "", "200 application/x-pem-file public, max-age=60"},
		{"GET", base + "/bundle/" + env.Namespace + "/private.pem", "", "404 text/plain; charset=utf-8 no-store"},
		{"GET", base + "/crl/00.crl", "", "404 text/plain; charset=utf-8 no-store"},
		{"DELETE", points[0], "", "405 text/plain; charset=utf-8 "},
	} {
		got := ask(row[0], row[1], row[2])
		harness.ExpectEqual(t, row[0]+" "+row[1], fmt.Sprint(got.StatusCode, " ", got.Header.Get("Content-Type"), " ", got.Header.Get("Cache-Control")), row[3])
	}
	harness.ExpectEqual(t, "the calls to KMS", outage.Hits(), 0)

	env.Patch("kmsissuer/ca", "spec: {trustBundle: {public: false}}")
	harness.Eventually(t, "the bundle to be withdrawn", func() error {
		if status := ask("GET", base+"/bundle/"+env.Namespace+"/ca.pem", "").StatusCode; status != http.StatusNotFound {
			return fmt.Errorf("it gets %d", status)
		}
		return nil
	})
}

func TestNoDeletionOutageOrRestartUndoesARevocation(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	_, key := env.ReadyIssuer("ca", harness.WithCRL("crls"))
	first, second := env.Issue("first", "ca", harness.CSR(t, "a.test")).Leaf, env.Issue("second", "ca", harness.CSR(t, "a.test")).Leaf
	env.DeleteAndWait(env.Revoke("ca", first, "reason: superseded").Ref())
	before := env.WaitForCRLs("crls", 1, first)[0]
	audited := 0
	for _, line := range env.Controller.AuditLines() {
		if line["serial"] == first.SerialNumber.Text(16) && line["reason"] == "superseded" && line["issuer"] == "KMSIssuer "+env.Namespace+"/ca" {
			audited++
		}
	}
	harness.ExpectEqual(t, "the audit lines", audited, 1)

	system := env.In(harness.ControllerNamespace)
	ledger := "configmap/kms-issuer-crl-" + strings.TrimSuffix(path.Base(first.CRLDistributionPoints[0]), ".crl")
	stored := system.Get(ledger).Str("binaryData.crl.der")
	system.Delete(ledger)
	system.WaitFor(ledger, "to be put back", func(object harness.Object) error {
		harness.ExpectEqual(t, "the CRL that was put back", object.Str("binaryData.crl.der"), stored)
		return nil
	})

	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.Internal})
	pending := env.WaitNotReady(env.Revocation("ca", second), "Pending", "does not list it yet")
	env.Controller.WaitMetric(1, "kms_issuer_revocations_unpublished", `name="ca"`)
	env.WaitCondition("kmsissuer/ca", "Ready", "True", "Issued", "a CRL is not published")
	env.Controller.Kill()
	for _, ref := range []string{pending.Ref(), "kmsissuer/ca", "configmap/crls"} {
		env.DeleteAndWait(ref)
	}
	outage.Remove()
	env.Controller.Start()
	env.Issuer("again", key.ARN, "commonName: ca", harness.WithCRL("crls"))
	after := env.WaitForCRLs("crls", 1, first, second)[0]
	harness.ExpectEqual(t, "how the numbers compare", after.Number.Cmp(before.Number), 1)
	env.Controller.WaitMetric(2, "kms_issuer_crl_entries", `name="again"`)
	env.Controller.WaitMetric(float64(after.NextUpdate.Unix()), "kms_issuer_crl_next_update_timestamp_seconds", `name="again"`)

	env.Delete("configmap/crls")
	env.WaitForCRLs("crls", 1, first, second)
}

func TestCRLComesBeforeTheFirstCertificateAndIsRefreshedUntilItsEntriesLeave(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")
	corrupt := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, CorruptSignature: true})
	env.Patch("kmsissuer/ca", "spec: {crl: {configMapName: crls, lifetime: 20s}}")
	env.WaitNotReady("kmsissuer/ca", "AwaitingCRL", "does not verify")
	env.ExpectRequestWaits("waits", "ca")
	corrupt.Remove()
	env.WaitIssued("waits")

	leaf := env.Issue("short", "ca", harness.CSR(t, "a.test"), "duration: 5s").Leaf
	ref := env.Revocation("ca", leaf)
	revocation := env.WaitCondition(ref, "Ready", "True", "Expired")
	harness.ExpectEqual(t, "status.notAfter", revocation.Time("status.notAfter").Unix(), leaf.NotAfter.Unix())
	crls := env.WaitForCRLs("crls", 1)
	if crls.Listing(leaf) != 0 || !crls[0].ThisUpdate.After(leaf.NotAfter) || crls[0].NextUpdate.Sub(crls[0].ThisUpdate) != 22*time.Second {
		t.Errorf("expected an empty CRL of 20s and a backdate, from after the certificate's end:\n%s", crls.PEM())
	}
}

func TestTurningOnCRLsRenewsWhatCannotServeThem(t *testing.T) {
	t.Run("a root from the Go issuer", func(t *testing.T) {
		env := harness.Exclusive(t, harness.Options{NoController: true})
		generations := harness.GoIssuerGenerations()
		var old []harness.Issued
		for _, generation := range generations {
			generation.Store(env)
			old = append(old, generation.Issue(env, generation.Name))
		}
		env.StartController(harness.ControllerOptions{})
		for i, generation := range generations {
			ref := "kmsissuer/" + generation.Name
			env.Patch(ref, "spec: {"+harness.WithCRL(generation.Name)+"}")
			root := env.WaitForNewCACertificate(ref, generation.Root)
			env.Revoke(generation.Name, old[i].Leaf)
			crls := env.WaitForCRLs(generation.Name, 1, old[i].Leaf)
			harness.Must(t, harness.OpenSSLCheckCRLs(t, env.ExpectSignerIs("new-"+generation.Name, generation.Name, generation.Key), crls))
			file := harness.WriteFile(t, t.TempDir(), "ca.crl", crls.PEM())
			harness.ExpectContains(t, fmt.Sprint(harness.OpenSSLVerify(t, old[i].Chain, []*x509.Certificate{root}, "-crl_check", "-CRLfile", file)), "certificate revoked")
		}
	})
	t.Run("an outside CA's certificate gets a condition", func(t *testing.T) {
		env := harness.Shared(t)
		key, outside := env.Key(), harness.NewOutsideRoot(t, "outside")
		lacking := outside.Certify("ca", key.Signer().Public(), func(cert *x509.Certificate) { cert.KeyUsage = x509.KeyUsageCertSign })
		env.Issuer("ca", key.ARN, harness.WithCRL("crls"), harness.ExternalChain(lacking, outside.Cert))
		env.WaitCondition("kmsissuer/ca", "Ready", "True", "ChangeBlocked", "cRLSign")
		leaf := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf
		harness.ExpectEqual(t, "the distribution points", len(leaf.CRLDistributionPoints), 0)
		env.WaitNotReady(env.Revocation("ca", leaf), "Pending", "no CA that can sign a CRL")
		env.Issuer("ca", key.ARN, harness.WithCRL("crls"), harness.ExternalChain(outside.Certify("ca", key.Signer().Public()), outside.Cert))
		env.WaitForCRLs("crls", 1, leaf)
	})
	t.Run("a child and a Certificate get each new URL", func(t *testing.T) {
		env := harness.Shared(t)
		env.ReadyIssuer("root", "reissue: {}")
		child, _ := env.ReadyIssuer("child", harness.ChildOf("root"))
		ca, issued := child.Cert("status.certificate"), crlClient(env, "client", "root")
		for _, url := range []string{"http://one.test", "http://two.test"} {
			env.Patch("kmsissuer/root", "spec: {crl: {url: '"+url+"'}}")
			ca, issued = env.WaitForNewCACertificate(child.Ref(), ca), env.WaitForNewLeaf("client", issued)
			harness.ExpectContains(t, fmt.Sprint(ca.CRLDistributionPoints), url+"/crl/")
			harness.ExpectEqual(t, "the leaf's distribution points", fmt.Sprint(issued.Leaf.CRLDistributionPoints), fmt.Sprint(ca.CRLDistributionPoints))
		}
	})
}

func TestKMSKeyStaysWhileItsRetiredCAHasACRL(t *testing.T) {
	env := harness.Shared(t)
	kmsKey := env.ApplyKMSKey(env.Namespace, "deletionPolicy: Delete")
	key := env.KeyOfKMSKey(kmsKey)
	env.WaitReady(env.Issuer("ca", key.ARN, harness.WithCRL("crls")).Ref())
	env.StageRotation("kmsissuer/ca", env.Key())
	env.SwitchNow("kmsissuer/ca")
	env.Delete(kmsKey)
	env.WaitNotReady(kmsKey, "InUse", env.Namespace+"/ca")
	env.Patch("kmsissuer/ca", "spec: {trustBundle: {distrustedKeys: ['"+key.PublicKeySHA256()+"']}}")
	env.WaitGone(kmsKey)
	env.WaitForCRLs("crls", 1)
}
