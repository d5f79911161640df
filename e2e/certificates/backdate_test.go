package certificates

import (
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func lifeOf(cert *x509.Certificate) time.Duration { return cert.NotAfter.Sub(cert.NotBefore) }

func TestSlowClockAcceptsANewChainByDefault(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("root")
	_, key := env.ReadyIssuer("child", harness.ChildOf("root"))
	env.ReadyIssuer("exact", "backdate: 0s")

	issued := env.Issue("web", "child", harness.CSR(t, "a.test"), "duration: 24h")

	harness.ExpectEqual(t, "the leaf's life", lifeOf(issued.Leaf), "24h0m25s")
	slowClock := issued.Leaf.NotAfter.Add(-24*time.Hour - 25*time.Second)
	harness.Must(t, harness.OpenSSLVerify(t, issued.Chain, issued.Roots, "-attime", fmt.Sprint(slowClock.Unix())))
	env.ExpectNoMoreSignatures(key, 1)
	exact := env.Issue("exact", "exact", harness.CSR(t, "a.test"), "duration: 24h")
	harness.ExpectEqual(t, "the life with no backdate", lifeOf(exact.Leaf), "24h0m0s")
}

// A given key never waits for another test's claim, which would cost a second signature for a CSR or an intermediate.
func TestBackdateLetsASlowClockAcceptANewChain(t *testing.T) {
	env := harness.SharedDefaults(t)
	key, root := env.GivenKey(), harness.NewOutsideRoot(t, "root")
	env.Issuer("parent", key.ARN, harness.ExternalChain(root.Certify("parent", key.Signer().Public()), root.Cert))
	child, _ := env.ReadyIssuer("child", harness.ChildOf("parent"), "{backdate: 1m, duration: 240h}")

	env.Certificate("web", "child", "{dnsNames: [a.test], duration: 24h}")
	issued := env.WaitCertificate("web")

	issued.Verify(t)
	harness.ExpectEqual(t, "the leaf's life", lifeOf(issued.Leaf), "24h1m0s")
	harness.ExpectEqual(t, "the intermediate's life", lifeOf(issued.Chain[1]), "240h1m0s")
	slowClock := issued.Leaf.NotAfter.Add(-24*time.Hour - 55*time.Second)
	harness.Must(t, harness.OpenSSLVerify(t, issued.Chain, issued.Roots, "-attime", fmt.Sprint(slowClock.Unix())))
	env.ExpectNoMoreSignatures(key, 2) // status.csr, and the intermediate once

	// A longer backdate stops at the start of the intermediate, which is kept.
	env.WaitReady(env.Patch(child.Ref(), "spec: {backdate: 30m}").Ref())
	later := env.Issue("later", "child", harness.CSR(t, "a.test"), "duration: 24h")
	harness.ExpectEqual(t, "the leaf's start", later.Leaf.NotBefore, issued.Chain[1].NotBefore)
}

func TestBackdateCausesNoEarlyRenewal(t *testing.T) {
	env := harness.SharedDefaults(t)
	key, root := env.GivenKey(), harness.NewOutsideRoot(t, "root")
	ca := root.Certify("ca", key.Signer().Public(), harness.EndingIn(3*time.Hour))
	env.WaitReady(env.Issuer("ca", key.ARN, "backdate: 1h", harness.ExternalChain(ca, root.Cert)).Ref())

	// The first would be due on arrival if its end moved with its start, and the second if it were backdated at all.
	env.Certificate("short", "ca", "{dnsNames: [a.test], duration: 1h, renewBefore: 55m}")
	env.Certificate("cut", "ca", "{dnsNames: [a.test], duration: 24h, renewBefore: 3h5m}")
	short, cut := env.WaitCertificate("short").Leaf, env.WaitCertificate("cut").Leaf

	harness.ExpectEqual(t, "the life, with a tenth added", lifeOf(short), "1h6m0s")
	harness.ExpectEqual(t, "the cut certificate's end", cut.NotAfter, ca.NotAfter)
	env.ExpectNoMoreSignatures(key, 3) // status.csr, and one for each
	for name, soonest := range map[string]time.Duration{"short": 5 * time.Minute, "cut": time.Hour} {
		certificate := env.Get("certificate/" + name)
		harness.ExpectEqual(t, "the revision of "+name, certificate.Field("status.revision"), 1)
		if wait := certificate.Time("status.renewalTime").Sub(certificate.GetCreationTimestamp().Time); wait < soonest {
			t.Errorf("%s is renewed after %s", name, wait)
		}
	}
}

func TestBackdateAboveAnHourIsRefusedAtApply(t *testing.T) {
	env := harness.Shared(t)
	apply := func(backdate string) error {
		return env.DryRun(env.Manifest("ca", fmt.Sprintf("{keyId: alias/ca, commonName: ca, backdate: %q}", backdate)))
	}
	for _, backdate := range []string{"0s", "0", "1h", "59m60s"} {
		harness.Must(t, apply(backdate))
	}
	for backdate, message := range map[string]string{"1h1s": "at most 1h", "61m": "at most 1h", "-1m": "positive", "60": "with a unit"} {
		harness.ExpectContains(t, fmt.Sprint(apply(backdate)), "backdate", message)
	}
}
