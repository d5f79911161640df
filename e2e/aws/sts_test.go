package aws

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestSTSOutageShowsOnlyOnceTheSessionHasEndedAndPassesQuickly(t *testing.T) {
	t.Parallel()
	const sessionLength = 40 * time.Second
	role := localkms.Role{Identity: localkms.Identity{Name: "ca"}, SessionLength: sessionLength}
	for _, operation := range []string{"AssumeRole", "AssumeRoleWithWebIdentity"} {
		t.Run(operation, func(t *testing.T) {
			harness.Timed(t, harness.Options{NoController: true}, func(t harness.T, env *harness.Env) {
				variables, spec := env.UnderIRSA(role), ""
				if operation == "AssumeRole" {
					variables, spec = nil, "roleArn: "+env.KMS.AddRole(role)
				}
				controller := env.StartController(harness.ControllerOptions{Env: variables})
				_, key := env.ReadyIssuer("ca", spec)
				sts := localkms.Match{Operation: operation}
				outage, began := env.KMS.Inject(localkms.Fault{Match: sts, Error: localkms.Unavailable}), env.KMS.Calls(sts)[0].Time

				harness.WaitPast(began.Add(sessionLength/2 + time.Second))
				env.Issue("early", "ca", harness.CSR(t, "a.test"))
				harness.WaitForHits(t, outage, 1)
				env.Issue("after-a-failed-renewal", "ca", harness.CSR(t, "a.test"))
				if failures, _ := controller.Metric("kms_issuer_kms_errors_total"); failures != 0 {
					t.Errorf("%v calls failed while the session lasted", failures)
				}

				harness.WaitPast(began.Add(sessionLength))
				env.Request("late", "ca", harness.CSR(t, "a.test"))
				env.WaitCondition("certificaterequest/late", "Ready", "False", "Pending", "STS "+operation)
				outage.Remove()
				expectIssuedWithin(env, "late", 30*time.Second)
				if calls := env.KMS.Calls(localkms.Match{Key: key.ARN}); slices.ContainsFunc(calls, func(call localkms.Call) bool { return call.Error != "" }) {
					t.Errorf("KMS was called with a dead session: %+v", calls)
				}
			})
		})
	}
}

func TestIRSAWorksWithNoRegionButTheIssuers(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	options := harness.ControllerOptions{Env: append(env.UnderIRSA(localkms.Role{Identity: localkms.Identity{Name: "ca"}}), "AWS_REGION")}
	env.StartController(options)
	key := env.Key()
	env.WaitNotReady(env.Issuer("ca", key.ID).Ref(), "InvalidSpec", "set spec.region")
	env.Issuer("ca", key.ID, "region: "+localkms.DefaultRegion)
	expectSignedAs(env, "leaf", "ca", key, "ca")
	options.Kubeconfig = env.Kubeconfig
	if report, _ := harness.Output(env.ControllerCommand(options, "check")); !strings.Contains(report, "ok   AWS credentials") {
		t.Errorf("check says:\n%s", report)
	}
}

func TestSessionOutlastsATokenThatSTSCannotVerify(t *testing.T) {
	const sessionLength = 30 * time.Second
	harness.Timed(t, harness.Options{NoController: true}, func(t harness.T, env *harness.Env) {
		role := localkms.Role{Identity: localkms.Identity{Name: "ca"}, SessionLength: sessionLength}
		controller := env.StartController(harness.ControllerOptions{Env: env.UnderIRSA(role)})
		env.ReadyIssuer("ca")
		sts := localkms.Match{Operation: "AssumeRoleWithWebIdentity"}
		trouble, began := env.KMS.Inject(localkms.Fault{Match: sts, Error: localkms.InvalidIdentityToken}), env.KMS.Calls(sts)[0].Time

		harness.WaitPast(began.Add(sessionLength/2 + time.Second))
		env.Issue("early", "ca", harness.CSR(t, "a.test"))
		harness.WaitForHits(t, trouble, 1)
		env.Issue("after-a-failed-renewal", "ca", harness.CSR(t, "a.test"))
		harness.ExpectContains(t, controller.Logs(), "an AWS session was not renewed", localkms.InvalidIdentityToken)
	})
}
