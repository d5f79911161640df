package issuers

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestChildAppliedAgainInMidRotationCarriesOn(t *testing.T) {
	env := harness.Shared(t)
	root, rootKey := env.ReadyIssuer("root")
	child, key := env.ReadyIssuer("child", harness.ChildOf("root"), harness.WithConfigMap)
	nextKey := env.Key()
	env.StageRotation(root.Ref(), nextKey)
	env.WaitForBundle("roots", rootKey, nextKey)
	env.DeleteAndWait(child.Ref())
	again := env.WaitReady(env.Issuer("child", key.ARN, harness.ChildOf("root"), harness.WithConfigMap).Ref())
	harness.ExpectEqual(t, "the CA certificate", again.Str("status.certificate"), child.Str("status.certificate"))
	harness.Verify(t, env.Issue("leaf", "child", harness.CSR(t, "a.test")).Chain, env.WaitForBundle("roots", rootKey, nextKey))
}

func TestTenantWaitsForAClusterIssuerThatLookedWithNoCredentials(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	variables := env.UnderIRSA(localkms.Role{Identity: localkms.Identity{Name: "controller"}})
	refusal := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "AssumeRoleWithWebIdentity"}, Error: localkms.AccessDenied})
	env.StartController(harness.ControllerOptions{Env: variables})
	key := env.Key(localkms.KeyOptions{Alias: "alias/claimed"})
	env.WaitNotReady(env.Issuer("kmsclusterissuer/$NS", "alias/claimed").Ref(), "CredentialsUnavailable")
	// The claimant stays unanswered, as it does while it backs off.
	gate := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "GetPublicKey"}, Hang: true, Times: 1})
	refusal.Remove()
	harness.WaitForHits(t, gate, 1)
	env.WaitNotReady(env.Issuer("ca", key.ARN).Ref(), "AwaitingClaims")
	gate.Remove()
	env.WaitNotReady("kmsissuer/ca", "KeyNotAllowed")
}

func TestRootIsSignedOnceThoughAClaimComesMeanwhile(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	key, claimed := env.Key(), env.Key()
	signing := env.HoldSignatures(key)
	env.Issuer("ca", key.ARN)
	signing.WaitFor(1)
	lookup := env.Hold(localkms.Fault{Match: localkms.Match{Operation: "GetPublicKey", Key: claimed.ARN}})
	env.Issuer("kmsclusterissuer/$NS", claimed.ARN)
	lookup.WaitFor(1)
	signing.Release()
	env.WaitNotReady("kmsissuer/ca", "AwaitingClaims")
	lookup.Release()
	env.WaitReady("kmsissuer/ca")
	harness.ExpectEqual(t, "the count of signatures", env.Signatures(key), 1)
}

func TestIssuerDoesNotInheritFromItself(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	saving := harness.NewGate(t)
	proxy := env.StartProxy(func(call *http.Request) {
		if call.Method == http.MethodPost && strings.HasSuffix(call.URL.Path, "/configmaps") {
			saving.Pass()
		}
	})
	env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})
	issuer := env.Issuer("ca", env.Key().ARN).Ref()
	// An edit while the keyring is being saved keeps the first status from being written.
	saving.WaitFor(1)
	env.LookAtKMSNow(issuer)
	saving.Release()
	env.WaitEvent(issuer, "Issued")
	env.WaitEvent(issuer, "CAIssued")
	for _, event := range env.Events(issuer) {
		if event.Reason == "RootsInherited" {
			t.Errorf("a new issuer says: %s", event.Message)
		}
	}
}
