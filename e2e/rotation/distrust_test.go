package rotation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestStatusShowsEachCAsKeyAndAnEntryThatMatchesNoneGetsAWarning(t *testing.T) {
	env := harness.Shared(t)
	const ca = "kmsissuer/ca"
	_, retired := env.ReadyIssuer("ca")
	_, child := env.ReadyIssuer("child", harness.ChildOf("ca"))
	current, staged := env.Key(), env.Key()
	env.StageRotation(ca, current)
	env.SwitchNow(ca)
	issuer := env.StageRotation(ca, staged)
	for path, want := range map[string]string{
		"status.retired.0.keySHA256": retired.PublicKeySHA256(),
		"status.keySHA256":           current.PublicKeySHA256(),
		"status.rotation.keySHA256":  staged.PublicKeySHA256(),
		"status.publicKeySHA256":     staged.PublicKeySHA256(),
	} {
		harness.ExpectEqual(t, path, issuer.Str(path), want)
	}

	// The second edit comes when the retired root has left the bundle.
	mistakes := []string{strings.Repeat("ab", 32), strings.Repeat("cd", 32)}
	for _, mistake := range mistakes {
		env.Patch(ca, fmt.Sprintf("spec: {trustBundle: {distrustedKeys: [%s, %q, %q]}}",
			mistake, strings.ToUpper(issuer.Str("status.retired.0.keySHA256")), child.PublicKeySHA256()))
		harness.ExpectEqual(t, "the Event's type", env.WaitEvent(ca, "DistrustedKeyUnknown", mistake, "keySHA256").Type, "Warning")
		env.WaitForRoots(ca, current, staged)
	}
	env.LookAtKMSNow(ca)
	env.SwitchNow(ca)
	warnings := map[string]int{}
	for _, event := range env.Events(ca) {
		if event.Reason == "DistrustedKeyUnknown" {
			warnings[strings.Fields(event.Message)[2]]++
		}
	}
	if len(warnings) != 2 || warnings[mistakes[0]] != 1 {
		t.Errorf("expected one warning for each edit, and only of %q, got %v", mistakes, warnings)
	}
}

func TestCheckLeavesACompromisedKeyDisabled(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	const ca = "kmsissuer/ca"
	kmsKey := env.ApplyKMSKey(env.Namespace)
	stolen := env.KeyOfKMSKey(kmsKey)
	env.WaitReady(env.Issuer("ca", stolen.ARN).Ref())
	next := env.Key()
	env.ReplaceStolenKey(ca, stolen, next)
	env.WaitForRoots(ca, next)
	harness.ExpectContains(t, env.ExpectCheckPasses(), "distrusts its key", "aws kms disable-key --key-id "+stolen.ARN)

	stolen.Disable()
	env.LookAtKMSNow(kmsKey)
	env.WaitNotReady(kmsKey, "KeyDisabled")
	output := env.ExpectCheckPasses()
	harness.ExpectContains(t, output, "distrusts its key", "never enable it again")
	if strings.Contains(output, "enable-key") {
		t.Errorf("it advises enabling the key:\n%s", output)
	}

	env.Patch(ca, "spec: {trustBundle: null}")
	env.WaitReady(ca)
	env.ExpectCheckFails(nil, "enable-key")
}
