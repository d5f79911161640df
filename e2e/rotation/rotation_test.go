package rotation

import (
	"fmt"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestRotationPublishesTheNewRootLongBeforeItSigns(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca")
	ref, newKey := issuer.Ref(), env.Key(localkms.KeyOptions{Spec: localkms.RSA2048})

	staged := env.StageRotation(ref, newKey)
	signsAt := staged.Str("status.rotation.signsAt")
	if overlap := staged.Time("status.rotation.signsAt").Sub(staged.Time("status.rotation.stagedAt")); overlap != 2160*time.Hour {
		t.Errorf("the default overlap is %s", overlap)
	}
	if staged.Str("status.keyArn") != oldKey.ARN || staged.Str("status.rotation.keyArn") != newKey.ARN {
		t.Errorf("the status confuses the keys:\n%s", staged)
	}
	harness.ExpectContains(t, staged.Condition("Ready").Message, signsAt, "overlap: 0s")
	env.WaitEvent(ref, "RotationStaged", signsAt)
	during := env.ExpectSignerIs("during", "ca", oldKey)

	switched := env.SwitchNow(ref)
	env.WaitEvent(ref, "RotationCompleted")
	if switched.Str("status.keyArn") != newKey.ARN || switched.Field("status.rotation") != nil || switched.Str("status.retired.0.keyArn") != oldKey.ARN {
		t.Errorf("after the switch:\n%s", switched)
	}
	after := env.ExpectSignerIs("after", "ca", newKey)
	harness.Verify(t, after.Chain, during.Roots)
	harness.Verify(t, during.Chain, after.Roots)

	// The old root is trusted whatever becomes of its key.
	oldKey.Destroy()
	env.LookAtKMSNow(ref)
	harness.Must(t, harness.HaveKeys(env.ExpectSignerIs("later", "ca", newKey).Roots, oldKey, newKey))
}

func TestRotationSwitchesByItselfAndNeverEarly(t *testing.T) {
	t.Parallel()
	for name, schedule := range map[string]func(due time.Time) string{
		"overlap":   func(time.Time) string { return "rotation: {overlap: 10s}" },
		"signAfter": func(due time.Time) string { return fmt.Sprintf("rotation: {signAfter: %q}", due.Format(time.RFC3339)) },
	} {
		t.Run(name, func(t *testing.T) {
			env := harness.Shared(t)
			issuer, _ := env.ReadyIssuer("ca")
			newKey, due := env.Key(), time.Now().Add(10*time.Second).UTC().Truncate(time.Second)
			env.Issuer("ca", newKey.ARN, schedule(due))
			env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
			if early := time.Until(due); early > 0 {
				t.Errorf("it switched %s early", early)
			}
			env.ExpectSignerIs("leaf", "ca", newKey)
		})
	}
}

func TestSignAfterLeftOverFromAnEarlierRotationIsIgnored(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca", `rotation: {signAfter: "2020-01-01T00:00:00Z"}`)
	env.StageRotation(issuer.Ref(), env.Key())
	env.ExpectSignerIs("leaf", "ca", oldKey)
}

func TestClusterThatGetsTheCommitAfterSignAfterCatchesUpAtOnce(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca")
	newKey := env.Key()
	env.Issuer("ca", newKey.ARN, `rotation: {signAfter: "2020-01-01T00:00:00Z"}`)
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	harness.Must(t, harness.HaveKeys(env.ExpectSignerIs("leaf", "ca", newKey).Roots, oldKey, newKey))
}

func TestMovedAliasIsStagedLikeAnEdit(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--key-check-interval=1s"}})
	oldKey, newKey := env.Key(localkms.KeyOptions{Alias: "alias/ca"}), env.Key()
	ref := env.WaitReady(env.Issuer("ca", "alias/ca").Ref()).Ref()
	newKey.SetAlias("alias/ca")
	env.ExpectSignerIs("at-once", "ca", oldKey)
	env.WaitCondition(ref, "Ready", "True", "Rotating")
	harness.Must(t, harness.HaveKeys(env.ExpectSignerIs("staged", "ca", oldKey).Roots, oldKey, newKey))
}

func TestNewSubjectIsStagedLikeANewKey(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	env.Patch(issuer.Ref(), "spec: {commonName: renamed}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Rotating")
	during := env.ExpectSignerIs("during", "ca", key)
	env.SwitchNow(issuer.Ref())
	after := env.ExpectSignerIs("after", "ca", key)
	if during.Leaf.Issuer.CommonName != "ca" || after.Leaf.Issuer.CommonName != "renamed" {
		t.Errorf("issued by %s, then by %s", during.Leaf.Issuer, after.Leaf.Issuer)
	}
	harness.Verify(t, after.Chain, during.Roots)
	harness.Verify(t, during.Chain, after.Roots)
}

func TestSameKeyUnderAnotherARNIsNoRotation(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	replica := env.Key(localkms.KeyOptions{Material: key.Signer(), Region: "us-east-1"})
	key.Destroy()
	env.Patch(issuer.Ref(), "spec: {keyId: "+replica.ARN+"}")
	if moved := env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued"); moved.Str("status.trustBundle") != issuer.Str("status.trustBundle") {
		t.Errorf("the roots changed:\n%s", moved)
	}
	env.ExpectSignerIs("leaf", "ca", replica)
}

func TestRotationSurvivesACrashAtEveryStage(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	issuer, oldKey := env.ReadyIssuer("ca", "trustBundle: {configMapName: roots}")
	ref, newKey := issuer.Ref(), env.Key()
	expectStage := func(name string, signer *localkms.Key) {
		t.Helper()
		harness.Must(t, harness.HaveKeys(env.ExpectSignerIs(name, "ca", signer).Roots, oldKey, newKey))
		env.WaitForBundle("roots", oldKey, newKey)
	}

	// Between the signing of the new root and its record in status.
	process := env.Controller.Process
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: newKey.ARN}, Times: 1, After: func(localkms.Call) { process.Kill() }})
	env.Patch(ref, "spec: {keyId: "+newKey.ARN+"}")
	process.ExitCode(t)
	env.Controller.Crash()
	staged := env.WaitCondition(ref, "Ready", "True", "Rotating")
	expectStage("staging", oldKey)

	env.Controller.Crash()
	expectStage("staged", oldKey)
	if now := env.Get(ref); now.Str("status.rotation") != staged.Str("status.rotation") {
		t.Errorf("the restart changed the rotation from\n%s\nto\n%s", staged, now)
	}

	// The overlap ends while no controller runs.
	env.Controller.Kill()
	env.Patch(ref, "spec: {rotation: {overlap: 1s}}")
	env.Controller.Crash()
	env.WaitCondition(ref, "Ready", "True", "Issued")
	expectStage("switched", newKey)

	env.Controller.Crash()
	expectStage("settled", newKey)
}

func TestEditBackToTheOldKeyLosesNoRoot(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca")
	ref, newKey := issuer.Ref(), env.Key()
	goBack := func(request string) {
		t.Helper()
		env.Patch(ref, "spec: {keyId: "+oldKey.ARN+"}")
		env.WaitCondition(ref, "Ready", "True", "Issued")
		harness.Must(t, harness.HaveKeys(env.ExpectSignerIs(request, "ca", oldKey).Roots, oldKey, newKey))
	}
	env.StageRotation(ref, newKey)
	goBack("cancelled")
	env.WaitEvent(ref, "RotationCancelled")

	// The abandoned root never signed, so it is staged again.
	env.StageRotation(ref, newKey)
	env.SwitchNow(ref)
	goBack("rolled-back")
}

func TestSecondRotationDuringTheFirstLosesNoRoot(t *testing.T) {
	env := harness.Shared(t)
	issuer, first := env.ReadyIssuer("ca")
	ref, second, third := issuer.Ref(), env.Key(), env.Key()
	stagedAt := env.StageRotation(ref, second).Time("status.rotation.stagedAt")
	harness.WaitPast(stagedAt.Add(time.Second)) // status has whole seconds
	if again := env.StageRotation(ref, third); !again.Time("status.rotation.stagedAt").After(stagedAt) {
		t.Errorf("the third root inherited the overlap of the second:\n%s", again)
	}
	env.ExpectSignerIs("during", "ca", first)
	env.SwitchNow(ref)
	harness.Must(t, harness.HaveKeys(env.ExpectSignerIs("after", "ca", third).Roots, first, second, third))
}

func TestRequestsWaitWhenTheOldKeyFailsDuringTheOverlap(t *testing.T) {
	env := harness.Shared(t)
	issuer, oldKey := env.ReadyIssuer("ca")
	newKey := env.Key()
	env.StageRotation(issuer.Ref(), newKey)
	signatures := env.Signatures(newKey)
	oldKey.Disable()
	env.ExpectRequestWaits("leaf", "ca")
	env.LookAtKMSNow(issuer.Ref())
	env.WaitNotReady(issuer.Ref(), "AwaitingRotation", "overlap: 0s")
	env.ExpectNoMoreSignatures(newKey, signatures)
	env.SwitchNow(issuer.Ref())
	env.WaitIssued("leaf").Verify(t)
}

func TestUnusableNewKeyLeavesTheOldCASigning(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca", "rotation: {overlap: 0s}")
	for name, keyID := range map[string]string{"missing": "alias/$NS-typo", "symmetric": env.Key(localkms.KeyOptions{Spec: localkms.Symmetric}).ID} {
		env.Patch(issuer.Ref(), "spec: {keyId: "+keyID+"}")
		env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked")
		harness.Must(t, harness.HaveKeys(env.ExpectSignerIs(name, "ca", key).Roots, key))
	}
}

func TestRetiredRootLeavesTheBundleWhenItExpires(t *testing.T) {
	env := harness.Shared(t)
	// Long enough for both roots to be seen in the bundle, even after a stall.
	issuer, oldKey := env.ReadyIssuer("ca", "{duration: 45s, renewBefore: 40s, trustBundle: {configMapName: roots}}")
	newKey := env.Key()
	env.Patch(issuer.Ref(), "spec: {keyId: "+newKey.ARN+", rotation: {overlap: 0s}}")
	expires := env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued").Cert("status.retired.0.root").NotAfter
	env.WaitForBundle("roots", oldKey, newKey)
	env.WaitForBundle("roots", newKey)
	if early := time.Until(expires); early > 0 {
		t.Errorf("the old root left %s before its expiry", early)
	}
}
