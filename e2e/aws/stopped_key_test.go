package aws

import (
	"fmt"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestKeyDisabledInTheOverlapIsNotSwitchedTo(t *testing.T) {
	t.Parallel()
	// AWS's guides disagree on whether GetPublicKey answers for a disabled key.
	for _, isHidden := range []bool{false, true} {
		t.Run(fmt.Sprint("hidden=", isHidden), func(t *testing.T) {
			env := harness.Shared(t)
			issuer, oldKey := env.ReadyIssuer("ca")
			newKey := env.Key()
			env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: newKey.ARN}, HideDisabledKeys: isHidden})
			env.StageRotation(issuer.Ref(), newKey)

			// The switch comes by itself, long before the next routine check of the key,
			// and late enough for the key to be disabled first, even after a stall.
			switchAt := time.Now().Add(30 * time.Second).UTC().Format(time.RFC3339)
			env.Patch(issuer.Ref(), "spec: {rotation: {signAfter: '"+switchAt+"'}}")
			env.WaitCondition(issuer.Ref(), "Ready", "True", "Rotating", switchAt)
			newKey.Disable()

			env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", localkms.Disabled)
			env.ExpectSignerIs("during", "ca", oldKey)
			newKey.Enable()
			env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
			env.ExpectSignerIs("after", "ca", newKey)
		})
	}
}

func TestIdleIssuerNoticesThatItsKeyCannotSign(t *testing.T) {
	env := harness.SharedDefaults(t)
	issuer, key := env.ReadyIssuer("kmsclusterissuer/$NS")

	key.Disable()
	env.LookAtKMSNow(issuer.Ref())
	env.WaitNotReady(issuer.Ref(), "KeyUnavailable", localkms.Disabled)
	key.Enable()
	env.WaitReady(issuer.Ref())

	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.AccessDenied})
	env.LookAtKMSNow(issuer.Ref())
	env.WaitCondition(issuer.Ref(), "Ready", "True", "SigningRefused", "kms:Sign")
	denial.Remove()
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
	harness.ExpectEqual(t, "the signatures", env.Signatures(key), 1)
}

func TestOutageDoesNotRestartAStoppedCAThatIsNamedByAlias(t *testing.T) {
	env := harness.Shared(t)
	key := env.ReplicatedKey("alias/$NS")
	ref := env.WaitReady(env.Issuer("ca", "alias/$NS", harness.FailingOver).Ref()).Ref()
	key.Disable()
	env.Request("stopped", "ca", harness.CSR(t, "a.test"))
	env.WaitNotReady(ref, "KeyUnavailable", localkms.Disabled)

	outage := env.LoseRegion(key, harness.OwnRegion)
	env.WaitForPass(ref, localkms.Match{Operation: "GetPublicKey", Key: key.ID, Region: harness.SecondRegion})
	env.Barrier()

	env.WaitNotReady(ref, "KeyUnavailable", localkms.Disabled)
	harness.ExpectEqual(t, "the replica's signatures", env.SignaturesIn(key, harness.SecondRegion), 0)
	outage.Remove()
	key.Enable()
	env.WaitIssued("stopped")
}

func TestFailoverPassesOverAReplicaThatAnotherAccountLacks(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key(localkms.KeyOptions{Account: "444455556666", ReplicaRegions: []string{harness.ThirdRegion}})
	key.ShareWith(localkms.DefaultAccount)
	key.In(harness.ThirdRegion).ShareWith(localkms.DefaultAccount)
	ref := env.Issuer("ca", key.ARN, harness.FailingOver).Ref()
	env.WaitCondition(ref, "Ready", "True", "Issued", harness.SecondRegion, "is missing or may not be read")

	// As status 408 must, though it has a code.
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: key.ID, Region: harness.OwnRegion}, Error: localkms.RequestTimeout})

	env.ExpectSignedIn("leaf", key, harness.ThirdRegion)
}
