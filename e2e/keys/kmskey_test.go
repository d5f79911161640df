package keys

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestKMSKeyMakesTheKeyThatItDescribes(t *testing.T) {
	env := harness.Shared(t)
	for i, spec := range localkms.SigningSpecs {
		ref := env.ApplyKMSKey(fmt.Sprint("$NS-", i), "customerMasterKeySpec: "+spec, "tags: {team: a}", harness.KeyPolicyWithSid("Ours"))
		key := env.KeyOfKMSKey(ref)
		info, object := key.Info(), env.Get(ref)
		tags := map[string]string{"team": "a", harness.KMSKeyOwnerTag: string(object.GetUID())}
		if info.Spec != spec || info.Usage != localkms.SignVerify || !maps.Equal(info.Tags, tags) ||
			!slices.Equal(info.Aliases, []string{"alias/" + object.GetName()}) || !strings.Contains(info.Policy, "Ours") {
			t.Errorf("%s: got %+v", spec, info)
		}
		if object.Str("status.origin") != "Created" || object.Str("status.publicKeySHA256") != key.PublicKeySHA256() {
			t.Errorf("%s: got\n%s", spec, object)
		}
		env.WaitEvent(ref, "KeyCreated", key.ID)
	}
	env.ExpectKeysMade(len(localkms.SigningSpecs))
}

func TestKMSKeyTakesAllFiftyTags(t *testing.T) {
	env := harness.Shared(t)
	key := env.KeyOfKMSKey(env.ApplyKMSKey("$NS", kmsKeyTags(50)))
	harness.Eventually(t, "the user's 50 tags", func() error {
		if tags := key.Info().Tags; len(tags) != 50 || tags[harness.KMSKeyOwnerTag] != "" {
			return fmt.Errorf("the key has %v", tags)
		}
		return nil
	})
}

func TestKMSKeyLivesInItsRegionUnderItsRole(t *testing.T) {
	env := harness.Shared(t)
	role := env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: env.Namespace, Account: "444455556666"}})
	ref := env.ApplyKMSKey("$NS", "region: us-east-1", "roleArn: "+role, harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	harness.ExpectContains(t, key.ARN, ":us-east-1:444455556666:")
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, key)
}

func TestKMSKeyWithABadPolicyMakesNoKey(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", `policy: '{"Statement": '`)
	env.WaitNotReady(ref, "InvalidSpec", "policy", "JSON")
	if calls := env.KMS.Count(localkms.Match{Operation: "CreateKey", Body: env.Namespace}); calls != 0 {
		t.Errorf("%d calls to CreateKey", calls)
	}

	// Only KMS can judge this one. Its refusal is certain, so the fix must not wait for a lost key to show up.
	env.ApplyKMSKey("$NS", `policy: '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "kms:Sign"}]}'`)
	env.WaitNotReady(ref, "", "update the key policy")
	env.ExpectKeysMade(0)

	env.KeyOfKMSKey(env.ApplyKMSKey("$NS", harness.KeyPolicyWithSid("Fixed")))
	env.ExpectKeysMade(1)
}

func TestKMSKeyAdoptsAFittingKeyAndLeavesItAloneUntilAnEdit(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key(localkms.KeyOptions{Alias: "alias/$NS", Description: "theirs", Tags: map[string]string{"owner": "terraform"}})
	ref := env.ApplyKMSKey("$NS", "tags: {team: a}", harness.KeyPolicyWithSid("Ours"))
	if env.KeyOfKMSKey(ref) != key || env.Get(ref).Str("status.origin") != "Adopted" {
		t.Fatalf("the key was not adopted:\n%s", env.Get(ref))
	}
	env.WaitEvent(ref, "KeyAdopted")
	env.Patch(ref, "spec: {deletionPendingWindowInDays: 9}")
	env.WaitReady(ref)
	env.ExpectKeyUntouched(key)
	env.ExpectKeysMade(0)

	env.Patch(ref, "spec: {description: edited}")
	env.WaitReady(ref)
	if info := key.Info(); info.Description != "edited" || info.Tags["owner"] != "terraform" || strings.Contains(info.Policy, "Ours") {
		t.Errorf("only the description was to change: %+v", info)
	}
}

func TestKMSKeyRefusesToAdoptAnUnfitKey(t *testing.T) {
	env := harness.Shared(t)
	for name, row := range map[string]struct {
		existing localkms.KeyOptions
		message  string
	}{
		"curve":     {localkms.KeyOptions{Spec: localkms.P384}, localkms.P384},
		"symmetric": {localkms.KeyOptions{Spec: localkms.Symmetric}, localkms.Symmetric},
		"usage":     {localkms.KeyOptions{Usage: localkms.KeyAgreement}, localkms.KeyAgreement},
	} {
		row.existing.Alias = "alias/$NS-" + name
		key := env.Key(row.existing)
		ref := env.ApplyKMSKey("$NS-"+name, harness.DeleteWithKMSKey)
		env.WaitNotReady(ref, "KeyMismatch", row.message)
		env.DeleteAndWait(ref)
		env.ExpectKeyUntouched(key)
	}
	env.ExpectKeysMade(0)
}

func TestKMSKeyIsReadyOnlyOnceItsKeyCanSign(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
	key.SetState(localkms.StatePendingImport)
	ref := env.ApplyKMSKey("$NS")
	env.WaitNotReady(ref, "", localkms.StatePendingImport)
	key.Enable()
	env.WaitReady(ref)
}

func TestKMSKeyAndItsIssuerBecomeReadyInEitherOrder(t *testing.T) {
	env := harness.Shared(t)
	env.Issuer("early", "alias/$NS-early")
	env.WaitNotReady("kmsissuer/early", "KeyUnavailable")
	env.ApplyKMSKey("$NS-early")
	env.ApplyKMSKey("$NS-late")
	env.Issuer("late", "alias/$NS-late")
	for _, name := range []string{"early", "late"} {
		env.Issue(name, name, harness.CSR(t, "a.test")).Verify(t)
	}
}

func TestKMSKeyEditsReachKMSAndSpareOthersTags(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", "tags: {kept: a, changed: a, dropped: a}", harness.KeyPolicyWithSid("First"))
	key := env.KeyOfKMSKey(ref)
	key.SetTag("billing", "theirs")

	env.ApplyKMSKey("$NS", "description: edited", "tags: {kept: a, changed: b, added: b}", harness.KeyPolicyWithSid("Second"))
	tags := map[string]string{"kept": "a", "changed": "b", "added": "b", "billing": "theirs", harness.KMSKeyOwnerTag: string(env.WaitReady(ref).GetUID())}
	if info := key.Info(); info.Description != "edited" || !maps.Equal(info.Tags, tags) || !strings.Contains(info.Policy, "Second") {
		t.Errorf("got %+v", info)
	}
	env.WaitEvent(ref, "KeyUpdated")

	env.Patch(ref, "spec: {description: null, tags: null}")
	env.WaitReady(ref)
	if info := key.Info(); info.Description != "" || len(info.Tags) != 2 || info.Tags["billing"] != "theirs" {
		t.Errorf("after removing the description and tags: %+v", info)
	}
	// KMS reformats a policy, which must not look like a change.
	if puts := env.KMS.Count(localkms.Match{Operation: "PutKeyPolicy", Key: key.ARN}); puts != 1 {
		t.Errorf("%d calls to PutKeyPolicy for one edit", puts)
	}
}

func TestKMSKeyKeepsItsKeyUnderAnEditedAlias(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	env.Patch(ref, "spec: {aliasName: alias/$NS-new}")
	if env.KeyOfKMSKey(ref) != key || len(key.Info().Aliases) != 2 {
		t.Errorf("want the same key under both aliases, got %+v", key.Info())
	}
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, env.ExpectKeysMade(1)[0])
}

func TestKMSKeyStaysReadyWhileAnEditIsRefused(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS")
	key := env.KeyOfKMSKey(ref)
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "UpdateKeyDescription", Key: key.ARN}, Error: localkms.AccessDenied})
	env.Patch(ref, "spec: {description: edited}")
	env.WaitCondition(ref, "Ready", "True", "UpdateFailed", "UpdateKeyDescription")
	denial.Remove()
	env.WaitCondition(ref, "Ready", "True", "Issued")
	if description := key.Info().Description; description != "edited" {
		t.Errorf("the description is %q", description)
	}
}

func TestKMSKeyEditedOrDeletedDuringAKMSCallIsAttendedToAtOnce(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	// A refusal first, so that an Event follows the next status write and the watch has time to show it.
	duringACall := func(description string, change func()) {
		match := localkms.Match{Operation: "UpdateKeyDescription", Key: key.ARN}
		denial := env.KMS.Inject(localkms.Fault{Match: match, Error: localkms.AccessDenied})
		env.Patch(ref, "spec: {description: "+description+"}")
		env.WaitCondition(ref, "Ready", "True", "UpdateFailed")
		gate := env.Hold(localkms.Fault{Match: match, Times: 1})
		defer gate.Release()
		denial.Remove()
		gate.WaitFor(1)
		change()
	}

	duringACall("first", func() { env.Patch(ref, "spec: {description: second}") })
	env.WaitReady(ref)
	if description := key.Info().Description; description != "second" {
		t.Errorf("the description is %q", description)
	}
	duringACall("third", func() { env.Delete(ref) })
	env.WaitGone(ref)
	harness.ExpectKeyScheduled(t, key)
}

func TestKMSKeyShowsWhatHappensBehindItsBack(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--key-check-interval=1s"}})
	ref := env.ApplyKMSKey("$NS")
	key, alias := env.KeyOfKMSKey(ref), "alias/"+env.Namespace
	for _, row := range []struct {
		change       func()
		reason, hint string
	}{
		{key.Disable, "KeyDisabled", "enable-key"},
		{key.ScheduleDeletion, "KeyPendingDeletion", "cancel-key-deletion"},
		{func() { env.Key().SetAlias(alias) }, "AliasConflict", alias},
	} {
		row.change()
		env.WaitNotReady(ref, row.reason, row.hint)
		key.Enable()
		key.SetAlias(alias)
		env.WaitReady(ref)
	}
	key.Destroy()
	env.WaitNotReady(ref, "KeyUnavailable", key.ID)
	// A new key under the old alias would silently be a new CA.
	expectNoSecondKey(env)
}

// expectNoSecondKey has the controller look at "kmskey/$NS" again once a settle time of one second is over.
func expectNoSecondKey(env *harness.Env) {
	env.T.Helper()
	creation := localkms.Match{Operation: "CreateKey"}
	harness.WaitPast(env.KMS.Calls(creation)[0].Time.Add(2 * time.Second))
	env.WaitForPass("kmskey/$NS", localkms.Match{Operation: "DescribeKey"})
	harness.ExpectEqual(env.T, "the count of calls to CreateKey", env.KMS.Count(creation), 1)
}

func TestTwoKMSKeysWithOneAliasDoNotFight(t *testing.T) {
	env := harness.Shared(t)
	slow := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey", Body: env.Namespace}, Latency: time.Second})
	first := env.ApplyKMSKey("$NS-a", "aliasName: alias/$NS", harness.DeleteWithKMSKey)
	harness.WaitForHits(t, slow, 1) // or either could win
	second := env.ApplyKMSKey("$NS-b", "aliasName: alias/$NS", harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(first)
	env.WaitNotReady(second, "AliasInUse", env.Namespace+"-a")

	env.DeleteAndWait(second)
	env.ExpectKeysMade(1)
	if info := key.Info(); info.State != localkms.StateEnabled || len(info.Aliases) != 1 {
		t.Errorf("deleting the second KMSKey changed the key of the first: %+v", info)
	}
}

func TestKMSKeyYieldsToAnotherClusterThatWinsTheAlias(t *testing.T) {
	env := harness.Shared(t)
	theirs, alias := env.Key(), "alias/"+env.Namespace
	env.KMS.Inject(localkms.Fault{
		Match: localkms.Match{Operation: "CreateAlias", Key: alias}, Before: func(localkms.Call) { theirs.SetAlias(alias) },
	})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	if env.KeyOfKMSKey(ref) != theirs {
		t.Errorf("the winner's key was not adopted:\n%s", env.Get(ref))
	}
	harness.ExpectKeyScheduled(t, env.ExpectKeysMade(1)[0])
	env.DeleteAndWait(ref)
	env.ExpectKeyUntouched(theirs)
}

func TestKMSKeyNeverGivesUpAKeyThatAnIssuerFoundByItsID(t *testing.T) {
	env := harness.Shared(t)
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateAlias", Body: env.Namespace}, Error: localkms.AccessDenied})
	ref := env.ApplyKMSKey("$NS")
	ours := env.KMS.Key(env.WaitNotReady(ref, "KeyUnavailable", "kms:CreateAlias").Str("status.keyArn"))
	env.WaitReady(env.Issuer("ca", ours.ID).Ref())
	env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
	env.LookAtKMSNow(ref)
	env.WaitNotReady(ref, "AliasConflict")
	harness.ExpectEqual(t, "the key's state", ours.Info().State, localkms.StateEnabled)
}

func TestDeletedAliasComesBackUnlessTheKeyWasAdopted(t *testing.T) {
	env := harness.Shared(t)
	adopted := env.Key(localkms.KeyOptions{Alias: "alias/$NS-adopted"})
	for _, name := range []string{"made", "adopted"} {
		ref := env.ApplyKMSKey("$NS-" + name)
		env.KeyOfKMSKey(ref).RemoveAlias("alias/" + env.Namespace + "-" + name)
		env.LookAtKMSNow(ref)
	}
	env.WaitNotReady("kmskey/$NS-adopted", "AliasConflict", "was deleted")
	env.ExpectKeyUntouched(adopted)
	harness.Eventually(t, "the alias to come back", func() error {
		if env.KMS.Key("alias/"+env.Namespace+"-made") == nil {
			return errors.New("it names no key")
		}
		return nil
	})
}
