package keys

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	onlyOwnNamespace = "allowedNamespaces: [$NS]"
	// The default is RSA_2048, and the keys of these tests are P-256.
	noKeySpec = "customerMasterKeySpec: null"
)

func TestKMSKeysListClosesTheAliasedKeyWhateverElseIsWrong(t *testing.T) {
	t.Parallel()
	// Each row applies a KMSKey for the alias of key, and waits until it says what is wrong.
	for name, row := range map[string]func(env *harness.Env, key *localkms.Key){
		"no key spec": func(env *harness.Env, _ *localkms.Key) {
			env.WaitNotReady(env.ApplyKMSKey("$NS", onlyOwnNamespace, noKeySpec), "KeyMismatch")
		},
		"bad policy": func(env *harness.Env, _ *localkms.Key) {
			env.WaitNotReady(env.ApplyKMSKey("$NS", onlyOwnNamespace, "policy: '{'"), "InvalidSpec")
		},
		"alias in use": func(env *harness.Env, _ *localkms.Key) {
			env.WaitReady(env.ApplyKMSKey("$NS-first", "aliasName: alias/$NS"))
			env.WaitNotReady(env.ApplyKMSKey("$NS", onlyOwnNamespace), "AliasInUse")
		},
		"DescribeKey denied": func(env *harness.Env, key *localkms.Key) {
			env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "DescribeKey", Key: key.ARN}, Error: localkms.AccessDenied})
			env.WaitNotReady(env.ApplyKMSKey("$NS", onlyOwnNamespace, "replicaRegions: [eu-central-1]"), "KeyUnavailable", "kms:DescribeKey")
		},
		"role cannot be assumed": func(env *harness.Env, _ *localkms.Key) {
			env.WaitNotReady(env.ApplyKMSKey("$NS", onlyOwnNamespace, "roleArn: arn:aws:iam::111122223333:role/missing"), "CredentialsUnavailable")
		},
		"an outage later": func(env *harness.Env, key *localkms.Key) {
			ref := env.ApplyKMSKey("$NS", onlyOwnNamespace, noKeySpec)
			env.WaitNotReady(ref, "KeyMismatch")
			env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "DescribeKey", Key: key.ARN}, Error: localkms.Internal})
			env.LookAtKMSNow(ref)
			env.WaitNotReady(ref, "KMSUnavailable")
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := harness.Shared(t)
			key := env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
			row(env, key)
			expectAliasTarget(env, key)
			env.NewNamespace().ExpectKeyRefusedByEveryName(key, "allowedNamespaces")
		})
	}
}

func expectAliasTarget(env *harness.Env, key *localkms.Key) {
	env.T.Helper()
	object := env.Get("kmskey/$NS")
	harness.ExpectEqual(env.T, "aliasTarget.keyId", object.Str("status.aliasTarget.keyId"), key.ID)
	harness.ExpectEqual(env.T, "aliasTarget.publicKeySHA256", object.Str("status.aliasTarget.publicKeySHA256"), key.PublicKeySHA256())
}

func TestBrokenKMSKeyStopsATenantThatWasSigning(t *testing.T) {
	env := harness.Shared(t)
	key, stranger := env.Key(localkms.KeyOptions{Alias: "alias/$NS"}), env.NewNamespace()
	stranger.WaitReady(stranger.Issuer("ca", key.ARN).Ref())
	ref := env.ApplyKMSKey("$NS", onlyOwnNamespace, noKeySpec)
	stranger.WaitNotReady("kmsissuer/ca", "KeyNotAllowed", "allowedNamespaces")
	stranger.ExpectRequestWaits("leaf", "ca")

	env.DeleteAndWait(ref)
	stranger.WaitIssued("leaf").Verify(t)
}

func TestKMSKeyWhoseAliasWasMovedClaimsBothKeysEvenWhileItIsDeleted(t *testing.T) {
	env := harness.Shared(t)
	ref := env.ApplyKMSKey("$NS", onlyOwnNamespace)
	recorded := env.KeyOfKMSKey(ref)
	env.WaitReady(env.Issuer("ca", recorded.ARN).Ref())
	moved, movedAgain := env.Key(), env.Key()
	moved.SetAlias("alias/" + env.Namespace)
	env.LookAtKMSNow(ref)
	env.WaitNotReady(ref, "AliasConflict")
	env.NewNamespace().ExpectKeyRefusedByEveryName(moved, "allowedNamespaces")

	movedAgain.SetAlias("alias/" + env.Namespace)
	env.Delete(ref)
	env.WaitNotReady(ref, "InUse")
	expectAliasTarget(env, movedAgain)
	for _, key := range []*localkms.Key{recorded, movedAgain} {
		env.NewNamespace().ExpectKeyRefusedByEveryName(key, "allowedNamespaces")
	}
}

func TestKMSKeysListClosesADisabledKeyBeforeItIsEnabled(t *testing.T) {
	env := harness.Shared(t)
	key := env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
	key.Disable()
	ref := env.ApplyKMSKey("$NS", onlyOwnNamespace, noKeySpec)
	env.WaitNotReady(ref, "KeyMismatch")
	// So that the KMSKey learns nothing more.
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "DescribeKey", Key: key.ARN}, Error: localkms.Internal})
	key.Enable()
	stranger := env.NewNamespace()
	stranger.WaitNotReady(stranger.Issuer("ca", key.ARN).Ref(), "KeyNotAllowed", "allowedNamespaces")
}

func TestKMSKeysListClosesItsKeyUnderACRDThatPrunesTheClaim(t *testing.T) {
	t.Parallel()
	for reason, fields := range map[string][]string{"KeyMismatch": {"aliasTarget"}, "OutdatedCRDs": {"aliasTarget", "publicKeySHA256"}} {
		t.Run(reason, func(t *testing.T) {
			env := harness.Private(t, harness.Options{NoController: true})
			for _, pruned := range fields {
				patch := `[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/` + pruned + `"}]`
				_, err := harness.Output(env.Command("kubectl", "patch", "crd", "kmskeys."+harness.Group, "--type=json", "--patch", patch))
				harness.Must(t, err)
			}
			env.StartController(harness.ControllerOptions{})
			key := env.Key(localkms.KeyOptions{Alias: "alias/$NS"})
			object := env.WaitNotReady(env.ApplyKMSKey("$NS", onlyOwnNamespace, noKeySpec), reason)
			harness.ExpectEqual(t, "the stored claim", object.Str("status.aliasTarget.keyId"), "")
			env.NewNamespace().ExpectKeyRefusedByEveryName(key, "allowedNamespaces")
		})
	}
}

func TestNoTenantSignsWithAReplicaWhileItsKMSKeysRegionIsLost(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	key := env.Key(localkms.KeyOptions{Alias: "alias/$NS", ReplicaRegions: []string{eastRegion}})
	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Region: localkms.DefaultRegion, Key: key.ID}, Error: localkms.Internal})
	ref := env.ApplyKMSKey("$NS", "region: "+localkms.DefaultRegion, "allowedNamespaces: []", replicaInEast)
	env.WaitNotReady(ref, "KMSUnavailable")
	env.WaitNotReady(env.Issuer("ca", key.In(eastRegion).ARN).Ref(), "AwaitingClaims")
	outage.Remove()
	env.WaitNotReady("kmsissuer/ca", "KeyNotAllowed")
}
