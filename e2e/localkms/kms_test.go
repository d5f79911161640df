package localkms_test

import (
	"cmp"
	"context"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/smithy-go"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// All tests go through AWS's own SDK, which is the judge of the wire protocol.

var ctx = context.Background()

func start(t testing.TB) (*localkms.Server, *kms.Client) {
	server, err := localkms.Start(localkms.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server, kms.NewFromConfig(config(server, localkms.Anyone("admin")))
}

func config(server *localkms.Server, c localkms.Credentials) aws.Config {
	return aws.Config{
		Region: localkms.DefaultRegion, BaseEndpoint: aws.String(server.URL()), RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(c.AccessKeyID, c.SecretAccessKey, c.SessionToken),
	}
}

func errorOf(_ any, err error) error { return err }

func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	if err != nil {
		return noReply
	}
	return ""
}

const noReply = "no reply"

func expect(t *testing.T, what string, err error, code string) {
	t.Helper()
	if codeOf(err) != code {
		t.Errorf("%s: got %v, want %s", what, err, cmp.Or(code, "success"))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func signInput(key, algorithm, messageType string, message []byte) *kms.SignInput {
	return &kms.SignInput{KeyId: &key, SigningAlgorithm: types.SigningAlgorithmSpec(algorithm), MessageType: types.MessageType(messageType), Message: message}
}

func p256Input(key string) *kms.SignInput {
	return signInput(key, "ECDSA_SHA_256", "RAW", []byte("hello"))
}

func signP256(client *kms.Client, key string) error { return errorOf(client.Sign(ctx, p256Input(key))) }

func verify(public crypto.PublicKey, algorithm x509.SignatureAlgorithm, signature []byte) error {
	return (&x509.Certificate{PublicKey: public}).CheckSignature(algorithm, []byte("hello"), signature)
}

func TestSignaturesVerifyForEveryKeySpec(t *testing.T) {
	_, client := start(t)
	for _, row := range []struct {
		spec, algorithm string
		hash            crypto.Hash
		verifier        x509.SignatureAlgorithm
	}{
		{"RSA_2048", "RSASSA_PKCS1_V1_5_SHA_256", crypto.SHA256, x509.SHA256WithRSA},
		{"RSA_2048", "RSASSA_PSS_SHA_512", crypto.SHA512, x509.SHA512WithRSAPSS},
		{"RSA_3072", "RSASSA_PSS_SHA_384", crypto.SHA384, x509.SHA384WithRSAPSS},
		{"RSA_4096", "RSASSA_PKCS1_V1_5_SHA_512", crypto.SHA512, x509.SHA512WithRSA},
		{"ECC_NIST_P256", "ECDSA_SHA_256", crypto.SHA256, x509.ECDSAWithSHA256},
		{"ECC_NIST_P384", "ECDSA_SHA_384", crypto.SHA384, x509.ECDSAWithSHA384},
		{"ECC_NIST_P521", "ECDSA_SHA_512", crypto.SHA512, x509.ECDSAWithSHA512},
		{"ECC_NIST_EDWARDS25519", "ED25519_SHA_512", 0, x509.PureEd25519},
	} {
		id := must(client.CreateKey(ctx, &kms.CreateKeyInput{KeySpec: types.KeySpec(row.spec), KeyUsage: "SIGN_VERIFY"})).KeyMetadata.KeyId
		public := must(x509.ParsePKIXPublicKey(must(client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: id})).PublicKey))
		messages := map[string][]byte{"RAW": []byte("hello")}
		if row.hash != 0 {
			hasher := row.hash.New()
			hasher.Write(messages["RAW"])
			messages["DIGEST"] = hasher.Sum(nil)
		}
		for messageType, message := range messages {
			signed := must(client.Sign(ctx, signInput(*id, row.algorithm, messageType, message)))
			if err := verify(public, row.verifier, signed.Signature); err != nil {
				t.Errorf("%v, %s: %v", row, messageType, err)
			}
		}
	}
}

func TestSignRefusesWhatAWSRefuses(t *testing.T) {
	server, client := start(t)
	key := func(options localkms.KeyOptions) string { return server.MustCreateKey(options).ARN }
	inState := func(state string) string {
		key := server.MustCreateKey(localkms.KeyOptions{})
		key.SetState(state)
		return key.ARN
	}
	p256, ed25519 := key(localkms.KeyOptions{}), key(localkms.KeyOptions{Spec: localkms.Ed25519})
	for name, row := range map[string]struct {
		input *kms.SignInput
		code  string
	}{
		"4096 bytes":         {signInput(ed25519, "ED25519_SHA_512", "RAW", make([]byte, 4096)), ""},
		"4097 bytes":         {signInput(ed25519, "ED25519_SHA_512", "RAW", make([]byte, 4097)), localkms.Validation},
		"Ed25519 digest":     {signInput(ed25519, "ED25519_SHA_512", "DIGEST", make([]byte, 64)), localkms.Validation},
		"short digest":       {signInput(p256, "ECDSA_SHA_256", "DIGEST", make([]byte, 20)), localkms.Validation},
		"other curve's hash": {signInput(p256, "ECDSA_SHA_384", "DIGEST", make([]byte, 48)), localkms.InvalidKeyUsage},
		"symmetric":          {p256Input(key(localkms.KeyOptions{Spec: localkms.Symmetric})), localkms.InvalidKeyUsage},
		"key agreement":      {p256Input(key(localkms.KeyOptions{Usage: localkms.KeyAgreement})), localkms.InvalidKeyUsage},
		"disabled":           {p256Input(inState(localkms.StateDisabled)), localkms.Disabled},
		"pending deletion":   {p256Input(inState(localkms.StatePendingDeletion)), localkms.InvalidState},
		"pending import":     {p256Input(inState(localkms.StatePendingImport)), localkms.InvalidState},
		"unknown alias":      {p256Input("alias/none"), localkms.NotFound},
		"broken ARN":         {p256Input("arn:aws:s3:::bucket"), localkms.InvalidARN},
		"other region":       {p256Input(key(localkms.KeyOptions{Region: "us-east-1"})), localkms.NotFound},
		"other account":      {p256Input(key(localkms.KeyOptions{Account: "444455556666"})), localkms.AccessDenied},
	} {
		expect(t, name, errorOf(client.Sign(ctx, row.input)), row.code)
	}
}

func TestGetPublicKeyAnswersForSomeKeysThatCannotSign(t *testing.T) {
	server, client := start(t)
	key := server.MustCreateKey(localkms.KeyOptions{})
	ask := func(id string) error { return errorOf(client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: &id})) }
	for state, code := range map[string]string{localkms.StateDisabled: "", localkms.StatePendingImport: "", localkms.StatePendingDeletion: localkms.InvalidState} {
		key.SetState(state)
		expect(t, state, ask(key.ARN), code)
	}
	expect(t, "missing from another account", ask("arn:aws:kms:eu-west-1:444455556666:key/none"), localkms.AccessDenied)
	key.Disable()
	server.Inject(localkms.Fault{HideDisabledKeys: true})
	expect(t, "by the older guides", ask(key.ARN), localkms.Disabled)
}

func TestManagementRefusesWhatAWSRefuses(t *testing.T) {
	server, client := start(t)
	live, doomed := server.MustCreateKey(localkms.KeyOptions{Alias: "alias/live"}), server.MustCreateKey(localkms.KeyOptions{})
	doomed.ScheduleDeletion()
	schedule := func(id string, days int32) error {
		return errorOf(client.ScheduleKeyDeletion(ctx, &kms.ScheduleKeyDeletionInput{KeyId: &id, PendingWindowInDays: &days}))
	}
	alias := func(name, id string) error {
		return errorOf(client.CreateAlias(ctx, &kms.CreateAliasInput{AliasName: &name, TargetKeyId: &id}))
	}
	policy := func(document string) error {
		return errorOf(client.PutKeyPolicy(ctx, &kms.PutKeyPolicyInput{KeyId: &live.ID, Policy: &document}))
	}
	tag := func(prefix string, count int) error {
		input := &kms.TagResourceInput{KeyId: &live.ID}
		for i := range count {
			input.Tags = append(input.Tags, types.Tag{TagKey: aws.String(fmt.Sprint(prefix, i)), TagValue: aws.String("")})
		}
		return errorOf(client.TagResource(ctx, input))
	}
	create := func(input kms.CreateKeyInput) error { return errorOf(client.CreateKey(ctx, &input)) }

	expect(t, "6 days", schedule(live.ID, 6), localkms.Validation)
	expect(t, "31 days", schedule(live.ID, 31), localkms.Validation)
	expect(t, "deletion by alias", schedule("alias/live", 7), localkms.InvalidARN)
	expect(t, "deletion twice", schedule(doomed.ID, 7), localkms.InvalidState)
	expect(t, "taken alias", alias("alias/live", live.ID), localkms.AlreadyExists)
	expect(t, "reserved alias", alias("alias/aws/ca", live.ID), localkms.InvalidAliasName)
	expect(t, "alias with a dot", alias("alias/a.b", live.ID), localkms.Validation)
	expect(t, "alias for a doomed key", alias("alias/new", doomed.ID), localkms.InvalidState)
	expect(t, "policy that is not JSON", policy("{"), localkms.MalformedPolicy)
	expect(t, "lock-out", policy(`{"Statement":{"Effect":"Allow","Principal":"*","Action":"kms:Sign"}}`), localkms.MalformedPolicy)
	expect(t, "good policy", policy(`{"Statement":[{"Effect":"Allow","Principal":"*","Action":["kms:*"]}]}`), "")
	expect(t, "reserved tag", tag("aws:", 1), localkms.InvalidTag)
	expect(t, "50 tags", tag("a", 50), "")
	expect(t, "one tag more", tag("b", 1), localkms.LimitExceeded)
	expect(t, "long description", create(kms.CreateKeyInput{Description: aws.String(strings.Repeat("x", 8193))}), localkms.Validation)
	expect(t, "curve with no usage", create(kms.CreateKeyInput{KeySpec: localkms.P256}), localkms.Validation)
	if info := live.Info(); info.State != localkms.StateEnabled || len(info.Tags) != 50 || len(server.Keys()) != 2 {
		t.Errorf("a refused call took effect: %+v, %d keys", info, len(server.Keys()))
	}
}

func TestAliasOutlivesTheWindowAndVanishesWithItsKey(t *testing.T) {
	server, client := start(t)
	key := server.MustCreateKey(localkms.KeyOptions{Alias: "alias/ca"})
	describe := &kms.DescribeKeyInput{KeyId: aws.String("alias/ca")}
	must(client.ScheduleKeyDeletion(ctx, &kms.ScheduleKeyDeletionInput{KeyId: &key.ID}))
	metadata := must(client.DescribeKey(ctx, describe)).KeyMetadata
	if days := time.Until(*metadata.DeletionDate).Round(time.Hour).Hours() / 24; metadata.KeyState != "PendingDeletion" || days != 30 {
		t.Errorf("state %s for %v days, want PendingDeletion for 30", metadata.KeyState, days)
	}
	key.Destroy()
	expect(t, "destroyed", errorOf(client.DescribeKey(ctx, describe)), localkms.NotFound)
}

func TestListKeysPagesThroughTheCallersRegion(t *testing.T) {
	server, client := start(t)
	server.MustCreateKey(localkms.KeyOptions{Region: "us-east-1"})
	for range 250 {
		server.MustCreateKey(localkms.KeyOptions{Spec: localkms.Symmetric})
	}
	var sizes []int
	for pages := kms.NewListKeysPaginator(client, &kms.ListKeysInput{}); pages.HasMorePages(); {
		sizes = append(sizes, len(must(pages.NextPage(ctx)).Keys))
	}
	if !slices.Equal(sizes, []int{100, 100, 50}) {
		t.Errorf("pages of %v", sizes)
	}
}

func TestImportedMaterialHasOnePublicKeyUnderTwoARNs(t *testing.T) {
	server, client := start(t)
	original := server.MustCreateKey(localkms.KeyOptions{Spec: localkms.P384})
	twin := server.MustCreateKey(localkms.KeyOptions{Material: original.Signer()})
	reply := must(client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: &twin.ID}))
	if *reply.KeyId == original.ARN || reply.KeySpec != localkms.P384 || fmt.Sprintf("%x", sha256.Sum256(reply.PublicKey)) != original.PublicKeySHA256() {
		t.Errorf("got %+v", reply)
	}
}

func TestCallsAreCountedUnderEveryNameOfTheirKey(t *testing.T) {
	server, client := start(t)
	key := server.MustCreateKey(localkms.KeyOptions{Alias: "alias/ca"})
	names := []string{key.ID, key.ARN, "alias/ca", key.AliasARN("alias/ca")}
	for _, name := range names {
		expect(t, name, signP256(client, name), "")
	}
	expect(t, "another key", signP256(client, "alias/none"), localkms.NotFound)
	for _, name := range names {
		if count := server.Count(localkms.Match{Operation: "Sign", Key: name, Caller: "admin"}); count != 4 {
			t.Errorf("%d calls to %s, want 4", count, name)
		}
	}
	if calls := server.Calls(localkms.Match{Key: "alias/none"}); len(calls) != 1 || calls[0].Error != localkms.NotFound || calls[0].RequestID == "" {
		t.Errorf("got %+v", calls)
	}
}

func BenchmarkSign(b *testing.B) {
	server, client := start(b)
	input := p256Input(server.MustCreateKey(localkms.KeyOptions{}).ARN)
	for b.Loop() {
		must(client.Sign(ctx, input))
	}
}
