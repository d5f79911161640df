package aws

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// expectSignedAs issues a certificate, and checks who asked KMS to sign it.
func expectSignedAs(env *harness.Env, request, issuer string, key *localkms.Key, caller string) {
	env.T.Helper()
	env.ExpectSignerIs(request, issuer, key)
	calls := env.KMS.Calls(localkms.Match{Operation: "Sign", Key: key.ARN})
	if len(calls) == 0 || calls[len(calls)-1].Caller != caller {
		env.T.Errorf("%s was not signed as %s: %+v", request, caller, calls)
	}
}

func TestEditedRegionTakesEffectWithNoRestart(t *testing.T) {
	env := harness.Shared(t)
	east := env.Key(localkms.KeyOptions{Region: "us-east-1", Alias: "alias/$NS"})
	west := env.Key(localkms.KeyOptions{Region: "us-west-2", Alias: "alias/$NS", Material: east.Signer()})
	ref := env.WaitNotReady(env.Issuer("ca", "alias/$NS").Ref(), "KeyUnavailable", localkms.DefaultRegion).Ref()
	for region, key := range map[string]*localkms.Key{"us-east-1": east, "us-west-2": west} {
		env.Patch(ref, "spec: {region: "+region+"}")
		env.WaitCondition(ref, "Ready", "True", "Issued")
		expectSignedAs(env, region, "ca", key, "controller")
	}
}

func TestRotationReachesKeysInTwoRegions(t *testing.T) {
	env := harness.Shared(t)
	east, west := env.Key(localkms.KeyOptions{Region: "us-east-1"}), env.Key(localkms.KeyOptions{Region: "us-west-2"})
	ref := env.WaitReady(env.Issuer("ca", east.ID, "region: us-east-1").Ref()).Ref()
	env.Issuer("ca", west.ID, "region: us-west-2")
	env.WaitCondition(ref, "Ready", "True", "Rotating")
	env.ExpectSignerIs("during", "ca", east)
}

func TestRoleIsAssumedInTheNameOfTheIssuersNamespace(t *testing.T) {
	env := harness.Shared(t)
	const account = "444455556666"
	role := func(name string) string {
		return "roleArn: " + env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: name, Account: account}, ExternalID: "namespace/" + env.Namespace})
	}
	key, first, second := env.Key(localkms.KeyOptions{Account: account}), env.Namespace+"-first", env.Namespace+"-second"
	for _, name := range []string{first, second} {
		env.WaitReady(env.Issuer("ca", key.ID, role(name)).Ref())
		expectSignedAs(env, name, "ca", key, name)
	}
	// The session that the first namespace holds is not lent to another.
	stranger := env.NewNamespace()
	stranger.WaitNotReady(stranger.Issuer("ca", key.ID, role(second)).Ref(), "CredentialsUnavailable", "AssumeRole")
}

func TestRoleIsAssumedWithTheSecretsCredentials(t *testing.T) {
	env := harness.Shared(t)
	user, role := env.Namespace+"-user", env.Namespace+"-role"
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: user, Actions: []string{"sts:AssumeRole"}}))
	_, key := env.ReadyIssuer("ca", harness.OwnAWSSecret, "roleArn: "+env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: role}}))
	expectSignedAs(env, "leaf", "ca", key, role)
	if env.KMS.Count(localkms.Match{Operation: "AssumeRole", Caller: user}) == 0 {
		t.Error("the role was assumed by someone else")
	}
}

func TestClusterIssuerReadsItsSecretFromTheClusterResourceNamespace(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: "tenant"}))
	env.In(harness.ControllerNamespace).ApplyAWSSecret(env.KMS.NewSession(localkms.Role{Identity: localkms.Identity{Name: "platform"}}))
	issuer, key := env.ReadyIssuer("kmsclusterissuer/$NS", harness.OwnAWSSecret, harness.AnyName)
	expectSignedAs(env, "leaf", issuer.Ref(), key, "platform")
}

func TestEditedSecretTakesEffectAndNeverLeaks(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--zap-log-level=debug"}})
	apiCalls := env.RecordAPICalls()
	key := env.Key()
	ref := env.WaitNotReady(env.Issuer("ca", key.ARN, harness.OwnAWSSecret).Ref(), "CredentialsUnavailable", "aws").Ref()
	env.Apply("{apiVersion: v1, kind: Secret, metadata: {name: aws}, data: {AWS_ACCESS_KEY_ID: QUtJQQ==}}")
	env.LookAtKMSNow(ref)
	env.WaitNotReady(ref, "CredentialsUnavailable", "AWS_SECRET_ACCESS_KEY")

	// AWS quotes the session token when it refuses a signature.
	mistyped := env.KMS.NewSession(localkms.Role{Identity: localkms.Identity{Name: "mistyped"}})
	mistyped.SecretAccessKey += "x"
	env.ApplyAWSSecret(mistyped)
	env.LookAtKMSNow(ref)
	env.WaitNotReady(ref, "", "InvalidSignature")

	first := env.KMS.AddUser(localkms.Identity{Name: "first"})
	env.ApplyAWSSecret(first)
	expectSignedAs(env, "first", "ca", key, "first")
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: "second"}))
	env.KMS.Revoke(first)
	expectSignedAs(env, "second", "ca", key, "second")

	env.Delete("secret/aws")
	env.WaitNotReady(ref, "CredentialsUnavailable")
	if calls := env.KMS.Calls(localkms.Match{Caller: "controller"}); len(calls) != 0 {
		t.Errorf("the issuer fell back on the controller's identity: %+v", calls)
	}
	for _, call := range apiCalls() {
		if call.Resource == "secrets" && (call.Verb != "get" || call.Name != "aws") {
			t.Errorf("Secrets are to be read by name alone: %v", call)
		}
	}
	expectNoSecretLeaked(env, env.Controller)
}

func expectNoSecretLeaked(env *harness.Env, controller *harness.Controller, more ...string) {
	env.T.Helper()
	published := map[string]string{"the log": controller.Logs(), "the metrics": controller.Metrics()}
	for _, kind := range []string{"kmsissuers", "certificaterequests", "events"} {
		for _, object := range env.List(kind) {
			published[object.Ref()] = fmt.Sprint(object.Object)
		}
	}
	for _, secret := range append(env.KMS.Secrets(), more...) {
		for where, text := range published {
			if strings.Contains(text, secret) {
				env.T.Errorf("%s has the secret %s", where, secret)
			}
		}
	}
}

func TestSessionsAreRefreshedBeforeTheyExpire(t *testing.T) {
	t.Parallel()
	const token, sessionLength = "projected-service-account-token", 20 * time.Second
	for operation, settings := range map[string]func(env *harness.Env, role, tokenFile string) (variables []string, spec string){
		"AssumeRole": func(_ *harness.Env, role, _ string) ([]string, string) { return nil, "roleArn: " + role },
		"AssumeRoleWithWebIdentity": func(_ *harness.Env, role, tokenFile string) ([]string, string) {
			return []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ROLE_ARN=" + role, "AWS_WEB_IDENTITY_TOKEN_FILE=" + tokenFile}, ""
		},
		"PodIdentity": func(env *harness.Env, _, tokenFile string) ([]string, string) {
			return []string{
				"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
				"AWS_CONTAINER_CREDENTIALS_FULL_URI=" + env.KMS.PodIdentityURL(), "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=" + tokenFile,
			}, ""
		},
	} {
		t.Run(operation, func(t *testing.T) {
			harness.Timed(t, harness.Options{NoController: true}, func(t harness.T, env *harness.Env) {
				role := localkms.Role{Identity: localkms.Identity{Name: "ca"}, WebIdentityToken: token, PodIdentityToken: token, SessionLength: sessionLength}
				variables, spec := settings(env, env.KMS.AddRole(role), harness.WriteFile(t, harness.TempDir(t), "token", []byte(token)))
				controller := env.StartController(harness.ControllerOptions{Env: variables, Flags: []string{harness.WithoutLease, "--zap-log-level=debug"}})
				_, key := env.ReadyIssuer("ca", spec)

				for i, firstExpiry := 0, time.Now().Add(sessionLength); time.Now().Before(firstExpiry); i++ {
					time.Sleep(time.Second) // spreads the requests over the session
					env.Issue(fmt.Sprint("leaf-", i), "ca", harness.CSR(t, "a.test"))
				}
				env.Issue("after-expiry", "ca", harness.CSR(t, "a.test"))

				// The SDK may renew so short a session on every call, but must keep one of ordinary length.
				role.SessionLength = time.Hour
				env.KMS.AddRole(role)
				shortSessions := env.KMS.Count(localkms.Match{Operation: operation})
				for i := range 3 {
					expectSignedAs(env, fmt.Sprint("later-", i), "ca", key, "ca")
				}
				if long := env.KMS.Count(localkms.Match{Operation: operation}) - shortSessions; shortSessions < 2 || long > 1 {
					t.Errorf("%d short sessions, then %d long ones for three signatures", shortSessions, long)
				}
				calls := env.KMS.Calls(localkms.Match{})
				if i := slices.IndexFunc(calls, func(call localkms.Call) bool { return call.Error != "" }); i >= 0 {
					t.Errorf("a call failed: %+v", calls[i])
				}
				expectNoSecretLeaked(env, controller, token)
			})
		})
	}
}
