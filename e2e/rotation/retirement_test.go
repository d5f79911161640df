package rotation

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func heldUntil(env *harness.Env, issuer string) time.Time {
	env.T.Helper()
	until, err := time.Parse(time.RFC3339, env.Get(issuer).Str("status.rootHolds.roots.0.until"))
	harness.Must(env.T, err)
	return until
}

// issueAndForget does as istio-csr does.
func issueAndForget(env *harness.Env, issuer string, specs ...string) []*x509.Certificate {
	env.T.Helper()
	issued := env.Issue("bare", issuer, harness.CSR(env.T, "a.test"), specs...)
	env.DeleteAndWait("certificaterequest/bare")
	return issued.Chain
}

func TestRootIsNotRetiredUnderACertificateWhoseRequestIsGone(t *testing.T) {
	const ca = "kmsissuer/ca"
	for name, issue := range map[string]func(*harness.Env) []*x509.Certificate{
		"a bare request": func(env *harness.Env) []*x509.Certificate { return issueAndForget(env, "ca") },
		"a Kubernetes CSR": func(env *harness.Env) []*x509.Certificate {
			ref := harness.KubeCSR{Signer: harness.SignerNameOf(env.Get(ca))}.Decide(env, "approve")
			return env.WaitForKubeCertificate(ref)
		},
		"a child that is deleted": func(env *harness.Env) []*x509.Certificate {
			child, _ := env.ReadyIssuer("child", harness.ChildOf("ca"))
			defer env.DeleteAndWait(child.Ref())
			return issueAndForget(env, "child")
		},
		"a request that names a Certificate as its owner": func(env *harness.Env) []*x509.Certificate {
			env.Workloads("ca", "web")
			env.Applyf(`{apiVersion: cert-manager.io/v1, kind: CertificateRequest, metadata: {name: forged,
  annotations: {cert-manager.io/certificate-name: web, cert-manager.io/certificate-revision: "2"},
  ownerReferences: [{apiVersion: cert-manager.io/v1, kind: Certificate, name: web, uid: %q, controller: true}]},
  spec: {issuerRef: {group: %s, kind: KMSIssuer, name: ca}, request: %s}}`,
				env.Get("certificate/web").GetUID(), harness.Group, base64.StdEncoding.EncodeToString(harness.CSR(env.T, "a.test")))
			defer env.DeleteAndWait("certificaterequest/forged")
			return env.WaitIssued("forged").Chain
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := harness.SharedDefaults(t)
			_, old := env.ReadyIssuer("ca", harness.RetireAtOnce)
			chain := issue(env)
			until := heldUntil(env, ca)
			if margin := until.Sub(chain[0].NotAfter); margin < 0 || margin > 24*time.Hour {
				t.Fatalf("the root is held until %s, for a certificate that ends at %s", until, chain[0].NotAfter)
			}

			next := env.GivenKey()
			env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
			env.WaitCondition(ca, "Ready", "True", "Issued", harness.HeldByPods, until.Format(time.RFC3339))
			harness.Verify(t, chain, env.WaitForRoots(ca, old, next))

			env.Patch(ca, "spec: {"+harness.Distrusting(old)+"}")
			env.WaitForRoots(ca, next)
		})
	}
}

func TestHeldRootIsRetiredOnceItsCertificateHasExpired(t *testing.T) {
	env := harness.SharedDefaults(t)
	const ca = "kmsissuer/ca"
	env.ReadyIssuer("ca", harness.RetireAtOnce)
	chain := issueAndForget(env, "ca", "duration: 15s")
	next := env.GivenKey()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitForRoots(ca, next)
	if time.Now().Before(chain[0].NotAfter) {
		t.Errorf("the root was retired under a certificate that ends at %s", chain[0].NotAfter)
	}
}

func TestHoldOutlivesItsIssuerAndSeldomCostsAWrite(t *testing.T) {
	env := harness.SharedDefaults(t)
	const ca = "kmsissuer/ca"
	_, old := env.ReadyIssuer("ca", harness.RetireAtOnce, "policy: {deniedDNSNames: [denied.test]}")
	env.Workloads("ca", "web")
	env.RenewCertificate("web")
	env.Request("denied", "ca", harness.CSR(t, "denied.test"))
	env.WaitFailed("denied")
	if roots := env.Get(ca).Field("status.rootHolds.roots"); roots != nil {
		t.Fatalf("neither a Certificate nor a refused request needs a hold, but there is %v", roots)
	}

	first := issueAndForget(env, "ca")[0]
	until := heldUntil(env, ca)
	harness.Eventually(t, "a certificate that ends later", func() error {
		if !issueAndForget(env, "ca")[0].NotAfter.After(first.NotAfter) {
			return fmt.Errorf("it ends at %s too", first.NotAfter)
		}
		return nil
	})
	harness.ExpectEqual(t, "the hold", heldUntil(env, ca), until)

	next := env.GivenKey()
	env.DeleteAndWait(ca)
	env.Issuer("ca", next.ARN, harness.RetireAtOnce)
	env.WaitCondition(ca, "Ready", "True", "Issued", harness.HeldByPods, until.Format(time.RFC3339))
	env.WaitForRoots(ca, old, next)
}

func TestIssuerFromAnEarlierReleaseAssumesOneHold(t *testing.T) {
	env := harness.SharedDefaults(t)
	for name, life := range map[string]time.Duration{"plain": 2160 * time.Hour, "limited": 48 * time.Hour} {
		specs := []string{harness.RetireAtOnce}
		if name == "limited" {
			specs = append(specs, "policy: {maxDuration: 48h}")
		}
		issuer, _ := env.ReadyIssuer(name, specs...)
		start := time.Now().Truncate(time.Second)
		env.Patch(issuer.Ref(), "status: {rootHolds: null}", "status")
		env.Patch(issuer.Ref(), "spec: {keyId: "+env.GivenKey().ARN+"}")
		defer func() {
			env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued", harness.HeldByPods)
			if began := heldUntil(env, issuer.Ref()).Add(-life); began.Before(start) || began.After(time.Now()) {
				t.Errorf("%s should hold its root for %s from %s, but does from %s", name, life, start, began)
			}
		}()
	}
}

func TestDistrustedRootLeavesEverySecretWithNoOptionSet(t *testing.T) {
	env := harness.SharedDefaults(t)
	const ca = "kmsissuer/ca"
	_, stolen := env.ReadyIssuer("ca")
	env.Certificate("signed", "ca", "{dnsNames: [a.test], renewal: {policy: Disabled}}")
	env.WaitCertificate("signed")
	next := env.GivenKey()
	env.StageRotation(ca, next)
	env.SwitchNow(ca)
	env.Workloads("ca", "trusting")
	harness.Must(t, harness.HaveKeys(env.TLSSecret("trusting").Roots, stolen, next))

	env.Patch(ca, "spec: {"+harness.Distrusting(stolen)+"}")
	for _, name := range []string{"signed", "trusting"} {
		env.WaitFor("secret/"+name, "to trust the new root alone", func(secret harness.Object) error {
			return harness.HaveKeys(secret.Certs("data.ca.crt"), next)
		})
		env.WaitCertificate(name).Verify(t)
	}
}

func TestRevokedCertificateIsIssuedAgainOnlyWithANewKeyAndNotAfterAWithdrawal(t *testing.T) {
	env := harness.SharedDefaults(t)
	const ca = "kmsissuer/ca"
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	apiCalls := env.RecordAPICalls()
	revoke := func(name, reason string, specs ...string) harness.Issued {
		env.Certificate(name, "ca", append(specs, "dnsNames: [a.test]")...)
		issued := env.WaitCertificate(name)
		env.Revoke("ca", issued.Leaf, "reason: "+reason)
		return issued
	}
	revoke("withdrawn", "privilegeWithdrawn")
	revoke("ceased", "cessationOfOperation")
	revoke("same-key", "superseded", "privateKey: {algorithm: ECDSA, rotationPolicy: Never}")
	env.WaitForNewLeaf("leaked", revoke("leaked", "keyCompromise", "renewal: {policy: Disabled}"))

	env.Patch(ca, "spec: {reissue: {}}")
	env.WaitForNewLeaf("later", revoke("later", "unspecified"))
	env.WaitForCounts(ca, harness.Counts{Total: 5, Outdated: 3})
	for name := range triggers(env, apiCalls()) {
		if !slices.Contains([]string{"leaked", "later"}, name) {
			t.Errorf("%s was issued again", name)
		}
	}
}

func TestReissueRespectsRenewalAndSaysWhatHoldsTheRoot(t *testing.T) {
	env := harness.SharedDefaults(t)
	const ca = "kmsissuer/ca"
	_, old := env.ReadyIssuer("ca", "reissue: {}", "rotation: {overlap: 1s, retireAfter: 0s}")
	// Tokyo is nine hours ahead all year.
	hour := time.Now().UTC().Hour() + 9
	from := func(hour int) string {
		return fmt.Sprintf("{policy: RenewBefore, windows: [{cron: '0 %d * * *', windowDuration: 2h, timezone: Asia/Tokyo}]}", hour%24)
	}
	renewals := map[string]string{"disabled": "{policy: Disabled}", "closed": from(hour + 15), "open": from(hour)}
	for name, renewal := range renewals {
		env.Certificate(name, "ca", "dnsNames: [a.test]", "renewal: "+renewal)
		env.WaitCertificate(name)
	}

	apiCalls, next := env.RecordAPICalls(), env.GivenKey()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitForLeaves(next, "open")
	env.WaitCondition(ca, "Ready", "True", "Issued", "an old root stays past rotation.retireAfter", "2 outdated Certificates have a spec.renewal")
	env.WaitForRoots(ca, old, next)
	if counts := triggers(env, apiCalls()); counts["disabled"]+counts["closed"] > 0 {
		t.Errorf("the triggers were %v", counts)
	}

	env.Patch("certificate/closed", "spec: {renewal: "+from(hour)+"}")
	env.RenewCertificate("disabled")
	env.WaitForRoots(ca, next)
}
