package aws

import (
	"context"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func errorOf[T any](_ T, err error) error { return err }

// The controller never gets as far as these calls with such a key, so the test makes them itself.
func TestDocumentedPolicyAllowsNoChangeToAnEncryptionKey(t *testing.T) {
	env := harness.Shared(t)
	session := env.KMS.NewSession(localkms.Role{Identity: localkms.Identity{Name: env.Namespace, Policy: documented(t, "Managing keys", "json")[0]}})
	client := kms.New(kms.Options{
		Region: localkms.DefaultRegion, BaseEndpoint: aws.String(env.KMS.URL()),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: session.AccessKeyID, SecretAccessKey: session.SecretAccessKey, SessionToken: session.SessionToken}, nil
		}),
	})
	changes := func(key *localkms.Key, alias string) map[string]error {
		ctx, id, policy := t.Context(), &key.ARN, key.Info().Policy
		return map[string]error{
			"TagResource":         errorOf(client.TagResource(ctx, &kms.TagResourceInput{KeyId: id, Tags: []types.Tag{{TagKey: aws.String("a"), TagValue: aws.String("b")}}})),
			"PutKeyPolicy":        errorOf(client.PutKeyPolicy(ctx, &kms.PutKeyPolicyInput{KeyId: id, Policy: &policy})),
			"CreateAlias":         errorOf(client.CreateAlias(ctx, &kms.CreateAliasInput{TargetKeyId: id, AliasName: aws.String(alias + "-more")})),
			"DeleteAlias":         errorOf(client.DeleteAlias(ctx, &kms.DeleteAliasInput{AliasName: &alias})),
			"ScheduleKeyDeletion": errorOf(client.ScheduleKeyDeletion(ctx, &kms.ScheduleKeyDeletionInput{KeyId: id})),
		}
	}
	data, signing := "alias/"+env.Namespace+"-data", "alias/"+env.Namespace
	for operation, err := range changes(env.Key(localkms.KeyOptions{Spec: localkms.Symmetric, Alias: data}), data) {
		harness.ExpectContains(t, fmt.Sprint(err), operation, localkms.AccessDenied)
	}
	for _, err := range changes(env.Key(localkms.KeyOptions{Alias: signing}), signing) {
		harness.Must(t, err)
	}
}
