package keys

import (
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestKMSKeyIsRetainedByDefault(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS")
	key := env.KeyOfKMSKey(ref)
	env.DeleteAndWait(ref)
	env.WaitEvent(ref, "KeyRetained", key.ID)
	if info := key.Info(); info.State != localkms.StateEnabled || len(info.Aliases) != 1 {
		t.Errorf("got %+v", info)
	}
	if env.KeyOfKMSKey(env.ApplyKMSKey("$NS")) != key {
		t.Error("the same manifest did not find its key again")
	}
}

func TestKMSKeyDeletionSchedulesTheKeyAndFreesItsAlias(t *testing.T) {
	env := harness.Shared(t)
	for window, days := range map[string]int{"7": 7, "null": 30} {
		ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey, "deletionPendingWindowInDays: "+window)
		key := env.KeyOfKMSKey(ref)
		env.DeleteAndWait(ref)
		harness.ExpectKeyScheduled(t, key)
		info := key.Info()
		if info.PendingWindowInDays != days {
			t.Errorf("window %s: got %d days, want %d", window, info.PendingWindowInDays, days)
		}
		env.WaitEvent(ref, "DeletionScheduled", key.ID, info.DeletionDate.Format(time.DateOnly), "cancel-key-deletion")
	}
	env.ExpectKeysMade(2)
}

func TestKMSKeyDeletionCanBeTakenBack(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	env.DeleteAndWait(ref)
	key.Enable()
	key.SetAlias("alias/" + env.Namespace)
	if env.KeyOfKMSKey(env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)) != key {
		t.Error("the same manifest did not find its key again")
	}
}

func TestKMSKeyDeletionSparesWhatTheAliasNamesToday(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	ours, theirs := env.KeyOfKMSKey(ref), env.Key()
	theirs.SetAlias("alias/" + env.Namespace)
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, ours)
	env.ExpectKeyUntouched(theirs)
}

func TestKMSKeyDeletionSparesAnAdoptedKey(t *testing.T) {
	env := harness.Shared(t)
	// Another cluster's KMSKey made it.
	key := env.Key(localkms.KeyOptions{Alias: "alias/$NS", Tags: map[string]string{harness.KMSKeyOwnerTag: "another-uid"}})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	env.WaitReady(ref)
	env.DeleteAndWait(ref)
	env.ExpectKeyUntouched(key)
	if event := env.WaitEvent(ref, "KeyRetained", "adopted"); event.Type != "Warning" {
		t.Errorf("the Event is %s", event.Type)
	}
}

func TestKMSKeyDeletionWaitsForItsIssuers(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey, "allowedNamespaces: [$NS]")
	key := env.KeyOfKMSKey(ref)
	key.SetAlias("alias/" + env.Namespace + "-other")
	var issuers []string
	for issuer, keyID := range map[string]string{"by-alias": "alias/$NS", "by-other-alias": "alias/$NS-other", "kmsclusterissuer/by-id-$NS": key.ID} {
		issuers = append(issuers, env.WaitReady(env.Issuer(issuer, keyID).Ref()).Ref())
	}
	slices.Sort(issuers)

	env.Delete(ref)
	env.WaitNotReady(ref, "InUse", env.Namespace+"/by-alias", env.Namespace+"/by-other-alias", "by-id-"+env.Namespace)
	env.Issue("meanwhile", "by-alias", harness.CSR(t, "a.test")).Verify(t)
	for _, issuer := range issuers {
		if state := key.Info().State; state != localkms.StateEnabled {
			t.Fatalf("the key is %s while %s uses it", state, issuer)
		}
		env.DeleteAndWait(issuer)
	}
	env.WaitGone(ref)
	if info := key.Info(); info.State != localkms.StatePendingDeletion || !slices.Equal(info.Aliases, []string{"alias/" + env.Namespace + "-other"}) {
		t.Errorf("want a key pending deletion with only the alias that someone else made, got %+v", info)
	}
}

func TestKMSKeyDeletionWaitsForTheEndOfARotation(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	old := env.KeyOfKMSKey(ref)
	env.WaitReady(env.Issuer("ca", "alias/$NS").Ref())
	env.StageRotation("kmsissuer/ca", env.Key())
	env.Delete(ref)
	env.WaitNotReady(ref, "InUse", env.Namespace+"/ca")
	env.SwitchNow("kmsissuer/ca")
	env.WaitGone(ref)
	harness.ExpectKeyScheduled(t, old)
}

func TestKMSKeyDeletionFinishesWhateverBecameOfTheKey(t *testing.T) {
	env := harness.Shared(t)
	for name, change := range map[string]func(*localkms.Key){
		"gone":     (*localkms.Key).Destroy,
		"pending":  (*localkms.Key).ScheduleDeletion,
		"disabled": (*localkms.Key).Disable,
		"no-alias": func(key *localkms.Key) { key.RemoveAlias(key.Info().Aliases[0]) },
	} {
		ref := env.ApplyKMSKey("$NS-"+name, harness.DeleteWithKMSKey)
		key := env.KeyOfKMSKey(ref)
		change(key)
		env.DeleteAndWait(ref)
		if name != "gone" {
			harness.ExpectKeyScheduled(t, key)
		}
	}
}

func TestKMSKeyDeletionFinishesIfNoKeyWasEverMade(t *testing.T) {
	env := harness.Shared(t)
	for _, operation := range []string{"DescribeKey", "CreateKey"} {
		denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: operation, Body: env.Namespace}, Error: localkms.AccessDenied})
		ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
		env.WaitNotReady(ref, "", operation, "AccessDenied")
		env.DeleteAndWait(ref)
		denial.Remove()
	}
	env.ExpectKeysMade(0)
}

func TestKMSKeyDeletedWhileCreateKeyIsRefusedGoesAtOnce(t *testing.T) {
	env := harness.Shared(t)
	gate := env.Hold(localkms.Fault{
		Match: localkms.Match{Operation: "CreateKey", Body: env.Namespace}, Error: localkms.AccessDenied,
		Times: 1, // as for a role that may not tag: a second, untagged call would make a key
	})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	gate.WaitFor(1)

	env.Delete(ref)
	gate.Release()

	// The wait for a key that may have been made is longer than this one.
	env.WaitGone(ref)
	env.ExpectKeysMade(0)
}

func TestKMSKeyDeletionThatKMSRefusesSaysWhatToDo(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ScheduleKeyDeletion", Key: key.ARN}, Error: localkms.AccessDenied})
	env.Delete(ref)
	env.WaitNotReady(ref, "DeletionFailed", "ScheduleKeyDeletion", "Retain")
	env.Patch(ref, "spec: {deletionPolicy: Retain}")
	env.WaitGone(ref)
	if info := key.Info(); info.State != localkms.StateEnabled || len(info.Aliases) != 1 {
		t.Errorf("got %+v", info)
	}
}

func TestKMSKeyWhoseAliasCannotBeFreedSaysThatItsKeyIsScheduled(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	env.WaitReady(ref)
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "DeleteAlias", Body: env.Namespace}, Error: localkms.AccessDenied})
	env.Delete(ref)
	env.WaitNotReady(ref, "DeletionFailed", "kms:DeleteAlias", "Retain", "cancel-key-deletion")
	env.Patch(ref, "spec: {deletionPolicy: Retain}")
	env.WaitGone(ref)
}

func TestKMSKeyDeletionWaitsForAnIssuerWhoseAliasKMSHasNotResolved(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]localkms.Fault{"no answer yet": {Hang: true}, "an outage": {Error: localkms.Internal}} {
		t.Run(name, func(t *testing.T) {
			env := harness.Exclusive(t, harness.Options{NoController: true})
			key := env.GoIssuerKey("renamed")
			key.SetAlias("alias/current")
			issuer := env.Issuer("ca", "alias/current")
			env.Delete("kmskey/renamed")
			fault.Match.Operation = "GetPublicKey"
			trouble := env.KMS.Inject(fault)
			env.StartController(harness.ControllerOptions{Flags: harness.PatientController.Flags})
			if !fault.Hang {
				env.WaitNotReady(issuer.Ref(), "KMSUnavailable")
			}

			env.WaitForPass("kmskey/renamed", localkms.Match{Operation: "DescribeKey"})
			env.WaitNotReady("kmskey/renamed", "InUse", "waits to learn", env.Namespace+"/ca", "Retain")
			trouble.Remove()
			env.WaitNotReady("kmskey/renamed", "InUse", "is used by", env.Namespace+"/ca")
			env.ExpectKeyUntouched(key)
		})
	}
}

func TestKeyOfTwoInheritedKMSKeysGoesWithTheLast(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	key := env.GoIssuerKey("first")
	env.StoreGoIssuerKMSKey("second", "alias/first", key)
	env.StartController(harness.ControllerOptions{})

	env.DeleteAndWait("kmskey/first")
	env.WaitEvent("kmskey/first", "KeyRetained", "second")
	env.ExpectKeyUntouched(key)
	env.DeleteAndWait("kmskey/second")
	harness.ExpectKeyScheduled(t, key)
}
