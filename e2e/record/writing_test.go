package record

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

var writes = localkms.Match{Bucket: bucketName, Operation: "PutObject"}

func TestNothingIsPublishedBeforeItIsRecorded(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	bucket := env.KMS.CreateBucket(bucketName, localkms.BucketOptions{ObjectLock: true})
	// That must not drop the checksum that Object Lock needs.
	startController(env, []string{"AWS_REQUEST_CHECKSUM_CALCULATION=WHEN_REQUIRED"}, recordURL)
	csr := harness.CSR(t, "web.test")
	waits := func(name string) {
		t.Helper()
		request := env.WaitNotReady(env.Request(name, "ca", csr).Ref(), "Pending", "waiting for the record", recordURL)
		harness.ExpectEqual(t, "the certificate of a waiting request", request.Str("status.certificate"), "")
	}
	signedFor := func(name string) int {
		return len(having(linesIn(t, bucket), "request", "CertificateRequest "+env.Namespace+"/"+name))
	}

	t.Log("a CA waits, and is signed once")
	denial := env.KMS.Inject(localkms.Fault{Match: writes, Error: localkms.AccessDenied})
	key := env.Key()
	issuer := env.Issuer("ca", key.ARN)
	issuer = env.WaitNotReady(issuer.Ref(), "RecordUnavailable", "allow s3:PutObject")
	harness.ExpectEqual(t, "the certificate of a waiting CA", issuer.Str("status.certificate"), "")
	denial.Remove()
	expectRecorded(t, bucket, env.WaitReady(issuer.Ref()).Cert("status.certificate"))
	harness.ExpectEqual(t, "the signatures for the CA", env.Signatures(key), 1)

	t.Log("a fault that passes costs no signature and no second line")
	for i, fault := range []localkms.Fault{
		{Error: localkms.ConditionalConflict}, {Error: localkms.PreconditionFailed}, {Error: localkms.SlowDown}, {LoseReply: true},
	} {
		fault.Match, fault.Times = writes, 2
		injected := env.KMS.Inject(fault)
		expectRecorded(t, bucket, env.Issue(fmt.Sprint("fault-", i), "ca", csr).Leaf)
		harness.ExpectEqual(t, "the writes that met the fault", injected.Hits(), 2)
	}
	harness.ExpectEqual(t, "the signatures", env.Signatures(key), 5)

	t.Log("through an outage requests wait, and a revocation goes on")
	env.Patch(issuer.Ref(), "{spec: {"+harness.WithCRL("crl")+"}}")
	env.WaitForCRLs("crl", 1)
	leaked := env.Issue("leaked", "ca", csr).Leaf
	outage := env.KMS.Inject(bucket.Outage())
	waits("signed")
	env.Controller.WaitMetric(1, "kms_issuer_record_failing")
	before := env.Signatures(key)
	waits("unsigned")
	harness.ExpectEqual(t, "the signatures since the record failed", env.Signatures(key), before)
	env.Revoke("ca", leaked)
	env.WaitForCRLs("crl", 1, leaked)
	outage.Remove()
	for _, name := range []string{"signed", "unsigned"} {
		expectRecorded(t, bucket, env.WaitIssued(name).Leaf)
		harness.ExpectEqual(t, "the certificates signed for "+name, signedFor(name), 1)
	}
	revoked := having(linesIn(t, bucket), "message", "certificate revoked")
	harness.ExpectEqual(t, "the revoked serials", column(revoked, "serial"), []string{serialOf(leaked)})
	env.Controller.WaitMetric(0, "kms_issuer_record_failing")

	t.Log("the next leader records a revocation that a crash kept from the record")
	forgotten := env.Issue("forgotten", "ca", harness.CSR(t, "web.test")).Leaf
	outage = env.KMS.Inject(bucket.Outage())
	env.Revoke("ca", forgotten, "reason: keyCompromise")
	env.Controller.Kill()
	outage.Remove()
	env.Controller.Crash()
	waitUntilFound(t, bucket, env.WaitForCRLs("crl", 1, forgotten)[0])
	rows := history(env, nil, "-o", "json", "--serial", serialOf(forgotten)).rows(t, 0)
	harness.ExpectEqual(t, "its reason", column(rows, "reason"), []string{"it was revoked: keyCompromise"})

	t.Log("a certificate that waited is signed again under a new policy")
	outage = env.KMS.Inject(bucket.Outage())
	waits("edited")
	env.Patch(issuer.Ref(), `{spec: {policy: {allowedDNSNames: ["*.test"]}}}`)
	env.WaitReady(issuer.Ref())
	outage.Remove()
	expectRecorded(t, bucket, env.WaitIssued("edited").Leaf)
	harness.ExpectEqual(t, "the certificates signed for it", signedFor("edited"), 2)

	t.Log("a crash before or after the write leaves nothing published that is not recorded")
	for name, stored := range map[string]int{"unwritten": 0, "unanswered": 1} {
		env.Issue("before-"+name, "ca", csr)
		env.Controller.WaitMetric(0, "kms_issuer_record_waiting_lines")
		lost := env.KMS.Inject(localkms.Fault{Match: writes, LoseReply: true})
		hung := env.KMS.Inject(localkms.Fault{Match: writes, Skip: stored, Hang: true})
		request := env.Request(name, "ca", csr)
		harness.WaitForHits(t, hung, 1)
		env.Controller.Kill()
		harness.ExpectEqual(t, "the certificate at the crash", env.Get(request.Ref()).Str("status.certificate"), "")
		lost.Remove()
		hung.Remove()
		env.Controller.Crash()
		expectRecorded(t, bucket, env.WaitIssued(name).Leaf)
	}
	harness.ExpectEqual(t, "the lines of the two", []int{signedFor("unwritten"), signedFor("unanswered")}, []int{1, 2})
}

func TestSecondBucketStandsInForARealServerWithObjectLock(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	first := env.RealBucket(bucketName)
	configure(t, first, "versioning", "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>")
	configure(t, first, "object-lock", `<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled>
		<Rule><DefaultRetention><Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule></ObjectLockConfiguration>`)
	objects := func() []string { return withoutRevocations(first.Keys("record/")) }
	second := env.KMS.CreateBucket("second", localkms.BucketOptions{Region: harness.SecondRegion})
	// A server that has just started may refuse its first write, so the second bucket comes later.
	startController(env, nil, recordURL)
	issuer, _ := env.ReadyIssuer("ca")
	env.Controller.Stop()
	startController(env, nil, recordURL, second.URL("record"))
	csr := harness.CSR(t, "web.test")
	serials := []string{serialOf(issuer.Cert("status.certificate")), serialOf(env.Issue("first", "ca", csr).Leaf)}
	harness.ExpectEqual(t, "the objects in each bucket", []int{len(objects()), len(second.Keys(""))}, []int{2, 0})
	retention, err := harness.HTTPGet(first.Endpoint() + "/" + bucketName + "/" + objects()[1] + "?retention")
	harness.Must(t, err)
	harness.ExpectContains(t, retention, "COMPLIANCE")

	lost := env.KMS.Inject(localkms.Fault{Match: writes, LoseReply: true})
	inBoth := env.Issue("in-both", "ca", csr).Leaf
	lost.Remove()
	outage := env.KMS.Inject(localkms.Fault{Match: writes, Error: localkms.SlowDown})
	inSecond := env.Issue("in-second", "ca", csr).Leaf
	outage.Remove()
	expectRecorded(t, second, inBoth)
	expectRecorded(t, second, inSecond)
	harness.ExpectEqual(t, "the objects in the first bucket", len(objects()), 3)

	// Only the first bucket's own answer can tell that this write is stored.
	outage = env.KMS.Inject(second.Outage())
	env.KMS.Inject(localkms.Fault{Match: writes, LoseReply: true, Times: 1})
	last := env.Issue("last", "ca", csr).Leaf
	outage.Remove()
	harness.ExpectEqual(t, "the objects in the first bucket", len(objects()), 4)

	rows := history(env, nil, "-o", "json", "--record-url", recordURL, "--record-url", second.URL("record")).rows(t, 0)
	harness.ExpectEqual(t, "the history", column(rows, "serial"), append(serials, serialOf(inBoth), serialOf(inSecond), serialOf(last)))
	env.CheckJSON("--record-url", recordURL).Expect("ok", "record "+recordURL, "can be written")
	harness.ExpectEqual(t, "the objects after check", len(objects()), 4)
}

func configure(t *testing.T, bucket *harness.RealBucket, setting, document string) {
	request, err := http.NewRequest(http.MethodPut, bucket.Endpoint()+"/"+bucket.Name+"?"+setting, strings.NewReader(document))
	harness.Must(t, err)
	response, err := http.DefaultClient.Do(request)
	harness.Must(t, err)
	harness.Must(t, response.Body.Close())
	harness.ExpectEqual(t, "the answer to "+setting, response.StatusCode, http.StatusOK)
}
