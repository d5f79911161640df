package aws

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	serviceAccountHeading = "A service account of the issuer's own"
	ownServiceAccount     = "serviceAccountRef: {name: ca}"
	clusterOIDCProvider   = "kubernetes.default.svc"
)

// trustCluster has STS accept the API server's tokens.
func trustCluster(env *harness.Env) {
	block, _ := pem.Decode(env.TLSCertPEM)
	certificate, err := x509.ParseCertificate(block.Bytes)
	harness.Must(env.T, err)
	env.KMS.AddOIDCProvider("https://"+clusterOIDCProvider, certificate.PublicKey)
}

// roleForAccount adds a role, named as the namespace, with the manual's trust policy for its account "ca".
func roleForAccount(env *harness.Env, sessionLength time.Duration) string {
	trust := documented(env.T, serviceAccountHeading, "json", "OIDC", clusterOIDCProvider, "payments", env.Namespace)[0]
	return "roleArn: " + env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: env.Namespace}, Trust: trust, SessionLength: sessionLength})
}

// grantTokens applies the manual's account, Role and RoleBinding.
func grantTokens(env *harness.Env) {
	env.Apply(documented(env.T, serviceAccountHeading, "yaml", "payments", env.Namespace, "kms-issuer-system", harness.ControllerNamespace)[1])
}

// Private, since the controller is refused a token on purpose.
func TestServiceAccountGivesAnIssuerItsOwnIdentity(t *testing.T) {
	env := harness.Private(t, harness.Options{Defaults: true, Flags: []string{"--zap-log-level=debug"}})
	check := func() string {
		options := harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Env: []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}}
		report, _ := harness.Output(env.ControllerCommand(options, "check", "--cluster-resource-namespace", harness.ControllerNamespace))
		return report
	}
	key, role := env.Key(localkms.KeyOptions{Alias: "alias/$NS"}), roleForAccount(env, time.Hour)
	issuer := documented(t, serviceAccountHeading, "yaml", "alias/payments-ca", "alias/$NS", "roleArn: arn:aws:iam::111122223333:role/payments-ca", role, "payments", env.Namespace)[0]
	ref := env.Apply(issuer).Ref()
	env.WaitNotReady(ref, "CredentialsUnavailable", "serviceaccounts/token", env.Namespace+"/ca")
	harness.ExpectContains(t, check(), "FAIL key of KMSIssuer "+env.Namespace+"/ca", "does not exist")

	grantTokens(env)
	env.WaitNotReady(ref, "CredentialsUnavailable", "InvalidIdentityToken", "[redacted]")
	trustCluster(env)
	env.LookAtKMSNow(ref)
	expectSignedAs(env, "leaf", "ca", key, env.Namespace)
	if report := check(); strings.Contains(report, "FAIL") || !strings.Contains(report, key.ARN) {
		t.Errorf("check says:\n%s", report)
	}
	expectNoSecretLeaked(env, env.Controller)

	// Another team has an account of the same name, and gets neither the role nor its session.
	stranger := env.NewNamespace()
	grantTokens(stranger)
	stranger.WaitNotReady(stranger.Issuer("ca", key.ARN, role, ownServiceAccount).Ref(), "CredentialsUnavailable", "AccessDenied", stranger.Namespace+":ca")
	if calls := env.KMS.Calls(localkms.Match{Caller: "controller"}); len(calls) != 0 {
		t.Errorf("an issuer fell back on the controller's identity: %+v", calls)
	}

	platform := env.In(harness.ControllerNamespace)
	grantTokens(platform)
	shared, sharedKey := env.ReadyIssuer("kmsclusterissuer/shared", roleForAccount(platform, time.Hour), ownServiceAccount, harness.AnyName)
	expectSignedAs(env, "from-shared", shared.Ref(), sharedKey, harness.ControllerNamespace)

	// A grant that is taken back ends the session at its next renewal.
	brief := env.NewNamespace()
	grantTokens(brief)
	briefIssuer, _ := brief.ReadyIssuer("ca", roleForAccount(brief, 4*time.Second), ownServiceAccount)
	brief.Delete("rolebinding/kms-issuer-token")
	harness.Eventually(t, "the issuer to stop", func() error {
		brief.LookAtKMSNow(briefIssuer.Ref())
		if ready := brief.Get(briefIssuer.Ref()).Condition("Ready"); ready.Reason != "CredentialsUnavailable" {
			return fmt.Errorf("it says %+v", ready)
		}
		return nil
	})
}

func TestServiceAccountNeedsARoleAndExcludesASecret(t *testing.T) {
	env := harness.Shared(t)
	const role = "roleArn: arn:aws:iam::111122223333:role/ca"
	for _, kind := range []string{"kmsissuer/ca", "kmsclusterissuer/$NS"} {
		for message, specs := range map[string][]string{
			"serviceAccountRef needs roleArn": {ownServiceAccount},
			"needs roleArn":                   {ownServiceAccount, `roleArn: ""`},
			"exclude each other":              {ownServiceAccount, role, harness.OwnAWSSecret},
			"serviceAccountRef.name":          {"serviceAccountRef: {name: other/ca}", role},
		} {
			harness.ExpectContains(t, fmt.Sprint(env.DryRun(env.Manifest(kind, specs...))), message)
		}
	}
}
