package aws

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func waitForFailoverRegion(env *harness.Env, region string) harness.Object {
	env.T.Helper()
	return env.WaitFor("kmsissuer/ca", "to have the failover region "+region, func(issuer harness.Object) error {
		if issuer.Str("status.failoverRegion") != region {
			return errors.New("it has not")
		}
		return nil
	})
}

func TestSigningMovesThroughTheRegionsInOrderAndComesBack(t *testing.T) {
	env := harness.Shared(t)
	key := env.ReplicatedKey("alias/$NS")
	before := env.WaitReady(env.Issuer("ca", "alias/$NS", harness.FailingOver).Ref())
	ref, labels := before.Ref(), fmt.Sprintf("namespace=%q", env.Namespace)
	env.ExpectSignedIn("usual", key, harness.OwnRegion)

	first := env.LoseRegion(key, harness.OwnRegion)
	env.ExpectSignedIn("moved", key, harness.SecondRegion)
	env.WaitCondition(ref, "Ready", "True", "Issued", "signing in "+harness.SecondRegion, harness.OwnRegion)
	env.WaitEvent(ref, "FailedOver", harness.SecondRegion)
	env.Controller.WaitMetric(1, "kms_issuer_issuer_failed_over", labels, `region="`+harness.SecondRegion+`"`)
	if !strings.Contains(fmt.Sprint(env.Controller.AuditLines()), key.In(harness.SecondRegion).ARN) {
		t.Error("no audit line names the replica")
	}

	second := env.LoseRegion(key, harness.SecondRegion)
	env.ExpectSignedIn("moved-again", key, harness.ThirdRegion)
	waitForFailoverRegion(env, harness.ThirdRegion)
	second.Remove()
	waitForFailoverRegion(env, harness.SecondRegion)
	first.Remove()
	after := waitForFailoverRegion(env, "")
	env.WaitEvent(ref, "FailedBack", harness.OwnRegion)
	env.Controller.WaitMetric(0, "kms_issuer_issuer_failed_over", labels)
	env.ExpectSignedIn("back", key, harness.OwnRegion)
	for _, field := range []string{"status.certificate", "status.trustBundle", "status.keyArn", "status.rotation"} {
		harness.ExpectEqual(t, field, after.Field(field), before.Field(field))
	}
}

func TestCAIsMadeRenewedAndCertifiesItsChildrenInAFailoverRegion(t *testing.T) {
	env := harness.Shared(t)
	key := env.ReplicatedKey("alias/$NS")
	env.LoseRegion(key, harness.OwnRegion)
	made := env.WaitReady(env.Issuer("ca", "alias/$NS", harness.FailingOver, "duration: 1h", "renewBefore: 59m54s").Ref())
	harness.ExpectEqual(t, "status.keyArn", made.Str("status.keyArn"), key.ARN)
	env.WaitEvent(made.Ref(), "CARenewed")
	env.ReadyIssuer("child", "parentRef: {name: ca}", "duration: 30m")
	env.Issue("leaf", "child", harness.CSR(t, "a.test"), "duration: 1h").Verify(t)
}

func TestSigningNeverMovesForARefusal(t *testing.T) {
	env := harness.Shared(t)
	key := env.ReplicatedKey("")
	ref := env.WaitReady(env.Issuer("ca", key.ARN, harness.FailingOver).Ref()).Ref()

	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.AccessDenied})
	env.Request("denied", "ca", harness.CSR(t, "a.test"))
	harness.WaitForHits(t, denial, 2)
	denial.Remove()
	env.WaitIssued("denied")

	key.Disable()
	env.Request("disabled", "ca", harness.CSR(t, "a.test"))
	env.WaitNotReady(ref, "KeyUnavailable", localkms.Disabled)
	// Nor does an outage undo the operator's stop.
	outage := env.LoseRegion(key, harness.OwnRegion)
	env.WaitForPass(ref, localkms.Match{Operation: "GetPublicKey", Key: key.ARN})
	env.WaitNotReady(ref, "KMSUnavailable")
	env.Barrier()
	harness.ExpectEqual(t, "the signatures by replicas", env.SignaturesIn(key, harness.SecondRegion)+env.SignaturesIn(key, harness.ThirdRegion), 0)
	outage.Remove()
	key.Enable()
	env.LookAtKMSNow(ref)
	env.WaitIssued("disabled")

	// In an outage, disabling the replica that signs stops the CA.
	env.LoseRegion(key, harness.OwnRegion)
	env.ExpectSignedIn("moved", key, harness.SecondRegion)
	key.In(harness.SecondRegion).Disable()
	env.Request("stopped", "ca", harness.CSR(t, "a.test"))
	env.WaitCondition("certificaterequest/stopped", "Ready", "False", "Pending", localkms.Disabled)
	env.Barrier()
	harness.ExpectEqual(t, "the signatures by the next replica", env.SignaturesIn(key, harness.ThirdRegion), 0)
}

func TestRestartInASilentRegionSignsWithTheSameCA(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-timeout=2s"}})
	key := env.ReplicatedKey("alias/ca")
	// The role's sessions come from the STS of the region that signs.
	role := "roleArn: " + env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: "ca"}})
	before := env.WaitReady(env.Issuer("ca", "alias/ca", "failoverRegions: ["+harness.OwnRegion+", "+harness.SecondRegion+"]", role).Ref())

	// There, the alias means another key, which must not start a rotation.
	other := env.ReplicatedKey("")
	other.In(harness.SecondRegion).SetAlias("alias/ca")
	silence := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Region: harness.OwnRegion}, Hang: true})
	env.Controller.Restart()
	env.ExpectSignedIn("during", key, harness.SecondRegion)
	during := waitForFailoverRegion(env, harness.SecondRegion)
	harness.ExpectEqual(t, "the bundle", during.Field("status.trustBundle"), before.Field("status.trustBundle"))
	harness.ExpectEqual(t, "the other key's signatures", env.SignaturesIn(other, harness.SecondRegion), 0)
	silence.Remove()
	waitForFailoverRegion(env, "")
}

func TestUnusableReplicasAreReportedBeforeTheyAreNeeded(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	key := env.Key(localkms.KeyOptions{ReplicaRegions: []string{"us-east-1", "us-east-2", "us-west-2"}})
	key.In("us-east-1").Disable()
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Region: "us-east-2"}, Error: localkms.AccessDenied})
	env.Key(localkms.KeyOptions{ID: key.ID, Region: "us-west-1"})
	ref := env.Issuer("ca", key.ID, "failoverRegions: [eu-west-2, us-west-1, us-west-2, us-east-1, us-east-2]").Ref()
	single, _ := env.ReadyIssuer("single", harness.FailingOver)

	faults := []string{"no replica arn:aws:kms:eu-west-2", "has another public key", "us-east-1 cannot sign", localkms.Disabled, "us-east-2 cannot sign", "allow kms:Sign"}
	env.WaitCondition(ref, "Ready", "True", "Issued", faults...)
	env.WaitEvent(ref, "ReplicaUnusable", "eu-west-2")
	env.Controller.WaitMetric(4, "kms_issuer_issuer_unusable_replicas", `name="ca"`)
	env.WaitCondition(single.Ref(), "Ready", "True", "Issued", "not a multi-Region key")
	report, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig}, "check"))
	if err == nil || strings.Count(report, "FAIL failover of") != 5 {
		t.Errorf("check says:\n%s", report)
	}
	harness.ExpectContains(t, report, faults...)
	harness.ExpectEqual(t, "the signatures by replicas", env.KMS.Count(localkms.Match{Operation: "Sign", Key: key.ID}), env.Signatures(key))

	// Regions with no replica of this key are passed over.
	env.LoseRegion(key, harness.OwnRegion)
	env.ExpectSignedIn("leaf", key, "us-west-2")
	harness.ExpectEqual(t, "the other key's signatures", env.SignaturesIn(key, "us-west-1"), 0)

	key.In("us-east-1").Enable()
	denial.Remove()
	env.LookAtKMSNow(ref)
	env.Controller.WaitMetric(2, "kms_issuer_issuer_unusable_replicas", `name="ca"`)
}

func TestTenantRulesHoldForReplicas(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	key := env.ReplicatedKey("alias/$NS")
	env.WaitReady(env.Issuer("kmsclusterissuer/$NS", key.ARN).Ref())
	env.WaitNotReady(env.Issuer("by-replica", key.In(harness.SecondRegion).ARN).Ref(), "KeyNotAllowed")
	env.LoseRegion(key, harness.OwnRegion)
	env.WaitNotReady(env.Issuer("by-failover", "alias/$NS", harness.FailingOver).Ref(), "KeyNotAllowed")

	// While a claimant's region cannot say which key its alias names, any replica may be of that key.
	unknown := env.ReplicatedKey("alias/$NS-unknown")
	outage := env.LoseRegion(unknown, harness.OwnRegion)
	claimant := env.WaitNotReady(env.Issuer("kmsclusterissuer/$NS-late", "alias/$NS-unknown", "region: "+harness.OwnRegion).Ref(), "KMSUnavailable")
	early := env.WaitNotReady(env.Issuer("early", unknown.In(harness.SecondRegion).ARN).Ref(), "AwaitingClaims")
	outage.Remove()
	env.LookAtKMSNow(claimant.Ref())
	env.WaitNotReady(early.Ref(), "KeyNotAllowed")
	harness.ExpectEqual(t, "the tenant's signatures", env.SignaturesIn(key, harness.SecondRegion)+env.SignaturesIn(unknown, harness.SecondRegion), 0)
}

func TestIRSAAsksTheNextRegionsSTSWhenItsOwnIsDown(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	key := env.ReplicatedKey("")
	// These calls name no region. The first two are for the key's own region and then the replica's, both sent to the controller's.
	sts := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "AssumeRoleWithWebIdentity"}, Error: localkms.Unavailable, Times: 2})
	env.StartController(harness.ControllerOptions{Env: env.UnderIRSA(localkms.Role{Identity: localkms.Identity{Name: "ca"}, SessionLength: time.Hour})})
	env.WaitReady(env.Issuer("ca", key.ARN, harness.FailingOver).Ref())
	if first := env.KMS.Calls(localkms.Match{Key: key.ID})[0]; sts.Hits() != 2 || first.Region != harness.SecondRegion {
		t.Errorf("after %d failures of STS, KMS was first asked in %s", sts.Hits(), first.Region)
	}
}

func TestFailoverRegionsAreCheckedAtApply(t *testing.T) {
	env := harness.Shared(t)
	for list, message := range map[string]string{
		"[Frankfurt]":            "must be AWS regions",
		`[""]`:                   "must be AWS regions",
		"[us-east-1, us-east-1]": "duplicate entries",
		"[a-a-1, a-a-2, a-a-3, a-a-4, a-a-5, a-a-6, a-a-7, a-a-8, a-a-9]": "at most 8",
	} {
		harness.ExpectContains(t, fmt.Sprint(env.DryRun(env.Manifest("kmsissuer/ca", "failoverRegions: "+list))), message)
	}
}
