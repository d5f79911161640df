package requests

import (
	"crypto/x509"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// expectUntouched checks that the controller has seen these requests and written nothing to them.
func expectUntouched(env *harness.Env, requests ...harness.Object) {
	env.T.Helper()
	// One watch carries all requests in order, so once a later one is issued the earlier ones have been seen.
	env.Issue("later", "ca", harness.CSR(env.T, "later.example.com"))
	env.Barrier()
	env.ExpectUnchanged(requests...)
}

func TestRequestIsNotSignedUntilApproved(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")

	expectUntouched(env, env.UnapprovedRequest("web", "ca", harness.CSR(t, "a.example.com")))
	harness.ExpectEqual(t, "the count of signatures for the root and the later request", env.Signatures(key), 2)

	env.Approve("web")
	env.WaitIssued("web").Verify(t)
	harness.ExpectEqual(t, "failureTime", env.Get("certificaterequest/web").Str("status.failureTime"), "")
}

func TestDeniedRequestEndsWithAFailureTime(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")
	env.UnapprovedRequest("web", "ca", harness.CSR(t, "a.example.com"))
	verdict := env.Deny("web").Condition("Denied")

	request := env.WaitNotReady("certificaterequest/web", "Denied")

	if failed := request.Time("status.failureTime"); failed.Before(request.GetCreationTimestamp().Time) {
		t.Errorf("a backdated failureTime, %s, skips cert-manager's backoff", failed)
	}
	harness.ExpectEqual(t, "the Denied condition", request.Condition("Denied"), verdict)
	harness.ExpectEqual(t, "the count of signatures, the root's included", env.Signatures(key), 1)
	expectUntouched(env, request)
}

func TestApprovalCheckCanBeTurnedOff(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Flags: []string{"-enable-approved-check=false"}})
	env.ReadyIssuer("ca")

	env.UnapprovedRequest("web", "ca", harness.CSR(t, "a.example.com"))

	env.WaitIssued("web").Verify(t)
}

func TestOtherIssuersRequestsAreUntouched(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")
	env.DisableValidation() // the webhook refuses to approve for a kind that does not exist
	var foreign []harness.Object
	for index, issuerRef := range []string{
		"{group: other.example.com, kind: KMSIssuer, name: ca}",
		"{group: cert-manager.io, kind: KMSIssuer, name: ca}",
		"{kind: KMSIssuer, name: ca}",
	} {
		name := fmt.Sprint("foreign", index)
		env.UnapprovedRequest(name, "ca", harness.CSR(t, "a.example.com"), "issuerRef: "+issuerRef)
		foreign = append(foreign, env.Approve(name))
	}

	expectUntouched(env, foreign...)

	harness.ExpectEqual(t, "the count of signatures for the root and the later request", env.Signatures(key), 2)
}

func TestFinishedRequestsAreUntouched(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	var finished []harness.Object
	for name, condition := range map[string]harness.Condition{
		"issued":  {Type: "Ready", Status: "True", Reason: "Issued"},
		"failed":  {Type: "Ready", Status: "False", Reason: "Failed"},
		"invalid": {Type: "InvalidRequest", Status: "True", Reason: "BadConfig"},
	} {
		ref := env.UnapprovedRequest(name, "ca", harness.CSR(t, "a.example.com")).Ref()
		if name == "failed" {
			env.Patch(ref, "status: {failureTime: '2026-01-01T00:00:00Z'}", "status")
		}
		env.AddCondition(ref, condition)
		finished = append(finished, env.Approve(name))
	}

	expectUntouched(env, finished...)
}

func TestIssuerKindDefaultsAndAnUnknownOneFails(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.DisableValidation() // the webhook refuses to approve either
	csr := harness.CSR(t, "a.example.com")

	env.Request("no-kind", "ca", csr, "issuerRef: {group: "+harness.Group+", name: ca}")
	env.Request("unknown-kind", "KMSVault/ca", csr)

	env.WaitIssued("no-kind").Verify(t)
	env.WaitFailed("unknown-kind", "KMSVault")
	harness.ExpectEqual(t, "the Event's type", env.WaitEvent("certificaterequest/unknown-kind", "Failed", "KMSVault").Type, "Warning")
}

func TestRequestWaitsForItsIssuer(t *testing.T) {
	env := harness.Shared(t)
	env.NewNamespace().ReadyIssuer("late") // of the same name, but out of this namespace's reach
	env.Request("web", "late", harness.CSR(t, "a.example.com"))
	pending := env.WaitNotReady("certificaterequest/web", "Pending", "late")
	harness.ExpectEqual(t, "failureTime", pending.Str("status.failureTime"), "")

	env.WaitNotReady(env.Issuer("late", "alias/$NS-missing").Ref(), "KeyUnavailable")
	env.WaitNotReady("certificaterequest/web", "Pending")
	_, key := env.ReadyIssuer("late")

	harness.ExpectKey(t, env.WaitIssued("web").Roots[0], key.Signer())
}

func TestPassingKMSTroubleLeavesARequestPending(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]localkms.Fault{
		"throttling":        {Error: localkms.Throttling},
		"internal error":    {Error: localkms.Internal},
		"access denied":     {Error: localkms.AccessDenied},
		"disabled key":      {Error: localkms.Disabled},
		"no answer":         {Hang: true},
		"lost reply":        {LoseReply: true},
		"corrupt signature": {CorruptSignature: true},
	} {
		t.Run(name, func(t *testing.T) {
			// Throttling slows every key of the account, so this would disturb the shared stack.
			env := harness.Exclusive(t, harness.Options{Flags: []string{"--kms-timeout=1s"}})
			env.ReadyIssuer("ca")
			fault.Match.Operation = "Sign"
			env.KMS.ResetCalls()
			trouble := env.KMS.Inject(fault)

			env.Request("web", "ca", harness.CSR(t, "a.example.com"))
			pending := env.WaitNotReady("certificaterequest/web", "Pending")
			harness.ExpectEqual(t, "failureTime", pending.Str("status.failureTime"), "")
			harness.ExpectEqual(t, "status.certificate", pending.Str("status.certificate"), "")
			// A disabled key stops its issuer, whose dry runs are then the only retries.
			fault.Match.DryRun = fault.Error == localkms.Disabled
			expectRetriesBackOff(env, fault.Match)

			trouble.Remove()
			env.WaitIssued("web").Verify(t)
		})
	}
}

// expectRetriesBackOff counts, by the times that KMS recorded, the calls in the second from the first.
func expectRetriesBackOff(env *harness.Env, match localkms.Match) {
	env.T.Helper()
	var early int
	harness.Eventually(env.T, "a retry after more than a second", func() error {
		calls := env.KMS.Calls(match)
		if early = slices.IndexFunc(calls, func(call localkms.Call) bool { return call.Time.Sub(calls[0].Time) > time.Second }); early < 0 {
			return fmt.Errorf("there were %d calls", len(calls))
		}
		return nil
	})
	if early > 15 {
		env.T.Errorf("retries do not back off: there were %d calls in a second", early)
	}
}

func TestIssuerSaysWhenKMSRefusesToSign(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.AccessDenied})
	env.ExpectRequestWaits("web", "ca")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "SigningRefused", "kms:Sign")
	denial.Remove()
	env.WaitIssued("web")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
}

func TestRefusalIsLiftedThoughItsRequestIsGone(t *testing.T) {
	env := harness.Shared(t)
	issuer, key := env.ReadyIssuer("ca")
	denial := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "Sign", Key: key.ARN}, Error: localkms.AccessDenied})
	env.ExpectRequestWaits("web", "ca")
	env.WaitCondition(issuer.Ref(), "Stalled", "True", "SigningRefused")
	env.DeleteAndWait("certificaterequest/web")
	env.Barrier()
	denial.Remove()
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")
}

func TestRequestsAreSignedConcurrently(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	const count = 8

	for i := range count {
		env.Request(fmt.Sprint("web", i), "ca", harness.CSR(t, "a.example.com"))
	}
	gate.WaitFor(count)
	gate.Release()

	for i := range count {
		env.WaitIssued(fmt.Sprint("web", i))
	}
	harness.ExpectEqual(t, "the count of signatures, the root's included", env.Signatures(key), 1+count)
}

func TestWritesByOthersCauseNoSecondSignatureAndSurvive(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := env.Request("web", "ca", harness.CSR(t, "a.example.com")).Ref()
	gate.WaitFor(1)

	before := env.AddCondition(ref, harness.Condition{Type: "Audited", Status: "True", Reason: "Checked", Message: "by another controller"})
	// These edits straddle our write, so some reach the controller as stale, unsigned copies.
	for i := range 20 {
		if i == 5 {
			gate.Release()
		}
		env.Patch(ref, fmt.Sprintf("metadata: {labels: {edit: '%d'}}", i))
	}

	env.WaitIssued("web").Verify(t)
	after := env.Get(ref)
	harness.ExpectEqual(t, "the Audited condition", after.Condition("Audited"), before.Condition("Audited"))
	harness.ExpectEqual(t, "the Approved condition", after.Condition("Approved"), before.Condition("Approved"))
	expectUntouched(env, after)
	harness.ExpectEqual(t, "the count of signatures for the root, this and the later request", env.Signatures(key), 3)
}

func TestUnwrittenCertificateOfADistrustedKeyIsNeverPublished(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	issuer, oldKey := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(oldKey)
	ref := env.Request("web", "ca", harness.CSR(t, "a.example.com")).Ref()
	gate.WaitFor(1)

	env.Patch(ref, "metadata: {labels: {edit: conflict}}")
	newKey := env.Key()
	env.Patch(issuer.Ref(), "spec: {keyId: "+newKey.ARN+", rotation: {overlap: 0s}, "+harness.Distrusting(oldKey)+"}")
	env.WaitEvent(issuer.Ref(), "RotationCompleted")
	gate.Release()
	harness.Must(t, harness.SignedWith(env.WaitIssued("web").Leaf, newKey))
}

func TestUnwrittenCertificateThatHasAgedIsSignedAgain(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := env.Request("web", "ca", harness.CSR(t, "a.example.com"), "duration: 30s").Ref()
	gate.WaitFor(1)

	env.Patch(ref, "metadata: {labels: {edit: conflict}}")
	harness.WaitPast(time.Now().Add(7 * time.Second)) // the age at which it is too old
	released := time.Now().Truncate(time.Second)
	gate.Release()
	if signed := env.WaitIssued("web").Leaf.NotAfter.Add(-30 * time.Second); signed.Before(released) {
		t.Errorf("the certificate was signed at %s, before %s", signed, released)
	}
}

func TestRequestFinishedByAnotherWriterDuringSigningIsNotOverwritten(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := env.Request("web", "ca", harness.CSR(t, "a.example.com")).Ref()
	gate.WaitFor(1)

	finished := env.AddCondition(ref, harness.Condition{Type: "Ready", Status: "True", Reason: "Issued", Message: "by an earlier leader"})
	gate.Release()

	expectUntouched(env, finished)
}

func TestRequestMadeAgainDuringSigningGetsItsOwnKey(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := env.Request("web", "ca", harness.CSR(t, "old.example.com")).Ref()
	gate.WaitFor(1)

	env.Delete(ref)
	newKey := harness.NewKey(t)
	env.Request("web", "ca", harness.CSRFrom(t, &x509.CertificateRequest{DNSNames: []string{"new.example.com"}}, newKey))
	env.WaitCondition(ref, "Approved", "True", "")
	gate.Release()

	harness.ExpectKey(t, env.WaitIssued("web").Leaf, newKey)
	expectUntouched(env, env.Get(ref))
}

func TestRequestDeletedDuringSigningStaysDeleted(t *testing.T) {
	env := harness.Exclusive(t, harness.PatientController)
	_, key := env.ReadyIssuer("ca")
	gate := env.HoldSignatures(key)
	ref := env.Request("web", "ca", harness.CSR(t, "a.example.com")).Ref()
	gate.WaitFor(1)

	env.Delete(ref)
	gate.Release()

	expectUntouched(env)
	harness.ExpectEqual(t, "the count of requests, the later one included", len(env.List("certificaterequests")), 1)
	harness.ExpectEqual(t, "the count of signatures for the root, this and the later request", env.Signatures(key), 3)
}

func TestCertificateCostsOneKMSCallOneWriteAndNoRead(t *testing.T) {
	harness.Timed(t, harness.Options{Flags: []string{harness.WithoutLease}}, func(t harness.T, env *harness.Env) {
		env.ReadyIssuer("ca")
		env.WaitEvent("kmsissuer/ca", "CAIssued")
		env.WaitEvent("kmsissuer/ca", "Issued")
		env.Issue("warm-up", "ca", harness.CSR(t, "a.example.com"))
		env.KMS.ResetCalls()
		apiCalls := env.RecordAPICalls()
		const count = 50

		for i := range count {
			env.Request(fmt.Sprint("web", i), "ca", harness.CSR(t, "a.example.com"))
		}
		for i := range count {
			env.WaitIssued(fmt.Sprint("web", i))
		}
		env.WaitForCounts("kmsissuer/ca", harness.Counts{Total: count + 1})
		env.Controller.Stop()

		harness.ExpectEqual(t, "the count of KMS calls", env.KMS.Count(localkms.Match{}), count)
		harness.Eventually(t, "one status write for each request, and no other call", func() error {
			tally := map[string]int{}
			for _, call := range apiCalls() {
				if !call.Routine() && !call.IsCountWrite() {
					tally[fmt.Sprint(call.Verb, " ", call.Resource, " ", call.Code)]++
				}
			}
			if len(tally) != 1 || tally["patch certificaterequests/status 200"] != count {
				return fmt.Errorf("the calls were %v", tally)
			}
			return nil
		})
		harness.Must(t, harness.CheckCountWrites(apiCalls()))
	})
}
