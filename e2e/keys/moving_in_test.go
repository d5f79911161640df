package keys

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

var workloads = []string{"web", "api", "db"}

// moveWorkloads points each Certificate at a KMSIssuer, and fails at any handshake that does.
func moveWorkloads(env *harness.Env, issuer string) {
	before := map[string]harness.Issued{}
	for _, name := range workloads {
		before[name] = env.TLSSecret(name)
	}
	edit := func() {
		for _, name := range workloads {
			env.Patch("certificate/"+name, "spec: {issuerRef: {group: "+harness.Group+", kind: KMSIssuer, name: "+issuer+"}}")
		}
	}
	env.HandshakeUntil(workloads, edit, func(name string, held harness.Issued) bool { return !held.Leaf.Equal(before[name].Leaf) })
	for _, name := range workloads {
		harness.Verify(env.T, env.WaitCertificate(name).Chain, before[name].Roots)
	}
}

func TestACAIssuersCertificatesMoveToAnImportedKeyAndThenToANewRoot(t *testing.T) {
	i := newImporter(harness.SharedDefaults(t))
	old := i.StartCAIssuer("old-ca", "Old CA", workloads...)
	i.stdin = "y\n"
	manifests, messages := i.run("secret/old-ca")
	imported := i.expectImported(string(old.Bytes("data.tls.crt")))
	i.expectKeptSecret(string(old.Bytes("data.tls.key")), manifests, messages)
	i.Apply(manifests)
	issuer := i.WaitReady("kmsissuer/old-ca")
	harness.ExpectEqual(t, "the trust bundle", string(issuer.Bytes("status.trustBundle")), string(old.Bytes("data.tls.crt")))

	moveWorkloads(i.Env, "old-ca")
	if signatures := i.Signatures(imported); signatures < len(workloads) {
		t.Errorf("the imported key made only %d signatures", signatures)
	}
	for _, ref := range []string{"issuer/old-ca", "certificate/old-ca", "secret/old-ca"} {
		i.Delete(ref)
	}
	rotateToNewRoot(i.Env, "kmsissuer/old-ca")
}

func rotateToNewRoot(env *harness.Env, issuer string) {
	next := env.GivenKey()
	env.WaitForCounts(issuer, harness.Counts{Total: len(workloads)})
	edit := func() {
		env.Patch(issuer, "spec: {keyId: "+next.ARN+", commonName: New Root, externalCA: null, reissue: {}, rotation: {overlap: 1s, retireAfter: 0s}}")
	}
	env.HandshakeUntil(workloads, edit, func(_ string, held harness.Issued) bool {
		return harness.SignedWith(held.Leaf, next) == nil && harness.HaveKeys(held.Roots, next) == nil
	})
}

func TestACAIssuersCertificatesMoveToANewRootWithNoImport(t *testing.T) {
	env := harness.SharedDefaults(t)
	old := env.StartCAIssuer("old-ca", "Old CA", workloads...)
	issuer := env.Issuer("bridge", env.GivenKey().ARN, "externalCA: {}")
	csr := env.WaitNotReady(issuer.Ref(), "AwaitingChain").Bytes("status.csr")
	request := env.Request("bridge", "", csr, "{issuerRef: {name: old-ca}, isCA: true, duration: 8760h, usages: [digital signature, cert sign, crl sign]}")
	signed := env.WaitIssued(request.GetName())
	env.Patch(issuer.Ref(), "spec: {"+harness.ExternalChain(signed.Leaf, old.Cert("data.tls.crt"))+"}")
	env.WaitReady(issuer.Ref())

	moveWorkloads(env, "bridge")
	rotateToNewRoot(env, issuer.Ref())
}

func TestMigrationsThatBreakTrustSaySo(t *testing.T) {
	i := newImporter(harness.SharedDefaults(t)).withCA(p256)
	oldRoot := harness.ParseCerts(t, []byte(i.file("ca.pem")))
	quoted, err := json.Marshal(i.file("ca.pem"))
	harness.Must(t, err)
	trustingOld := fmt.Sprintf("trustBundle: {additionalRoots: %s}", quoted)
	expectWarning := func(name, warning string) {
		t.Helper()
		i.WaitCondition("kmsissuer/"+name, "Ready", "True", "Issued", warning)
		i.CheckJSON().Expect("warn", "trust in KMSIssuer $NS/"+name, warning)
	}
	expectRefusedByOldPeers := func(name string) {
		t.Helper()
		if harness.OpenSSLVerify(t, i.Issue(name, name, harness.CSR(t, "a.test")).Chain, oldRoot) == nil {
			t.Errorf("the warning of %s is needless", name)
		}
	}

	i.Issuer("new-root", i.GivenKey().ARN, trustingOld)
	expectWarning("new-root", "has signed from the start")
	expectRefusedByOldPeers("new-root")

	manifests, _ := i.run(fromFiles)
	i.Apply(manifests[:strings.LastIndex(manifests, "---\napiVersion")])
	i.Issuer("same-name", i.alias, "{region: "+i.region+", commonName: Old, subject: {countries: ['NO'], organizations: ['1e3']}}")
	expectWarning("same-name", "the key was imported")
	expectRefusedByOldPeers("same-name")
	i.Patch("kmsissuer/same-name", "spec: {"+trustingOld+"}")
	expectWarning("same-name", "has this issuer's key")

	i.Patch("kmsissuer/same-name", "spec: {"+harness.ExternalChain(oldRoot...)+", rotation: {overlap: 0s}}")
	mended := i.WaitCondition("kmsissuer/same-name", "Ready", "True", "Issued")
	harness.ExpectEqual(t, "the message once it is mended", strings.Contains(mended.Condition("Ready").Message, "peers that trust only"), false)
	harness.Verify(t, i.Issue("mended", "same-name", harness.CSR(t, "a.test")).Chain, oldRoot)
}

func TestRotationFromAClassicalRootToMLDSASaysWhoWillRefuse(t *testing.T) {
	env := harness.SharedDefaults(t)
	issuer, _ := env.ReadyIssuer("ca")
	next := env.KeyOfKMSKey(env.ApplyKMSKey("$NS", "customerMasterKeySpec: "+localkms.MLDSA44, "allowedNamespaces: [$NS]"))
	staged := env.StageRotation(issuer.Ref(), next)
	const warning = "a peer without ML-DSA"
	harness.ExpectContains(t, staged.Condition("Ready").Message, warning)
	env.CheckJSON().Expect("warn", "trust in KMSIssuer $NS/ca", warning)
	harness.ExpectContains(t, env.SwitchNow(issuer.Ref()).Condition("Ready").Message, warning)
}
