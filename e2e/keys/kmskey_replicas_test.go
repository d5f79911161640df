package keys

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	eastRegion, southRegion = "us-east-1", "ap-south-1"
	replicaInEast           = "replicaRegions: [" + eastRegion + "]"
	replicasInBoth          = "replicaRegions: [" + eastRegion + ", " + southRegion + "]"
)

// keyWithReplicas waits until a KMSKey has nothing left to do in any region, and finds its key.
func keyWithReplicas(env *harness.Env, ref string) *localkms.Key {
	env.T.Helper()
	env.WaitCondition(ref, "Ready", "True", "Issued")
	return env.KeyOfKMSKey(ref)
}

// waitForReplica waits until status.replicas has these values for a region.
func waitForReplica(env *harness.Env, ref, region string, want map[string]any) {
	env.T.Helper()
	env.WaitFor(ref, fmt.Sprint("to report ", want, " for ", region), func(object harness.Object) error {
		replicas, _ := object.Field("status.replicas").([]any)
		for _, entry := range replicas {
			replica := entry.(map[string]any)
			maps.DeleteFunc(replica, func(field string, _ any) bool { return field != "region" && want[field] == nil })
			if replica["region"] == region {
				if delete(replica, "region"); maps.Equal(replica, want) {
					return nil
				}
				return fmt.Errorf("it has %v", replica)
			}
		}
		return errors.New("it has no such replica")
	})
}

func expectReplicaLikeItsKey(t harness.T, key *localkms.Key, region string) {
	t.Helper()
	if key.In(region) == nil {
		t.Fatalf("there is no replica in %s", region)
	}
	want, got := key.Info(), key.In(region).Info()
	if got.State != localkms.StateEnabled || got.Description != want.Description || !sameJSON(t, got.Policy, want.Policy) ||
		!maps.Equal(got.Tags, want.Tags) || !slices.Equal(got.Aliases, want.Aliases) {
		t.Errorf("the replica in %s is %+v, and its key %+v", region, got, want)
	}
}

// KMS reformats a policy.
func sameJSON(t harness.T, a, b string) bool {
	var parsedA, parsedB any
	harness.Must(t, errors.Join(json.Unmarshal([]byte(a), &parsedA), json.Unmarshal([]byte(b), &parsedB)))
	return reflect.DeepEqual(parsedA, parsedB)
}

func expectKeyAndReplicasScheduled(t harness.T, key *localkms.Key, regions ...string) {
	t.Helper()
	for _, region := range regions {
		harness.ExpectKeyScheduled(t, key.In(region))
	}
	if info := key.Info(); info.State != localkms.StatePendingReplicaDeletion || len(info.Aliases) != 0 {
		t.Errorf("want a key that waits for its replicas' deletion and has no alias, got %+v", info)
	}
}

func TestKMSKeyKeepsItsReplicasLikeItsKey(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", replicasInBoth, "tags: {kept: a, dropped: a}", harness.KeyPolicyWithSid("First"), harness.DeleteWithKMSKey)
	key := env.KeyOfKMSKey(ref)
	for _, region := range []string{eastRegion, southRegion} {
		expectReplicaLikeItsKey(t, key, region)
		waitForReplica(env, ref, region, map[string]any{"ready": true, "origin": "Created", "keyArn": key.In(region).ARN})
		env.WaitEvent(ref, "ReplicaCreated", key.In(region).ARN)
	}
	env.WaitReady(env.Issuer("ca", "alias/$NS", "region: "+eastRegion).Ref())
	env.ExpectSignerIs("leaf", "ca", key)

	env.Patch(ref, "spec: {aliasName: alias/$NS-new, description: $NS edited, tags: {dropped: null, added: b}, "+harness.KeyPolicyWithSid("Second")+"}")
	if info := keyWithReplicas(env, ref).Info(); !strings.Contains(info.Policy, "Second") || info.Tags["added"] != "b" || len(info.Aliases) != 2 {
		t.Errorf("the edit did not reach the key: %+v", info)
	}
	expectReplicaLikeItsKey(t, key, eastRegion)
	expectReplicaLikeItsKey(t, key, southRegion)

	env.Patch(ref, "spec: {description: $NS again, "+replicaInEast+"}")
	waitForReplica(env, ref, southRegion, map[string]any{"reason": "NotListed"})
	keyWithReplicas(env, ref)
	if info := key.In(southRegion).Info(); info.State != localkms.StateEnabled || len(info.Aliases) != 2 || !strings.HasSuffix(info.Description, "edited") {
		t.Errorf("the replica that was taken off the list was to stay as it is: %+v", info)
	}

	env.Delete(ref)
	env.WaitNotReady(ref, "InUse", env.Namespace+"/ca")
	harness.ExpectEqual(t, "the calls to schedule a deletion", env.KMS.Count(localkms.Match{Operation: "ScheduleKeyDeletion", Key: key.ID}), 0)
	env.Delete("kmsissuer/ca")
	env.WaitGone(ref)
	expectKeyAndReplicasScheduled(t, key, eastRegion, southRegion)
	calls := env.KMS.Calls(localkms.Match{Operation: "ScheduleKeyDeletion", Key: key.ID})
	harness.ExpectEqual(t, "the last key to be scheduled", calls[len(calls)-1].KeyARN, key.ARN)
}

func TestKMSKeyAdoptsReplicasAndDeletesOnlyThoseThatItMade(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key(localkms.KeyOptions{Alias: "alias/$NS", ReplicaRegions: []string{eastRegion}})
	// Its own region too, as in a manifest that serves a cluster in each.
	ref := env.ApplyKMSKey("$NS", fmt.Sprintf("replicaRegions: [%s, %s, %s]", localkms.DefaultRegion, eastRegion, southRegion), harness.DeleteWithKMSKey)
	keyWithReplicas(env, ref)
	waitForReplica(env, ref, eastRegion, map[string]any{"ready": true, "origin": "Adopted"})
	waitForReplica(env, ref, southRegion, map[string]any{"ready": true, "origin": "Created"})

	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, key.In(southRegion))
	env.ExpectKeyUntouched(key.In(eastRegion))
	harness.ExpectEqual(t, "the adopted key's state", key.Info().State, localkms.StateEnabled)
	env.WaitEvent(ref, "KeyRetained", key.In(eastRegion).ARN)
}

func TestReplicaGetsItsKeysPolicyWhenTheSpecHasNone(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", replicaInEast, harness.KeyPolicyWithSid("Narrow"), kmsKeyTags(50))
	key := keyWithReplicas(env, ref)
	env.Patch(ref, "spec: {policy: null, "+replicasInBoth+"}")
	keyWithReplicas(env, ref)
	harness.ExpectContains(t, key.In(southRegion).Info().Policy, "Narrow")
	expectReplicaLikeItsKey(t, key, southRegion)
}

func TestSingleRegionKMSKeySaysThatOnlyARotationGetsReplicas(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	ref := env.ApplyKMSKey("$NS")
	key := env.KeyOfKMSKey(ref)
	env.Patch(ref, "spec: {"+replicaInEast+"}")
	env.WaitCondition(ref, "Ready", "True", "NotMultiRegion", key.ARN, "rotation")
	env.ExpectKeysMade(1)
	env.ExpectCheckFails(nil, "KMSKey "+env.Namespace, "rotation")
}

func TestKMSKeyReportsEachReplicasTrouble(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ReplicateKey"}, Error: localkms.AccessDenied})
	other := env.Key(localkms.KeyOptions{Alias: "alias/$NS", Region: southRegion})
	ref := env.ApplyKMSKey("$NS", replicasInBoth)
	env.WaitCondition(ref, "Ready", "True", "ReplicaNotReady", eastRegion, southRegion, "kms:ReplicateKey")
	waitForReplica(env, ref, southRegion, map[string]any{"ready": false, "reason": "AliasConflict"})
	env.ExpectCheckFails(nil, "replica in "+eastRegion, "kms:ReplicateKey", "replica in "+southRegion, other.ARN)
	env.ExpectKeyUntouched(other)

	denial.Remove()
	other.RemoveAlias("alias/" + env.Namespace)
	env.LookAtKMSNow(ref)
	key := keyWithReplicas(env, ref)
	key.In(southRegion).Destroy()
	key.In(eastRegion).Disable()
	env.LookAtKMSNow(ref)
	waitForReplica(env, ref, eastRegion, map[string]any{"ready": false, "reason": "KeyDisabled"})
	waitForReplica(env, ref, southRegion, map[string]any{"ready": true})
	expectReplicaLikeItsKey(t, key, southRegion)
}

func TestSilentRegionHoldsUpNoOtherOfAKMSKey(t *testing.T) {
	t.Parallel()
	for _, lost := range []string{localkms.DefaultRegion, eastRegion} {
		t.Run(lost, func(t *testing.T) {
			// No call times out, so whatever happens below has not waited for the silent region.
			env := harness.Exclusive(t, harness.PatientController)
			ref := env.ApplyKMSKey("$NS", replicasInBoth, "allowedNamespaces: []")
			key := keyWithReplicas(env, ref)
			silence := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Region: lost}, Hang: true})
			for _, description := range []string{"first", "second"} {
				env.Patch(ref, "spec: {description: "+description+"}")
				harness.Eventually(t, "the edit to reach the other regions", func() error {
					for _, region := range []string{localkms.DefaultRegion, eastRegion, southRegion} {
						if got := key.In(region).Info().Description; (got == description) == (region == lost) {
							return fmt.Errorf("%s has %q", region, got)
						}
					}
					return nil
				})
			}
			silence.Remove()
			keyWithReplicas(env, ref)
			expectReplicaLikeItsKey(t, key, eastRegion)
		})
	}
}

func TestKMSKeyDeletionKeepsItsKeyUntilALostRegionIsBack(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", replicasInBoth, harness.DeleteWithKMSKey)
	key := keyWithReplicas(env, ref)
	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Region: eastRegion, Key: key.ID}, Error: localkms.Internal})
	env.Delete(ref)
	env.WaitNotReady(ref, "DeletionFailed", eastRegion, "Retain")
	harness.Eventually(t, "the other replica to be scheduled and to lose its alias", func() error {
		if info := key.In(southRegion).Info(); info.State != localkms.StatePendingDeletion || len(info.Aliases) > 0 {
			return fmt.Errorf("it is %s, with %v", info.State, info.Aliases)
		}
		return nil
	})
	harness.ExpectEqual(t, "the key's state", key.Info().State, localkms.StateEnabled)
	outage.Remove()
	env.WaitGone(ref)
	expectKeyAndReplicasScheduled(t, key, eastRegion)
}

func TestKMSKeyKnowsItsReplicaThoughTheTagsShowLate(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ReplicateKey"}, Times: 1, LoseReply: true})
	late := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ListResourceTags"}, Times: 2, HideTags: true})
	ref := env.ApplyKMSKey("$NS", replicaInEast)
	waitForReplica(env, ref, eastRegion, map[string]any{"ready": true, "origin": "Created"})
	harness.ExpectEqual(t, "the replies with no tags", late.Hits(), 2)
}

func TestKMSKeyDeletedMidReplicationLeaksNoReplica(t *testing.T) {
	env := harness.Shared(t)
	lost := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ReplicateKey", Body: env.Namespace}, Times: 1, HideFor: 3 * time.Second, LoseReply: true})
	ref := env.ApplyKMSKey("$NS", replicaInEast, harness.DeleteWithKMSKey)
	harness.WaitForHits(t, lost, 1)
	key := env.KMS.Key("alias/" + env.Namespace)
	env.DeleteAndWait(ref)
	expectKeyAndReplicasScheduled(t, key, eastRegion)
}

func TestKMSKeyReplicationSurvivesAMishapAtEveryCall(t *testing.T) {
	var key *localkms.Key
	disturbEveryCall(t, kmsKeyStep{
		calls: []string{"GetKeyPolicy", "ReplicateKey", "CreateAlias"},
		prepare: func(env *harness.Env) {
			ref := env.ApplyKMSKey("$NS", "replicaRegions: ["+localkms.DefaultRegion+"]", harness.KeyPolicyWithSid("Narrow"))
			key = env.KeyOfKMSKey(ref)
		},
		begin: func(env *harness.Env) { env.Patch("kmskey/$NS", "spec: {policy: null, "+replicaInEast+"}") },
		finish: func(env *harness.Env) {
			keyWithReplicas(env, "kmskey/$NS")
			env.ExpectKeysMade(2)
			expectReplicaLikeItsKey(env.T, key, eastRegion)
			waitForReplica(env, "kmskey/$NS", eastRegion, map[string]any{"origin": "Created"})
		},
		// It looks again until KMS has enabled the replica.
		varies: "DescribeKey",
	})
}

func TestKMSKeyReplicaDeletionSurvivesAMishapAtEveryCall(t *testing.T) {
	var key *localkms.Key
	disturbEveryCall(t, kmsKeyStep{
		calls: []string{"ScheduleKeyDeletion", "DeleteAlias"},
		prepare: func(env *harness.Env) {
			key = keyWithReplicas(env, env.ApplyKMSKey("$NS", replicaInEast, harness.DeleteWithKMSKey))
		},
		begin: func(env *harness.Env) { env.Delete("kmskey/$NS") },
		finish: func(env *harness.Env) {
			env.WaitGone("kmskey/$NS")
			expectKeyAndReplicasScheduled(env.T, key, eastRegion)
		},
	})
}

func TestReplicaRegionsMistakesAreRefusedAtAdmission(t *testing.T) {
	env := harness.Shared(t)
	for spec, message := range map[string]string{
		"replicaRegions: [US-East-1]":                      "such as eu-west-1",
		`replicaRegions: [""]`:                             "replicaRegions",
		"replicaRegions: [us-east-1, us-east-1]":           "duplicate",
		"{region: us-east-1, replicaRegions: [us-east-1]}": "own region",
	} {
		if err := env.DryRun(env.Manifest("kmskey/$NS", "aliasName: alias/$NS", spec)); err == nil {
			t.Errorf("%s was admitted", spec)
		} else {
			harness.ExpectContains(t, err.Error(), message)
		}
	}
}
