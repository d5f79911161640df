package pods

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	forPods           = "podCertificates: {}"
	withClusterBundle = "trustBundle: {clusterTrustBundle: true}"
)

// The feature gates need a cluster of its own, so all of these tests share one.
func TestPodCertificates(t *testing.T) {
	stack := harness.Private(t, harness.Options{Helm: consul.HelmArgs, NoCertManager: true, NoController: true})
	stack.Controller = consul.StartWebhook(stack).Controller
	turnPodAPIsOn(stack)

	t.Run("side by side", func(t *testing.T) {
		for name, test := range map[string]func(*harness.Env){
			"each type of key gets its account's identity":    podsGetTheirIdentity,
			"a CA with an ML-DSA key signs for a pod":         mlDSASignsForAPod,
			"names and life follow the issuer":                podNamesAndLifeFollowTheIssuer,
			"the issuer may add a common name":                podsGetTheCommonNameOfTheirIssuer,
			"what can never be signed is denied":              podsAreDenied,
			"trouble that can pass gets no answer":            podsWaitOutTrouble,
			"only a cluster issuer widens the default list":   onlyAClusterIssuerWidensTheDefaultListForPods,
			"a pod waits for the CA that may sign its names":  podWaitsForTheCAThatMaySignItsNames,
			"a bad podCertificates is refused at admission":   badPodSettingsAreRefused,
			"they are counted, listed and revoked":            podCertificatesAreCounted,
			"the bundle follows a rotation":                   clusterBundleFollowsARotation,
			"a root that the bundle lacks does not sign":      unpublishedRootSignsForNoPod,
			"the bundle carries an issuer over its deletion":  clusterBundleOutlivesItsIssuer,
			"the webhook mounts both, or says why it cannot":  consulPodsUsePodCertificates,
			"the example gives a namespace only its own name": podExampleIsSafeToShare,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(stack.For(t).NewNamespace())
			})
		}
	})
	t.Run("an upgrade to the later versions is followed", func(t *testing.T) { laterPodAPIsAreFollowed(stack.For(t).NewNamespace()) })
	t.Run("missing rights are named", func(t *testing.T) { missingPodRightsAreNamed(stack.For(t).NewNamespace()) })
}

// turnPodAPIsOn takes a cluster from having neither API to having both, under a running controller.
func turnPodAPIsOn(env *harness.Env) {
	issuer, key := env.ReadyIssuer("kmsclusterissuer/early", forPods, withClusterBundle, harness.AnyName)
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued", "does not serve PodCertificateRequests", "does not serve ClusterTrustBundles")
	env.Request("ordinary", issuer.Ref(), harness.CSR(env.T, "a.test"))
	env.Approve("ordinary")
	env.WaitIssued("ordinary").Verify(env.T)
	env.WaitForCounts(issuer.Ref(), harness.Counts{Total: 1})
	env.ExpectCheckFails(nil, "pod certificates of KMSClusterIssuer early", "feature gate PodCertificateRequest", "ClusterTrustBundle of KMSClusterIssuer early")
	expectConsulPodRefused(env, fromKubelet(issuer), "does not serve PodCertificateRequests")

	env.RestartAPIServerWith(strings.Replace(harness.PodAPIFlags[0], "Projection=true", "Projection=false", 1), harness.PodAPIFlags[1])
	expectConsulPodRefused(env, fromKubelet(issuer), "drops clusterTrustBundle volumes")

	env.RestartAPIServerWith(harness.PodAPIFlags...)
	env.RequestForPod("first", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	env.LookAtKMSNow(issuer.Ref()) // spares the wait for its next try at the bundle
	harness.Verify(env.T, env.WaitPodIssued("first"), env.WaitForClusterBundle(issuer, key))
	expectNoNote(env, issuer)
	output, _ := env.RunCheck(nil)
	harness.ExpectContains(env.T, output, "ok   pod certificates of KMSClusterIssuer early", "ok   ClusterTrustBundle of KMSClusterIssuer early")
}

func expectNoNote(env *harness.Env, issuer harness.Object) {
	env.T.Helper()
	env.WaitFor(issuer.Ref(), "to miss nothing", func(issuer harness.Object) error {
		if message := issuer.Condition("Ready").Message; message != "the CA is ready to sign" {
			return fmt.Errorf("it says: %s", message)
		}
		return nil
	})
}

func podsGetTheirIdentity(env *harness.Env) {
	t := env.T
	issuer, caKey := env.ReadyIssuer("ca", forPods)
	generated := func(key crypto.Signer, err error) crypto.Signer { harness.Must(t, err); return key }
	_, edwards, err := ed25519.GenerateKey(rand.Reader)
	harness.Must(t, err)
	keys := map[string]crypto.Signer{
		"p256": harness.NewKey(t), "ed25519": edwards, "rsa": generated(rsa.GenerateKey(rand.Reader, 3072)),
		"p384": generated(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), "p521": generated(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)),
	}
	before, identity := env.Signatures(caKey), "spiffe://cluster.local/ns/"+env.Namespace+"/sa/web"
	for name, key := range keys {
		env.RequestForPod(name, harness.PodRequest{Signer: harness.SignerNameOf(issuer), Key: key})
		chain := env.WaitPodIssued(name)
		leaf := chain[0]
		harness.Verify(t, chain, issuer.Certs("status.trustBundle"))
		harness.Lint(t, leaf)
		harness.ExpectEqual(t, name+": names", fmt.Sprint(leaf.URIs, leaf.DNSNames, leaf.Subject.Names), "["+identity+"] [] []")
		harness.ExpectEqual(t, name+": purposes", leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth})
		harness.ExpectEqual(t, name+": key usage", leaf.KeyUsage, x509.KeyUsageDigitalSignature)
		harness.ExpectEqual(t, name+": life", leaf.NotAfter.Sub(leaf.NotBefore), 24*time.Hour)
		refresh := env.Get("podcertificaterequest/" + name).Time("status.beginRefreshAt")
		harness.ExpectEqual(t, name+": refresh", refresh.Sub(leaf.NotBefore), 16*time.Hour)
	}
	harness.ExpectEqual(t, "the signatures", env.Signatures(caKey)-before, len(keys))
	lines := slices.DeleteFunc(env.Controller.AuditLines(), func(line map[string]any) bool {
		return line["request"] != "PodCertificateRequest "+env.Namespace+"/p256"
	})
	if len(lines) != 1 {
		t.Fatalf("expected one audit line, got %v", lines)
	}
	harness.ExpectEqual(t, "the audit line", []any{lines[0]["names"], lines[0]["requester"], lines[0]["pod"]},
		[]any{"URI:" + identity, "system:serviceaccount:" + env.Namespace + ":web", env.Namespace + "/p256"})
}

func podNamesAndLifeFollowTheIssuer(env *harness.Env) {
	t := env.T
	root, _ := env.ReadyIssuer("root", "policy: {maxDuration: 6h}")
	issuer, _ := env.ReadyIssuer("ca", harness.ChildOf("root"),
		`podCertificates: {trustDomain: example.org, dnsNames: ["{serviceAccount}.{namespace}.SVC.", "*.{namespace}.test"]}`)
	env.RequestForPod("server", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	chain := env.WaitPodIssued("server")
	harness.Verify(t, chain, root.Certs("status.trustBundle"))
	harness.ExpectEqual(t, "the names", fmt.Sprint(chain[0].URIs, chain[0].DNSNames),
		strings.ReplaceAll("[spiffe://example.org/ns/$NS/sa/web] [web.$NS.svc *.$NS.test]", "$NS", env.Namespace))
	harness.ExpectEqual(t, "the purposes", chain[0].ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth})
	harness.ExpectEqual(t, "the life under the parent's maxDuration", chain[0].NotAfter.Sub(chain[0].NotBefore), 6*time.Hour)

	// The API server would refuse a certificate with all of this backdate, or with it on top of the hour.
	backdating, _ := env.ReadyIssuer("backdating", forPods, "backdate: 1h")
	asked := env.RequestForPod("hour", harness.PodRequest{Signer: harness.SignerNameOf(backdating), Lifetime: time.Hour})
	leaf := env.WaitPodIssued("hour")[0]
	signed := env.Get(asked.Ref()).Time("status.notAfter").Add(-58 * time.Minute)
	if leaf.NotAfter.Sub(leaf.NotBefore) != time.Hour || signed.Before(asked.GetCreationTimestamp().Time) || signed.After(time.Now()) {
		t.Errorf("expected an hour from two minutes ago, got %s to %s", leaf.NotBefore, leaf.NotAfter)
	}

	short, _ := env.ReadyIssuer("short", forPods, "duration: 6h")
	env.RequestForPod("cut", harness.PodRequest{Signer: harness.SignerNameOf(short)})
	harness.ExpectEqual(t, "the end under a short chain", env.WaitPodIssued("cut")[0].NotAfter, short.Cert("status.certificate").NotAfter)
}

func podsAreDenied(env *harness.Env) {
	for i, row := range []struct{ spec, account, condition, reason, message string }{
		{`policy: {allowedURIs: ["spiffe://cluster.local/ns/{namespace}/sa/db"]}`, "", "Denied", "PolicyRefused", "policy.allowedURIs"},
		{`policy: {allowedDNSNames: [a.test]}`, "", "Denied", "PolicyRefused", "spiffe://"},
		{`policy: {allowedNamespaces: [other]}`, "", "Denied", "PolicyRefused", "policy.allowedNamespaces"},
		{`policy: {childrenOnly: true}`, "", "Denied", "PolicyRefused", "policy.childrenOnly"},
		{`policy: {maxDuration: 30m}`, "", "Denied", "PolicyRefused", "which is above 30m"},
		{`policy: {allowedKeys: [RSA_4096]}`, "", "Denied", "UnsupportedKeyType", "RSA_4096"},
		{`nameConstraints: {permitted: {uriDomains: [example.org]}}`, "", "Failed", "SigningError", "spec.nameConstraints"},
		{`podCertificates: {dnsNames: ["{serviceAccount}.{namespace}.svc"]}`, "db.other", "Failed", "SigningError", "has a dot"},
	} {
		name := fmt.Sprint("row-", i)
		issuer, key := env.ReadyIssuer(name, forPods, row.spec)
		before := env.Signatures(key)
		env.RequestForPod(name, harness.PodRequest{Signer: harness.SignerNameOf(issuer), Account: row.account})
		env.WaitPodAnswer(name, row.condition, row.reason, row.message)
		harness.ExpectEqual(env.T, row.spec+": signatures", env.Signatures(key), before)
	}

	issuer, _ := env.ReadyIssuer("ca", forPods)
	neighbour := env.NewNamespace()
	neighbour.RequestForPod("other-signer", harness.PodRequest{Signer: "example.com/ca"})
	neighbour.RequestForPod("intruder", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	neighbour.WaitPodAnswer("intruder", "Denied", "DeniedReference", "its own namespace")
	expectUnanswered(neighbour, "other-signer")
	env.ExpectCheckFails(nil, "PodCertificateRequest "+neighbour.Namespace+"/intruder: it was refused", "replace the pod intruder")
}

func expectUnanswered(env *harness.Env, name string) {
	env.T.Helper()
	if request := env.Get("podcertificaterequest/" + name); request.Field("status.conditions") != nil {
		env.T.Fatalf("expected no answer:\n%s", request.String())
	}
}

func podsWaitOutTrouble(env *harness.Env) {
	signer, key := "kmsissuers."+harness.Group+"/"+env.Namespace+".ca", env.Key()
	var waiting []string
	expectWait := func(name, cause string) {
		env.T.Helper()
		env.RequestForPod(name, harness.PodRequest{Signer: signer})
		env.WaitEvent("pod/"+name, "CertificatePending", cause)
		waiting = append(waiting, name)
		for _, name := range waiting {
			expectUnanswered(env, name)
		}
	}
	expectWait("no-issuer", "was not found")
	env.WaitReady(env.Issuer("ca", key.ARN, "duration: 50m").Ref())
	expectWait("not-for-pods", "set podCertificates: {}")
	env.WaitReady(env.Issuer("ca", key.ARN, "duration: 50m", forPods).Ref())
	expectWait("chain-ending", "under an hour")

	// The CA's own certificate gets through, and nothing after it.
	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Skip: 1, Error: "KMSInternalException"})
	issuer := env.WaitReady(env.Issuer("ca", key.ARN, forPods).Ref())
	expectWait("outage", "KMSInternalException")
	outage.Remove()
	for _, name := range waiting {
		harness.Verify(env.T, env.WaitPodIssued(name), issuer.Certs("status.trustBundle"))
	}
}

func badPodSettingsAreRefused(env *harness.Env) {
	for spec, cause := range map[string]string{
		`podCertificates: {trustDomain: "spiffe://example.org"}`:         "no scheme",
		`podCertificates: {trustDomain: Example.org}`:                    "lower case",
		`podCertificates: {dnsNames: ["{pod}.example.org"]}`:             "a whole label may be",
		`podCertificates: {dnsNames: ["web-{namespace}.test"]}`:          "a whole label may be",
		`podCertificates: {dnsNames: ["{namespace}-web.test"]}`:          "a whole label may be",
		`podCertificates: {dnsNames: [a.test, "a..test"]}`:               "must be a DNS name",
		`podCertificates: {dnsNames: ["a.*.test"]}`:                      "must be a DNS name",
		`podCertificates: {dnsNames: [""]}`:                              "must be a DNS name",
		`{podCertificates: {}, trustBundle: {clusterTrustBundle: true}}`: "only a KMSClusterIssuer",
	} {
		if err := env.DryRun(env.Manifest("ca", spec)); err == nil || !strings.Contains(err.Error(), cause) {
			env.T.Errorf("%s: expected a refusal with %q, got %v", spec, cause, err)
		}
	}
}

func podCertificatesAreCounted(env *harness.Env) {
	issuer, _ := env.ReadyIssuer("ca", forPods, "crl: {configMapName: crls}")
	stolen := harness.PodRequest{Signer: harness.SignerNameOf(issuer), Key: harness.NewKey(env.T)}
	env.RequestForPod("stolen", stolen)
	env.RequestForPod("other", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	leaf := env.WaitPodIssued("stolen")[0]
	env.WaitForCounts(issuer.Ref(), harness.Counts{Total: 2})
	listed, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}, "certificates", "-n", env.Namespace, "-o", "json"))
	harness.Must(env.T, err)
	harness.ExpectContains(env.T, strings.ToLower(listed), leaf.SerialNumber.Text(16), `"stolen"`, `"other"`)

	env.Revoke("ca", leaf, "reason: keyCompromise")
	env.WaitForCRLs("crls", 1, leaf)
	env.Delete("podcertificaterequest/other")
	env.WaitForCounts(issuer.Ref(), harness.Counts{Total: 1, Outdated: 1})
	env.RequestForPod("again", stolen)
	env.WaitPodAnswer("again", "Failed", "SigningError", "this key was revoked")
}

func podExampleIsSafeToShare(env *harness.Env) {
	t := env.T
	env.Apply(harness.ReadFile(t, "deploy/examples/pod-certificates.yaml"))
	issuer := env.WaitReady("kmsclusterissuer/pods")
	sources := env.Get("pod/web").Field("spec.volumes").([]any)[0].(map[string]any)["projected"]
	harness.ExpectContains(t, fmt.Sprint(sources), "signerName:"+harness.SignerNameOf(issuer), strings.Replace(harness.ClusterBundleOf(issuer), "clustertrustbundle/", "name:", 1))
	env.RequestForPod("web", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	chain := env.WaitPodIssued("web")
	harness.Verify(t, chain, env.WaitForClusterBundle(issuer, env.KeyOfKMSKey("kmskey/pods")))
	harness.ExpectEqual(t, "the DNS names", chain[0].DNSNames, []string{"web." + env.Namespace + ".svc.cluster.local"})

	for i, names := range []string{"DNS:api.payments.svc.cluster.local", "URI:spiffe://cluster.local/ns/payments/sa/api", "URI:spiffe://cluster.local/ns/" + env.Namespace + "/sa/web", "CN:admin", "O:system:masters"} {
		name := env.Request(fmt.Sprint("attempt-", i), issuer.Ref(), harness.CSRNaming(t, names), "{duration: 1h, usages: [client auth]}").GetName()
		env.Approve(name)
		env.WaitFailed(name, "policy.allowed")
	}
	env.WaitNotReady(env.Issuer("on-its-key", "alias/kms-issuer/pods").Ref(), "KeyNotAllowed")
}

func missingPodRightsAreNamed(env *harness.Env) {
	role := "clusterrole/" + harness.Release + "-manager-role"
	whole := env.Get(role).Field("rules")
	grant := func(edits ...string) {
		rules, err := json.Marshal(whole)
		harness.Must(env.T, err)
		env.Patch(role, "rules: "+strings.NewReplacer(edits...).Replace(string(rules)))
		env.WaitForRBAC()
	}
	grant(`"podcertificaterequests"`, `"others"`, `"sign"`, `"other"`)
	env.Controller.Stop()
	env.StartController(harness.ControllerOptions{Flags: env.Controller.Options.Flags})
	issuer, _ := env.ReadyIssuer("ca", forPods)
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued", "may not list and watch podcertificaterequests")
	env.WaitCondition(issuer.Ref(), "Stalled", "True", "PodCertificatesUnavailable")
	env.WaitForCounts(issuer.Ref(), harness.Counts{})
	env.ExpectCheckFails(nil, "rights for podCertificates", "lacks list and watch on podcertificaterequests")

	grant(`"sign"`, `"other"`)
	env.RequestForPod("web", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	env.WaitEvent("pod/web", "CertificatePending", "refused the issuer's answer", "sign")
	grant()
	env.WaitPodIssued("web")
	expectNoNote(env, issuer)

	shared, old := env.ReadyIssuer("kmsclusterissuer/$NS", forPods, withClusterBundle)
	env.WaitForClusterBundle(shared, old)
	grant(`"clustertrustbundles"`, `"others"`)
	env.Patch(shared.Ref(), "spec: {keyId: "+env.Key().ARN+", rotation: {overlap: 0s}}")
	env.WaitCondition(shared.Ref(), "Ready", "True", "ChangeBlocked", "waits until it is in the trust bundle's ClusterTrustBundle")
	expectPodSignedBy(env, "unreadable", shared, old)
	grant()
}
