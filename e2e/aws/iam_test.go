package aws

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// documented gives the code blocks in one language from a heading of docs/how-to/aws-access.md on, with the reader's own values put in.
func documented(t harness.T, heading, language string, oldnew ...string) (blocks []string) {
	t.Helper()
	_, section, found := strings.Cut(harness.ReadFile(t, "docs/how-to/aws-access.md"), "### "+heading+"\n")
	if !found {
		t.Fatalf("the manual has no heading %q", heading)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, strings.NewReplacer(oldnew...).Replace(match[1]))
	}
	return blocks
}

// startUnder starts a controller that has just the given policies, as the role kms-issuer.
func startUnder(env *harness.Env, policies ...string) *harness.Controller {
	env.T.Helper()
	var merged struct{ Statement []any }
	for _, document := range policies {
		var policy struct{ Statement []any }
		harness.Must(env.T, json.Unmarshal([]byte(document), &policy))
		merged.Statement = append(merged.Statement, policy.Statement...)
	}
	document, err := json.Marshal(merged)
	harness.Must(env.T, err)
	session := env.KMS.NewSession(localkms.Role{Identity: localkms.Identity{Name: "kms-issuer", Policy: string(document)}})
	return env.StartController(harness.ControllerOptions{Env: env.KMS.Env(session)})
}

// expectLeast fails if the controller was denied anything, or did not need one of a policy's actions.
func expectLeast(env *harness.Env, policy string) {
	env.T.Helper()
	for _, call := range env.KMS.Calls(localkms.Match{Caller: "kms-issuer"}) {
		if call.Error == localkms.AccessDenied {
			env.T.Errorf("the manual's policy denies %s %s", call.Operation, call.Body)
		}
	}
	used := env.KMS.Exercised("kms-issuer")
	for _, action := range regexp.MustCompile(`"((kms|iam|sts):\w+)"\s*[^:\s]`).FindAllStringSubmatch(policy, -1) {
		if !slices.Contains(used, action[1]) {
			env.T.Errorf("the manual grants %s, and the controller needed only %v", action[1], used)
		}
	}
}

func TestDocumentedPolicyIsTheLeastForSigning(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	old, next := env.Key(localkms.KeyOptions{Alias: "alias/ca"}), env.Key()
	policy := documented(t, "Signing alone", "json", "KEY-ID", old.ID)[0]
	startUnder(env, policy, documented(t, "Signing alone", "json", "KEY-ID", next.ID)[0])
	env.Issuer("ca", "alias/ca")
	env.Issue("before", "ca", harness.CSR(t, "a.test")).Verify(t)
	env.StageRotation("kmsissuer/ca", next)
	env.SwitchNow("kmsissuer/ca")
	env.Issue("after", "ca", harness.CSR(t, "a.test")).Verify(t)
	expectLeast(env, policy)
	env.WaitNotReady(env.Issuer("other", env.Key().ARN).Ref(), "KeyUnavailable", localkms.AccessDenied)
}

func TestDocumentedPolicyByAliasSignsWhileTheOldKeyKeepsAnAlias(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	const alias, spare = "alias/kms-issuer/ca", "alias/kms-issuer/ca-old"
	old, policy := env.Key(localkms.KeyOptions{Alias: alias}), documented(t, "Signing by alias", "json")[0]
	startUnder(env, policy)
	ref := env.WaitReady(env.Issuer("ca", alias).Ref()).Ref()
	old.SetAlias(spare)
	env.Key().SetAlias(alias)
	env.LookAtKMSNow(ref)
	env.WaitCondition(ref, "Ready", "True", "Rotating")
	env.ExpectSignerIs("during", "ca", old)
	expectLeast(env, policy)

	old.RemoveAlias(spare)
	env.LookAtKMSNow(ref)
	env.WaitNotReady(ref, "", localkms.AccessDenied)
}

func TestDocumentedPolicyIsTheLeastForManagingKeys(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	policy := documented(t, "Managing keys", "json")[0]
	startUnder(env, policy)
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey"}, LoseReply: true})
	ref := env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey, "tags: {old: a}", harness.KeyPolicyWithSid("First"))
	key := env.KeyOfKMSKey(ref)
	env.Issuer("ca", "alias/$NS")
	env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Verify(t)
	env.ApplyKMSKey("$NS", harness.DeleteWithKMSKey, "tags: {new: a}", "description: edited", harness.KeyPolicyWithSid("Edited"))
	env.WaitCondition(ref, "Ready", "True", "Issued")
	env.Delete("kmsissuer/ca")
	env.DeleteAndWait(ref)
	harness.ExpectKeyScheduled(t, key)
	expectLeast(env, policy)
}

func TestDocumentedPolicyReachesNoEncryptionKey(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	startUnder(env, documented(t, "Managing keys", "json")[0])
	data := env.Key(localkms.KeyOptions{Spec: localkms.Symmetric, Alias: "alias/data"})
	env.WaitNotReady(env.ApplyKMSKey("data"), "KeyUnavailable", localkms.AccessDenied)
	env.ExpectKeyUntouched(data)

	// The search for a key whose reply was lost passes over the one that it may not read.
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateKey"}, LoseReply: true})
	env.KeyOfKMSKey(env.ApplyKMSKey("$NS"))
}

func TestDocumentedPoliciesMakeReplicasAndSignWithThem(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	policy := documented(t, "Replicas", "json")[0]
	startUnder(env, policy, documented(t, "Managing keys", "json", harness.OwnRegion, "*")[0])
	_, example, _ := strings.Cut(harness.ReadFile(t, "docs/how-to/regions.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	issuer := env.Apply(example).Ref()
	key := env.KeyOfKMSKey("kmskey/company-ca")
	env.WaitReady(issuer)
	env.LoseRegion(key, harness.OwnRegion)
	env.Issue("leaf", issuer, harness.CSR(t, "web."+env.Namespace+".svc")).Verify(t)
	harness.ExpectEqual(t, "the replica's signatures", env.SignaturesIn(key, harness.SecondRegion), 1)
	expectLeast(env, policy)
}

func TestDocumentedPoliciesLetOneNamespaceAssumeARole(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	policies := documented(t, "Assuming a role", "json", "namespace/payments", "namespace/"+env.Namespace)
	const account = "444455556666"
	role := "roleArn: " + env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: "payments-ca", Account: account}, Trust: policies[1]})
	startUnder(env, policies[0])
	key := env.Key(localkms.KeyOptions{Account: account})
	env.Issuer("ca", key.ID, role)
	expectSignedAs(env, "leaf", "ca", key, "payments-ca")
	expectLeast(env, policies[0])
	stranger := env.NewNamespace()
	stranger.WaitNotReady(stranger.Issuer("ca", key.ID, role).Ref(), "CredentialsUnavailable", "AssumeRole")
}

// Private, because the examples have fixed names and namespaces.
func TestEveryExampleWorksUnderTheDocumentedPolicy(t *testing.T) {
	env := harness.Private(t, harness.Options{NoController: true})
	startUnder(env, documented(t, "Managing keys", "json")[0])
	for _, pattern := range []string{"*.yaml", "*/*.yaml"} {
		files, err := filepath.Glob(harness.RepoPath("deploy", "examples", pattern))
		harness.Must(t, err)
		for _, file := range files {
			example, err := filepath.Rel(harness.RepoPath(), file)
			harness.Must(t, err)
			if text := harness.ReadFile(t, example); strings.Contains(text, "apiVersion: "+harness.Group) {
				env.Apply(text)
			}
		}
	}
	everywhere := *env
	everywhere.Namespace = ""
	for _, kind := range []string{"kmskeys", "kmsclusterissuers", "kmsissuers"} {
		for _, object := range everywhere.List(kind) {
			if object.Field("spec.externalCA") != nil {
				env.In(object.GetNamespace()).WaitNotReady(object.Ref(), "AwaitingChain")
			} else {
				env.In(object.GetNamespace()).WaitReady(object.Ref())
			}
		}
	}
	env.In("default").WaitCertificate("web").Verify(t)
	expectLeast(env, "")
}
