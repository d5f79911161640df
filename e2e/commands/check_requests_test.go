package commands

import (
	"fmt"
	"path"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestCheckNamesMistakesInIssuerRef(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	env.ReadyIssuer("ca")
	env.ReadyIssuer("kmsclusterissuer/company")
	env.ReadyIssuer("both")
	env.Apply("{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: both}, spec: {selfSigned: {}}}")
	const ca, company = "kind: KMSIssuer, name: ca}", "kind: KMSClusterIssuer, name: company}"
	rows := []struct{ name, issuerRef, cause, fix string }{
		{"no-kind", "{group: " + harness.Group + ", name: ca}", "has no kind", ca},
		{"their-kind", "{group: " + harness.Group + ", kind: ClusterIssuer, name: company}", `"ClusterIssuer" is unknown`, company},
		{"other-kind", "{group: " + harness.Group + ", kind: KMSIssuer, name: company}", "was not found", company},
		{"only-name", "{name: ca}", "cert-manager's own Issuer, which does not exist", ca},
		{"no-group", "{kind: ClusterIssuer, name: company}", "cert-manager's own ClusterIssuer", company},
		{"bad-group", "{group: cert-manager.skyscanner.com, kind: KMSIssuer, name: ca}", "is not ours", ca},
	}
	for _, row := range rows {
		env.Certificate(row.name, "ca", "dnsNames: [a.test]", "issuerRef: "+row.issuerRef)
	}
	// cert-manager's webhook would refuse this one.
	unvalidated := env.NewNamespace()
	unvalidated.DisableValidation()
	unvalidated.UnapprovedRequest("lone", "ca", harness.CSR(t, "a.test"), "issuerRef: {kind: KMSClusterIssuer, name: company}")
	env.Certificate("theirs", "ca", "dnsNames: [a.test]", "issuerRef: {name: both}")
	env.Certificate("foreign", "ca", "dnsNames: [a.test]", "issuerRef: {group: example.com, kind: Vault, name: ca}")

	report := env.CheckJSON()
	for _, row := range rows {
		report.Expect("fail", "Certificate $NS/"+row.name, row.cause, "use issuerRef: {group: "+harness.Group, row.fix)
	}
	report.Expect("fail", "CertificateRequest "+unvalidated.Namespace+"/lone", "has no group", company)
	report.ExpectNothingAbout("/theirs", "/foreign")

	// The controller may not list cert-manager's own issuers.
	env.CheckJSONAs(harness.ControllerOptions{}).Expect("warn", "Certificate $NS/only-name", "may not exist", ca)
}

// cert-manager's webhook is on here, so none of these is ever approved.
func TestRequestWithAMissingOrUnknownKindIsToldSo(t *testing.T) {
	env := harness.Shared(t)
	_, key := env.ReadyIssuer("ca")

	env.Request("no-kind", "ca", harness.CSR(t, "a.test"), "issuerRef: {group: "+harness.Group+", name: ca}")
	env.Certificate("web", "ClusterIssuer/ca", "dnsNames: [a.test]")

	told := env.WaitNotReady("certificaterequest/no-kind", "Pending", "issuerRef has no kind", "use KMSIssuer or KMSClusterIssuer")
	failed := env.WaitFailed("web-1", `"ClusterIssuer" is unknown`)
	harness.ExpectEqual(t, "Approved", failed.Condition("Approved").Status, "")
	env.WaitCondition("certificate/web", "Issuing", "False", "Failed", `"ClusterIssuer" is unknown`)
	env.ExpectNoMoreSignatures(key, 1)
	env.ExpectUnchanged(told)

	env.Certificate("web", "ca", "dnsNames: [a.test]")
	env.WaitCertificate("web").Verify(t)
}

func TestCheckNamesStuckAndFailedRequests(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	issuer, _ := env.ReadyIssuer("ca", "policy: {allowedDNSNames: [a.test]}")
	env.WaitNotReady(env.Issuer("broken", "alias/missing").Ref(), "KeyUnavailable")
	csr := harness.CSR(t, "a.test")
	env.Issue("issued", "ca", csr)
	env.ExpectRequestWaits("pending", "broken")
	env.UnapprovedRequest("unapproved", "ca", csr)
	env.UnapprovedRequest("denied", "ca", csr)
	env.Deny("denied")
	env.WaitNotReady("certificaterequest/denied", "Denied")
	env.Certificate("web", "ca", "dnsNames: [b.test]")
	env.WaitFailed("web-1")
	env.Request("old", "ca", harness.CSR(t, "b.test"))
	env.WaitFailed("old")
	for _, name := range []string{"web-1", "old"} {
		env.Patch("certificaterequest/"+name, "status: {failureTime: '2020-01-01T00:00:00Z'}", "status")
	}
	env.Controller.Stop()
	env.UnapprovedRequest("unanswered", "ca", csr)
	env.Approve("unanswered")
	kubernetes := harness.KubeCSR{Signer: harness.SignerNameOf(issuer)}.Decide(env, "approve")
	noisy := env.NewNamespace()
	for index := range 23 {
		noisy.UnapprovedRequest(fmt.Sprint("lost", index), "ca", csr)
	}

	report := env.CheckJSON("--stuck-after=0s")
	report.Expect("fail", "CertificateRequest $NS/pending", "is pending", "alias/missing")
	report.Expect("fail", "CertificateRequest $NS/unapproved", "for approval")
	report.Expect("fail", "CertificateRequest $NS/denied", "Denied by the test")
	report.Expect("fail", "CertificateRequest $NS/web-1", "it failed", "allowedDNSNames")
	report.Expect("warn", "CertificateRequest $NS/old", "it failed", "allowedDNSNames")
	report.Expect("fail", "CertificateRequest $NS/unanswered", "make sure that the controller runs")
	report.Expect("fail", "CertificateSigningRequest "+path.Base(kubernetes), "for an answer")
	report.Expect("fail", "requests", "3 more in "+noisy.Namespace)
	report.ExpectNothingAbout("/issued")

	env.CheckJSON("--stuck-after=1h").Expect("warn", "CertificateRequest $NS/unapproved", "for approval")
}
