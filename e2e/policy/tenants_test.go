package policy

import (
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestKMSKeyServesOnlyItsAllowedNamespaces(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", "allowedNamespaces: [$NS]")
	key := env.KeyOfKMSKey(ref)
	env.WaitReady(env.Issuer("ca", key.ARN).Ref())
	stranger := env.NewNamespace()
	stranger.ExpectKeyRefusedByEveryName(key, "allowedNamespaces")

	env.Patch(ref, "spec: {allowedNamespaces: ["+stranger.Namespace+"]}")
	stranger.WaitIssued("leaf").Verify(t)
	env.WaitNotReady("kmsissuer/ca", "KeyNotAllowed")
	env.ExpectRequestWaits("late", "ca")

	env.Patch(ref, "spec: {allowedNamespaces: []}")
	stranger.WaitNotReady("kmsissuer/by-id", "KeyNotAllowed")
}

func TestClusterIssuersKeysAreClosedToTenants(t *testing.T) {
	env := harness.Shared(t)
	issuer, retired := env.ReadyIssuer("kmsclusterissuer/$NS")
	current, staged := env.Key(), env.Key()
	env.StageRotation(issuer.Ref(), current)
	env.SwitchNow(issuer.Ref())
	env.StageRotation(issuer.Ref(), staged)
	for _, key := range []*localkms.Key{retired, current, staged} {
		env.NewNamespace().ExpectKeyRefusedByEveryName(key, "KMSClusterIssuer")
	}

	// A KMSKey's list opens even such a key.
	current.SetAlias("alias/" + env.Namespace)
	env.ApplyKMSKey("$NS", "allowedNamespaces: [$NS]")
	env.WaitReady(env.Issuer("ca", current.ARN).Ref())
}

func TestTenantLosesAKeyThatAClusterIssuerTakes(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	owner := env.Issuer("kmsclusterissuer/$NS", key.ARN).Ref()
	env.WaitNotReady(issuer.Ref(), "KeyNotAllowed")
	env.ExpectRequestWaits("leaf", "ca")
	env.Delete(owner)
	env.WaitIssued("leaf").Verify(t)
}

func TestForbiddenKeyCannotBeReachedByRotation(t *testing.T) {
	env := harness.Shared(t)
	_, forbidden := env.ReadyIssuer("kmsclusterissuer/$NS")
	issuer, own := env.ReadyIssuer("ca", "rotation: {overlap: 0s}")
	signatures := env.Signatures(forbidden)
	env.Patch(issuer.Ref(), "spec: {keyId: "+forbidden.ARN+"}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "KMSClusterIssuer")
	env.ExpectSignerIs("leaf", "ca", own)
	env.ExpectNoMoreSignatures(forbidden, signatures)
}

func TestTenantWithItsOwnCredentialsIsJudgedByIAMAlone(t *testing.T) {
	env := harness.Shared(t)
	key := env.KeyOfKMSKey(env.ApplyKMSKey("$NS", "allowedNamespaces: []"))
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: env.Namespace, Keys: []string{key.ARN}}))
	env.Issuer("ca", key.ARN, harness.OwnAWSSecret)
	env.ExpectSignerIs("leaf", "ca", key)
	env.WaitNotReady(env.Issuer("other", env.Key().ARN, harness.OwnAWSSecret).Ref(), "KeyUnavailable", "AccessDenied")

	// The CA made with its own credentials does not carry over to the controller's.
	env.Issuer("ca", key.ARN)
	env.WaitNotReady("kmsissuer/ca", "KeyNotAllowed")
	env.ExpectRequestWaits("late", "ca")
}

func TestByDefaultOnlyGivenKeysSign(t *testing.T) {
	env := harness.SharedDefaults(t)
	env.NewNamespace().ExpectKeyRefusedByEveryName(env.Key(), "issuer-ambient-credentials")
	unlisted := env.KeyOfKMSKey(env.ApplyKMSKey("$NS-unlisted"))
	env.WaitNotReady(env.Issuer("unlisted", unlisted.ARN).Ref(), "KeyNotAllowed")

	env.WaitReady(env.Issuer("granted", env.KeyOfKMSKey(env.ApplyKMSKey("$NS", "allowedNamespaces: [$NS]")).ARN).Ref())
	env.ReadyIssuer("kmsclusterissuer/$NS")
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: "tenant"}))
	env.ReadyIssuer("own", harness.OwnAWSSecret)
}

func TestNoTenantSignsBeforeTheClaimsOnItsKeyAreKnown(t *testing.T) {
	t.Parallel()
	for name, claim := range map[string]func(*harness.Env){
		"cluster issuer": func(env *harness.Env) { env.Issuer("kmsclusterissuer/$NS", "alias/$NS") },
		"KMSKey":         func(env *harness.Env) { env.ApplyKMSKey("$NS", "allowedNamespaces: []") },
	} {
		t.Run(name, func(t *testing.T) {
			// As after a restore: nothing has a status, and KMS is slow to answer for the claimed key.
			env := harness.Exclusive(t, harness.Options{NoController: true})
			key := env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
			replica := env.Key(localkms.KeyOptions{Material: key.Signer()})
			env.Issuer("ca", replica.ARN)
			claim(env)
			hang := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: key.ARN}, Hang: true})
			env.StartController(harness.ControllerOptions{})

			env.WaitNotReady("kmsissuer/ca", "AwaitingClaims")
			env.ExpectRequestWaits("leaf", "ca")
			hang.Remove()
			env.WaitNotReady("kmsissuer/ca", "KeyNotAllowed")
			env.ExpectNoMoreSignatures(replica, 0)
		})
	}
}

// Timed, since a Ready tenant waits only so long for a claimant that KMS does not answer.
func TestClaimMadeWhileTheControllerWasDownStopsAReadyTenant(t *testing.T) {
	harness.Timed(t, harness.Options{Flags: []string{harness.WithoutLease}}, func(t harness.T, env *harness.Env) {
		issuer, replica := env.ReadyIssuer("ca")
		signatures := env.Signatures(replica)
		env.Controller.Stop()
		key := env.Key(localkms.KeyOptions{Material: replica.Signer()})
		env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "GetPublicKey", Key: key.ARN}, Latency: 2 * time.Second})
		env.Issuer("kmsclusterissuer/$NS", key.ARN)
		env.Request("leaf", "ca", harness.CSR(t, "a.test"))
		env.Controller.Start()
		env.WaitNotReady(issuer.Ref(), "KeyNotAllowed")
		env.ExpectNoMoreSignatures(replica, signatures)
	})
}
