package aws

import (
	"fmt"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const day = 24 * time.Hour

// putClockAhead moves AWS's clock back, since a test cannot move the controller's.
func putClockAhead(env *harness.Env, by time.Duration) *localkms.Injection {
	return env.KMS.Inject(localkms.Fault{ClockAhead: -by})
}

func TestNoCertificateIsPublishedWhileTheClockIsWrong(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	issuer, _ := env.ReadyIssuer("ca")
	// Within five minutes AWS signs, and only its reply tells. Past them it refuses the call.
	for i, row := range []struct {
		ahead time.Duration
		side  string
	}{{2 * time.Minute, "ahead of"}, {-day, "behind"}} {
		wrong, name := putClockAhead(env, row.ahead), fmt.Sprint("first", i)
		request := env.Request(name, "ca", harness.CSR(t, "a.test")).Ref()

		env.WaitNotReady(issuer.Ref(), "ClockSkew", row.side, "time synchronisation")
		env.WaitNotReady(request, "Pending", "clock", row.side)
		root := env.Issuer("kmsclusterissuer/"+name, env.Key().ARN).Ref()
		harness.ExpectEqual(t, "the new root", env.WaitNotReady(root, "ClockSkew").Str("status.certificate"), "")

		wrong.Remove()
		env.WaitIssued(name).Verify(t)
		env.WaitReady(root)
	}

	putClockAhead(env, 45*time.Second)
	env.Issue("nearly-right", "ca", harness.CSR(t, "a.test")).Verify(t)
}

func TestCRLsAndBundlesGoOnByKMSsClock(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	issuer, key := env.ReadyIssuer("ca", "{crl: {configMapName: crls}, trustBundle: {configMapName: roots}}")
	other, otherKey := env.ReadyIssuer("other")
	leaf := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf

	putClockAhead(env, -day)
	env.Controller.Restart()
	env.Revoke("ca", leaf)

	crl := env.WaitForCRLs("crls", 1, leaf)[0]
	if off := time.Until(crl.ThisUpdate) - day; off > 0 || off < -10*time.Minute {
		t.Errorf("the CRL starts at %s, and KMS's clock says %s", crl.ThisUpdate, time.Now().Add(day))
	}
	env.WaitNotReady(issuer.Ref(), "ClockSkew")
	env.Patch(issuer.Ref(), fmt.Sprintf("spec: {trustBundle: {additionalRoots: %q}}", harness.CertsPEM(other.Cert("status.certificate"))))
	env.WaitForBundle("roots", key, otherKey)
}

func TestClockThatIsAheadAtTheStartEndsNoOverlap(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	issuer, oldKey := env.ReadyIssuer("ca")
	newKey, switchAt := env.GivenKey(), time.Now().Add(5*time.Second).UTC()
	env.StageRotation(issuer.Ref(), newKey)
	env.Controller.Stop()
	env.Patch(issuer.Ref(), "spec: {rotation: {signAfter: '"+switchAt.Format(time.RFC3339)+"'}}")
	harness.WaitPast(switchAt)
	expectOldKeySigns := func(now harness.Object) {
		t.Helper()
		harness.ExpectEqual(t, "the signing key", harness.KeyFingerprint(now.Cert("status.certificate")), oldKey.PublicKeySHA256())
	}

	// Nothing answers, so nothing can tell the controller that its clock is wrong.
	silence := env.KMS.Inject(localkms.Fault{LoseReply: true})
	wrong := putClockAhead(env, day)
	env.Controller.Start()
	expectOldKeySigns(env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked"))
	silence.Remove()
	expectOldKeySigns(env.WaitNotReady(issuer.Ref(), "ClockSkew"))

	wrong.Remove()
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	env.ExpectSignerIs("after", "ca", newKey)
}
