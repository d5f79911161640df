package keys

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestKMSKeyCostsFourWritesAndThenNoAPICall(t *testing.T) {
	const keys = 20
	env := harness.Exclusive(t, harness.Options{})
	env.Barrier() // after the lists at start-up
	recorded := env.RecordAPICalls()
	calls := func() []harness.APICall {
		return slices.DeleteFunc(recorded(), func(call harness.APICall) bool {
			return call.Routine() || !strings.HasPrefix(call.Resource, "kmskeys")
		})
	}
	var refs []string
	for i := range keys {
		refs = append(refs, env.ApplyKMSKey(fmt.Sprint("$NS-", i), onlyOwnNamespace))
	}
	for _, ref := range refs {
		env.WaitReady(ref)
	}
	env.WaitForPass(refs[0], localkms.Match{Operation: "DescribeKey", Key: env.KeyOfKMSKey(refs[0]).ARN})

	// The finalizer, the attempt, the key and Ready.
	harness.WaitForCount(t, "API calls", 4*keys, func() int { return len(calls()) })
	if made := calls(); len(made) != 4*keys || slices.ContainsFunc(made, func(call harness.APICall) bool { return !call.Writes() }) {
		t.Errorf("%d KMSKeys cost %d calls: %v", keys, len(made), made)
	}
}

func TestKMSKeysThatRaceForOneAliasMakeOneKey(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	var refs []string
	for i := range 10 {
		refs = append(refs, env.ApplyKMSKey(fmt.Sprint("$NS-", i), "aliasName: alias/$NS"))
	}
	env.StartController(harness.ControllerOptions{})
	harness.Eventually(t, "one KMSKey to have the alias and the rest to say so", func() error {
		reasons := map[string]int{}
		for _, ref := range refs {
			reasons[env.Get(ref).Condition("Ready").Reason]++
		}
		if reasons["Issued"] != 1 || reasons["AliasInUse"] != len(refs)-1 {
			return fmt.Errorf("they have %v", reasons)
		}
		return nil
	})
	env.ExpectKeysMade(1)
}
