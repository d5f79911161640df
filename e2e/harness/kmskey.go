package harness

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	// DeleteWithKMSKey is the part of a spec that has the key deleted with its KMSKey.
	DeleteWithKMSKey = "deletionPolicy: Delete"
	// KMSKeyOwnerTag holds the UID of the KMSKey that made a key.
	KMSKeyOwnerTag = Group + "/uid"
)

// ApplyKMSKey applies a P-256 KMSKey whose alias and description are its name, and gives its ref.
func (e *Env) ApplyKMSKey(name string, specs ...string) string {
	e.T.Helper()
	base := fmt.Sprintf("{aliasName: alias/%s, description: %[1]s, customerMasterKeySpec: ECC_NIST_P256}", name)
	return e.Apply(e.Manifest("kmskey/"+name, append([]string{base}, specs...)...)).Ref()
}

var givenKeys atomic.Int64

// GivenKey has a KMSKey make a P-256 key for the KMSIssuers of the test's namespace.
func (e *Env) GivenKey() *localkms.Key {
	e.T.Helper()
	return e.KeyOfKMSKey(e.ApplyKMSKey(fmt.Sprint("$NS-given-", givenKeys.Add(1)), "allowedNamespaces: [$NS]"))
}

// KeyOfKMSKey waits until a KMSKey is Ready, and finds its key.
func (e *Env) KeyOfKMSKey(ref string) *localkms.Key {
	e.T.Helper()
	object := e.WaitReady(ref)
	key := e.KMS.Key(object.Str("status.keyArn"))
	if key == nil || key.ID != object.Str("status.keyId") {
		e.T.Fatalf("the status names no one key:\n%s", object)
	}
	return key
}

// ExpectKeysMade counts the keys whose description starts with the test's namespace.
func (e *Env) ExpectKeysMade(want int) []*localkms.Key {
	e.T.Helper()
	keys := slices.DeleteFunc(e.KMS.Keys(), func(key *localkms.Key) bool {
		return !strings.HasPrefix(key.Info().Description, e.Namespace)
	})
	if len(keys) != want {
		e.T.Fatalf("%d keys were made, want %d", len(keys), want)
	}
	return keys
}

// ExpectKeyUntouched checks that no call so far was meant to change a key.
func (e *Env) ExpectKeyUntouched(key *localkms.Key) {
	e.T.Helper()
	for _, call := range e.KMS.Calls(localkms.Match{Key: key.ARN}) {
		if !slices.Contains([]string{"DescribeKey", "GetPublicKey", "ListResourceTags", "Sign"}, call.Operation) {
			e.T.Errorf("the key was to be left alone, but got %s %s", call.Operation, call.Body)
		}
	}
}

// ExpectKeyScheduled checks that a key is pending deletion and has no alias.
func ExpectKeyScheduled(t T, key *localkms.Key) {
	t.Helper()
	if info := key.Info(); info.State != localkms.StatePendingDeletion || len(info.Aliases) != 0 {
		t.Errorf("want a key pending deletion with no alias, got %+v", info)
	}
}

func KeyPolicyWithSid(sid string) string {
	return fmt.Sprintf(`policy: '{"Statement": [{"Sid": %q, "Effect": "Allow", "Principal": {"AWS": "111122223333"}, "Action": "kms:*", "Resource": "*"}]}'`, sid)
}

// ExpectKeyRefusedByEveryName has a tenant try each name of a key, and a replica of it.
func (e *Env) ExpectKeyRefusedByEveryName(key *localkms.Key, message string) {
	e.T.Helper()
	alias := "alias/" + e.Namespace + "-own"
	key.SetAlias(alias)
	replica := e.Key(localkms.KeyOptions{Material: key.Signer(), Region: "us-east-1"})
	role := e.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: e.Namespace}})
	signatures := e.Signatures(key)
	e.Issuer("by-role", key.ARN, "roleArn: "+role)
	for name, keyID := range map[string]string{"by-id": key.ID, "by-arn": key.ARN, "by-alias": alias, "by-alias-arn": key.AliasARN(alias), "by-replica": replica.ARN} {
		e.Issuer(name, keyID)
	}
	for _, issuer := range e.List("kmsissuers") {
		e.WaitNotReady(issuer.Ref(), "KeyNotAllowed", message)
	}
	e.ExpectRequestWaits("leaf", "by-replica")
	if own, replicas := e.Signatures(key)-signatures, e.Signatures(replica); own+replicas != 0 {
		e.T.Errorf("the tenant got %d signatures from the key and %d from its replica", own, replicas)
	}
}
