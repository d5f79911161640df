package keys

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func kmsKeyTags(count int) string {
	var tags []string
	for i := range count {
		tags = append(tags, fmt.Sprintf("tag%d: value", i))
	}
	return "tags: {" + strings.Join(tags, ", ") + "}"
}

func TestKMSKeyMistakesAreRefusedAtAdmission(t *testing.T) {
	env := harness.Shared(t)
	long := func(length int) string { return strings.Repeat("x", length) }
	admit := func(spec string) error { return env.DryRun(env.Manifest("kmskey/$NS", "aliasName: alias/$NS", spec)) }

	for spec, message := range map[string][]string{
		"deletionPendingWindowInDays: 0":           {"deletionPendingWindowInDays", "7", "30"},
		"deletionPendingWindowInDays: 1":           {"deletionPendingWindowInDays", "7", "30"},
		"deletionPendingWindowInDays: 6":           {"deletionPendingWindowInDays", "7", "30"},
		"deletionPendingWindowInDays: 31":          {"deletionPendingWindowInDays", "7", "30"},
		"deletionPendingWindowInDays: -7":          {"deletionPendingWindowInDays", "7", "30"},
		"deletionPolicy: Destroy":                  {"deletionPolicy", "Retain"},
		"aliasName: null":                          {"aliasName"},
		"aliasName: ca":                            {"aliasName", "alias/"},
		"aliasName: alias/":                        {"aliasName"},
		"aliasName: alias/ca.example":              {"aliasName"},
		"aliasName: alias/aws/ca":                  {"aliasName", "alias/aws/"},
		"aliasName: alias/" + long(251):            {"aliasName", "256"},
		"customerMasterKeySpec: RSA_1024":          {"customerMasterKeySpec", "RSA_2048"},
		"customerMasterKeySpec: SYMMETRIC_DEFAULT": {"customerMasterKeySpec", "RSA_2048"},
		"description: " + long(8193):               {"description", "8192"},
		"policy: " + long(32769):                   {"policy", "32768"},
		kmsKeyTags(51):                             {"tags", "50"},
		"tags: {" + long(129) + ": a}":             {"tags", "128"},
		"tags: {a: " + long(257) + "}":             {"tags", "256"},
		`tags: {"": a}`:                            {"tags"},
		`tags: {"aws:team": a}`:                    {"tags", "aws:"},
	} {
		if err := admit(spec); err == nil {
			t.Errorf("%.60s was admitted", spec)
		} else {
			harness.ExpectContains(t, err.Error(), message...)
		}
	}

	accepted := []string{
		"deletionPendingWindowInDays: 7", "deletionPendingWindowInDays: 30", "aliasName: alias/" + long(250), "aliasName: alias/awsome/A_b-1",
		"description: " + long(8192), kmsKeyTags(50), "tags: {" + long(128) + ": " + long(256) + `, empty: ""}`,
	}
	for _, spec := range localkms.SigningSpecs {
		accepted = append(accepted, "customerMasterKeySpec: "+spec)
	}
	for _, spec := range accepted {
		if err := admit(spec); err != nil {
			t.Errorf("%.60s: %v", spec, err)
		}
	}
}

func TestKMSKeySpecAndRegionCannotChange(t *testing.T) {
	env := harness.Shared(t)
	stated := env.ApplyKMSKey("$NS-stated", "region: eu-west-1")
	defaulted := env.ApplyKMSKey("$NS-defaulted", "customerMasterKeySpec: null")
	for _, row := range []struct{ ref, field, value string }{
		{stated, "customerMasterKeySpec", "ECC_NIST_P384"},
		{stated, "customerMasterKeySpec", "null"},
		{stated, "region", "us-east-1"},
		{stated, "region", "null"},
		{defaulted, "customerMasterKeySpec", "ECC_NIST_P256"},
		{defaulted, "region", "us-east-1"},
	} {
		_, err := env.TryPatch(row.ref, fmt.Sprintf("spec: {%s: %s}", row.field, row.value))
		if err == nil || !strings.Contains(err.Error(), row.field) {
			t.Errorf("%v: got %v", row, err)
		}
	}
	// Spelling out the default changes nothing.
	env.Patch(defaulted, "spec: {customerMasterKeySpec: RSA_2048}")
	if spec := env.KeyOfKMSKey(defaulted).Info().Spec; spec != localkms.RSA2048 {
		t.Errorf("the default key spec is %s", spec)
	}
}

// withoutKMSKeyRules runs store while the CRD checks nothing, as it did under the Go issuer.
func withoutKMSKeyRules(env *harness.Env, store func()) {
	const crd = "customresourcedefinition/kmskeys." + harness.Group
	strict, err := json.Marshal(env.Get(crd).Field("spec.versions"))
	harness.Must(env.T, err)
	probe := env.Manifest("kmskey/probe", "{aliasName: alias/probe, deletionPendingWindowInDays: 1}")

	defer func() {
		env.Patch(crd, "spec: {versions: "+string(strict)+"}")
		harness.Eventually(env.T, "the rules to be back", func() error {
			if env.DryRun(probe) == nil {
				return errors.New("a bad window is admitted")
			}
			return nil
		})
	}()
	env.Patch(crd, `spec: {versions: [{name: v1alpha1, served: true, storage: true, subresources: {status: {}},
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`)
	harness.Eventually(env.T, "the rules to be gone", func() error { return env.DryRun(probe) })
	store()
}

func TestKMSKeysStoredBeforeTheRulesStillReconcileAndDelete(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	windows := []struct {
		stored, used int
		warned       bool
	}{{0, 30, false}, {1, 7, true}, {6, 7, true}, {31, 30, true}, {365, 30, true}}
	hopeless := map[string]string{"aliasName": "aliasName: no-prefix", "customerMasterKeySpec": "customerMasterKeySpec: RSA_204"}
	refs := map[any]string{}
	withoutKMSKeyRules(env, func() {
		for _, row := range windows {
			refs[row] = env.ApplyKMSKey(fmt.Sprint("$NS-", row.stored), harness.DeleteWithKMSKey, fmt.Sprint("deletionPendingWindowInDays: ", row.stored))
		}
		for field, spec := range hopeless {
			refs[field] = env.ApplyKMSKey("$NS-"+strings.ToLower(field), harness.DeleteWithKMSKey, spec)
			env.Patch(refs[field], "metadata: {finalizers: [kms-issuer.finalizers.cert-manager.skyscanner.net]}")
		}
	})
	env.StartController(harness.ControllerOptions{})

	for _, row := range windows {
		key := env.KeyOfKMSKey(refs[row])
		env.DeleteAndWait(refs[row])
		if info := key.Info(); info.State != localkms.StatePendingDeletion || info.PendingWindowInDays != row.used {
			t.Errorf("%+v: the key is %s for %d days", row, info.State, info.PendingWindowInDays)
		}
		if row.warned {
			if event := env.WaitEvent(refs[row], "WindowAdjusted", fmt.Sprint(row.stored), fmt.Sprint(row.used)); event.Type != "Warning" {
				t.Errorf("%+v: the Event is %s", row, event.Type)
			}
		}
	}
	for field := range hopeless {
		env.WaitNotReady(refs[field], "InvalidSpec", field)
		env.DeleteAndWait(refs[field])
	}
	if keys := len(env.KMS.Keys()); keys != len(windows) {
		t.Errorf("%d keys were made, want %d", keys, len(windows))
	}
}
