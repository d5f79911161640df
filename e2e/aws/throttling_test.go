package aws

import (
	"fmt"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestCRLsAndCAsGoBeforeABacklogWhileKMSThrottles(t *testing.T) {
	harness.Timed(t, harness.Options{Defaults: true}, func(t harness.T, env *harness.Env) {
		_, key := env.ReadyIssuer("ca", "crl: {}")
		var leaves []harness.Issued
		for i := range 3 {
			leaves = append(leaves, env.Issue(fmt.Sprint("leaf", i), "ca", harness.CSR(t, "a.test")))
		}
		quota := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign"}, Quota: 1})
		csr := harness.CSR(t, "a.test")
		for i := range 150 {
			env.Request(fmt.Sprint("backlog", i), "ca", csr)
		}
		harness.WaitForHits(t, quota, 100)

		// The quota gives one signature a second, so these are counted in seconds of KMS's time.
		expectAhead := func(what string, do func()) {
			before := env.SignaturesIn(key, harness.OwnRegion)
			do()
			if passed := env.SignaturesIn(key, harness.OwnRegion) - before; passed > 8 {
				t.Errorf("%d signatures went before %s", passed, what)
			}
		}
		for _, issued := range leaves {
			expectAhead("a CRL", func() { env.Revoke("ca", issued.Leaf) })
		}
		expectAhead("a root", func() { env.ReadyIssuer("kmsclusterissuer/root") })
	})
}
