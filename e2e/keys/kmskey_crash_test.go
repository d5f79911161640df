package keys

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// A kmsKeyStep is a part of a KMSKey's life during which something goes wrong.
type kmsKeyStep struct {
	calls []string // what it must include, lest the test pass by disturbing nothing
	// varies is an operation whose count differs from run to run, so only its first two calls are disturbed.
	varies string
	// prepare may be nil. finish waits for the step's end and checks the outcome.
	prepare, begin, finish func(env *harness.Env)
}

// disturbEveryCall watches an undisturbed step to learn its KMS calls. It then repeats the step with each
// call in turn hit by each mishap.
func disturbEveryCall(t *testing.T, step kmsKeyStep) {
	cluster := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-settle-time=1s"}})
	run := func(t *testing.T, fault *localkms.Fault, kills bool) (calls []localkms.Call) {
		env := cluster.For(t).NewNamespace()
		if step.prepare != nil {
			step.prepare(env)
		}
		env.KMS.ResetCalls()
		if fault == nil {
			step.begin(env)
		} else {
			mishap := env.KMS.Inject(*fault)
			defer mishap.Remove()
			step.begin(env)
			harness.WaitForHits(t, mishap, 1)
		}
		if kills {
			cluster.Controller.ExitCode(t)
			cluster.Controller.Crash()
		}
		step.finish(env)
		calls = env.KMS.Calls(localkms.Match{})
		if _, err := env.TryGet("kmskey/$NS"); err == nil {
			env.DeleteAndWait("kmskey/$NS")
		}
		for _, key := range env.KMS.Keys() {
			key.Destroy()
		}
		return calls
	}

	seen := map[string]int{}
	for _, call := range run(t, nil, false) {
		if call.Operation == step.varies && seen[call.Operation] == 2 {
			continue
		}
		for _, mishap := range []string{"killed before", "killed after", "reply lost"} {
			fault := localkms.Fault{Match: localkms.Match{Operation: call.Operation}, Skip: seen[call.Operation], Times: 1}
			process := cluster.Controller.Process
			kill := func(localkms.Call) { process.Kill() }
			switch mishap {
			case "killed before":
				fault.Before, fault.Hang = kill, true
			case "killed after":
				fault.After = kill
			default:
				fault.LoseReply = true
			}
			if !t.Run(fmt.Sprintf("%s %d %s", call.Operation, fault.Skip+1, mishap), func(t *testing.T) { run(t, &fault, !fault.LoseReply) }) {
				return
			}
		}
		seen[call.Operation]++
	}
	if slices.ContainsFunc(step.calls, func(operation string) bool { return seen[operation] == 0 }) {
		t.Errorf("the step made the calls %v, want all of %v", seen, step.calls)
	}
}

func expectOneOwnKey(env *harness.Env) {
	env.T.Helper()
	key := env.KeyOfKMSKey("kmskey/$NS")
	object := env.Get("kmskey/$NS")
	if env.ExpectKeysMade(1)[0] != key || env.KMS.Key("alias/"+env.Namespace) != key || object.Str("status.origin") != "Created" {
		env.T.Errorf("the key is %+v, and the object:\n%s", key.Info(), object)
	}
}

func TestKMSKeyCreationSurvivesAMishapAtEveryCall(t *testing.T) {
	disturbEveryCall(t, kmsKeyStep{
		calls:  []string{"DescribeKey", "CreateKey", "CreateAlias", "GetPublicKey"},
		begin:  func(env *harness.Env) { env.ApplyKMSKey("$NS") },
		finish: expectOneOwnKey,
	})
}

func TestKMSKeyRecoverySurvivesAMishapAtEveryCall(t *testing.T) {
	disturbEveryCall(t, kmsKeyStep{
		calls: []string{"ListKeys", "ListResourceTags"},
		prepare: func(env *harness.Env) {
			env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey", Body: env.Namespace}, LoseReply: true, Times: 1})
		},
		begin:  func(env *harness.Env) { env.ApplyKMSKey("$NS") },
		finish: expectOneOwnKey,
	})
}

func TestKMSKeyDeletionSurvivesAMishapAtEveryCall(t *testing.T) {
	disturbEveryCall(t, kmsKeyStep{
		calls:   []string{"ScheduleKeyDeletion", "DeleteAlias"},
		prepare: func(env *harness.Env) { env.WaitReady(env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)) },
		begin:   func(env *harness.Env) { env.Delete("kmskey/$NS") },
		finish: func(env *harness.Env) {
			env.WaitGone("kmskey/$NS")
			harness.ExpectKeyScheduled(env.T, env.ExpectKeysMade(1)[0])
		},
	})
}

func TestKMSKeyMakesOneKeyThoughKMSIsSlowToShowIt(t *testing.T) {
	t.Parallel()
	for _, operation := range []string{"CreateKey", "CreateAlias"} {
		for _, lost := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, reply lost %v", operation, lost), func(t *testing.T) {
				env := harness.Shared(t)
				delay := env.KMS.Inject(localkms.Fault{
					Match: localkms.Match{Operation: operation, Body: env.Namespace}, Times: 1, HideFor: 3 * time.Second, LoseReply: lost,
				})
				env.ApplyKMSKey("$NS")
				harness.WaitForHits(t, delay, 1)
				expectOneOwnKey(env)
			})
		}
	}
}

func TestKMSKeyFindsItsLostKeyAmongManyThatItMayNotRead(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	for range 1100 { // more than the largest page
		env.Key(localkms.KeyOptions{Spec: localkms.Symmetric})
	}
	for _, key := range env.KMS.Keys()[:10] {
		env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: key.ARN}, Error: localkms.AccessDenied})
	}
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: env.KMS.Keys()[20].ARN}, Error: localkms.Unavailable})
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey"}, LoseReply: true})
	env.ApplyKMSKey("$NS")
	expectOneOwnKey(env)
}

func TestKMSKeyThatMayNotSearchForItsLostKeySaysWhatToDo(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-settle-time=1s"}})
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ListKeys"}, Error: localkms.AccessDenied})
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey"}, LoseReply: true, Times: 1})
	ref := env.ApplyKMSKey("$NS")
	env.WaitNotReady(ref, "KeyUnavailable", "kms:ListKeys", "give it the alias")
	expectNoSecondKey(env)
	key := env.ExpectKeysMade(1)[0]
	key.SetAlias("alias/" + env.Namespace)
	if env.KeyOfKMSKey(ref) != key {
		t.Errorf("the advice did not work:\n%s", env.Get(ref))
	}
}

func TestKMSKeyThatMayNotReadItsLostKeysTagsMakesNoSecond(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-settle-time=1s"}})
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ListResourceTags"}, Error: localkms.AccessDenied})
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey"}, LoseReply: true, Times: 1})
	env.WaitNotReady(env.ApplyKMSKey("$NS"), "KeyUnavailable", "kms:ListResourceTags")
	expectNoSecondKey(env)
	denial.Remove()
	expectOneOwnKey(env)
}

func TestKMSKeyDeletedMidCreationLeaksNoKey(t *testing.T) {
	env := harness.Shared(t)
	lost := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey", Body: env.Namespace}, HideFor: 5 * time.Second, LoseReply: true})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	harness.WaitForHits(t, lost, 1)
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, env.ExpectKeysMade(1)[0])
}

func TestKMSKeyDeletedBeforeKMSShowsItsKeyLeaksNoKey(t *testing.T) {
	env := harness.Shared(t)
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey", Body: env.Namespace}, HideFor: 5 * time.Second})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey)
	env.WaitFor(ref, "to record its key", func(object harness.Object) error {
		if object.Str("status.keyId") == "" {
			return errors.New("it has none")
		}
		return nil
	})
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, env.ExpectKeysMade(1)[0])
}
