package record

import (
	"context"
	"crypto/x509"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// policyInManual gives the policy that has a statement with this Sid.
func policyInManual(t *testing.T, sid string) string {
	page := harness.ReadFile(t, "docs/how-to/record.md")
	for _, block := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if strings.Contains(block[1], `"Sid": "`+sid+`"`) {
			return block[1]
		}
	}
	t.Fatalf("the manual has no policy with the Sid %s", sid)
	return ""
}

func TestHistoryListsAllThatWasSignedWithTheManualsPolicies(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	bucket := env.KMS.CreateBucket(bucketName, localkms.BucketOptions{ObjectLock: true, PageSize: 2, Policy: policyInManual(t, "WriteOnce")})
	withKMS := strings.Replace(policyInManual(t, "AddToTheRecord"), `"Statement": [`, `"Statement": [{"Effect": "Allow", "Action": "kms:*", "Resource": "*"},`, 1)
	writer := env.KMS.Env(env.KMS.AddUser(localkms.Identity{Name: "writer", Policy: withKMS}))
	reader := env.KMS.Env(env.KMS.AddUser(localkms.Identity{Name: "reader", Policy: policyInManual(t, "ReadTheRecord")}))
	startController(env, writer, recordURL)

	env.ReadyIssuer("root")
	env.ReadyIssuer("ca", harness.ChildOf("root"), harness.WithCRL("crl"))
	env.Certificate("api", "ca", "dnsNames: [api.test]")
	first := env.WaitCertificate("api").Leaf
	second := env.RenewCertificate("api").Leaf
	other := env.Issue("other", "ca", harness.CSR(t, "other.test")).Leaf
	env.Revoke("ca", other, "reason: keyCompromise")
	crl := env.WaitForCRLs("crl", 1, other)[0]
	env.WaitNotReady(env.Issuer("outside", env.Key().ARN, "externalCA: {}").Ref(), "AwaitingChain")
	env.Controller.Restart()
	waitUntilFound(t, bucket, crl)
	env.Controller.Stop()

	t.Log("each audit line is in the record, with what was signed")
	lines := linesIn(t, bucket)
	for _, audit := range env.Controller.AuditLines() {
		delete(audit, "timestamp")
		delete(audit, "level")
		delete(audit, "target")
		delete(audit, "reconcile")
		matching := having(lines, "cluster", "prod-1")
		for field, value := range audit {
			matching = having(matching, field, value)
		}
		if len(having(matching, "namespace", env.Namespace)) != 1 {
			t.Errorf("expected one line with %v", audit)
		}
	}
	crls := having(lines, "message", "CRL signed")
	harness.ExpectEqual(t, "the last CRL", crls[len(crls)-1].der(t), crl.Raw)
	request, err := x509.ParseCertificateRequest(having(lines, "message", "CSR signed")[0].der(t))
	harness.Must(t, err)
	harness.Must(t, request.CheckSignature())
	reference := harness.ReadFile(t, "docs/reference/record.md")
	for _, one := range lines {
		for field := range one {
			harness.ExpectContains(t, reference, "`"+field+"`")
		}
	}

	t.Log("the filters")
	list := func(args ...string) []line { return history(env, reader, append(args, "-o", "json")...).rows(t, 0) }
	all, leaves := column(list(), "serial"), []string{serialOf(first), serialOf(second), serialOf(other)}
	harness.ExpectEqual(t, "the history after the two CAs", all[2:], leaves)
	signedOn := fmt.Sprintf("%.10s", list()[0]["signedAt"])
	for filter, want := range map[string][]string{
		"--name API.test": leaves[:2], "--name api": leaves[:2], "--serial " + strings.ToUpper(leaves[0]): leaves[:1],
		"--key-sha256 " + harness.KeyFingerprint(other): leaves[2:], "--cluster prod-1 -n " + env.Namespace: all,
		"--since " + signedOn + " --until 0s": all, "--since 1d -A": all,
		"--cluster prod-2": nil, "-n elsewhere": nil, "--until 1d": nil, "--since " + time.Now().Add(time.Hour).Format(time.RFC3339): nil,
	} {
		harness.ExpectEqual(t, "the history with "+filter, column(list(strings.Fields(filter)...), "serial"), want)
	}

	t.Log("the formats are those of certificates")
	text, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}, "certificates", "-n", env.Namespace, "--serial", leaves[1], "-o", "json"))
	harness.Must(t, err)
	inCluster, recorded := result{stdout: text}.rows(t, 0)[0], list("--serial", leaves[1])[0]
	for field, value := range inCluster {
		harness.ExpectEqual(t, "the field "+field, recorded[field], value)
	}
	revoked := list("--serial", leaves[2])[0]
	harness.ExpectEqual(t, "the revoked one", []any{revoked["state"], revoked["reason"]}, []any{"revoked", "it was revoked: keyCompromise"})
	cells, err := csv.NewReader(strings.NewReader(history(env, reader, "-o", "csv").stdout)).ReadAll()
	harness.Must(t, err)
	harness.ExpectEqual(t, "a cell", cells[5][slices.Index(cells[0], "cluster")], "prod-1")
	table := history(env, reader)
	harness.ExpectContains(t, table.stdout, "SIGNED", "CLUSTER", "DNS:api.test", "revoked")
	harness.ExpectEqual(t, "what goes to standard error in a pipe", table.stderr, "")
	harness.ExpectContains(t, onTerminal(t, historyCommand(env, append(reader, "TERM=xterm"))), "Reading the record")

	t.Log("check tries the right to write")
	env.CheckJSONAs(harness.ControllerOptions{Env: writer}, "--record-url", recordURL).Expect("ok", "record "+recordURL, "can be written")
	env.CheckJSONAs(harness.ControllerOptions{Env: reader}, "--record-url", recordURL).Expect("fail", "record "+recordURL, "allow s3:PutObject")
	harness.ExpectEqual(t, "the lines after check", len(linesIn(t, bucket)), len(lines))

	t.Log("a delete marker or a newer version hides nothing, and a slow bucket is asked again")
	keys := withoutRevocations(bucket.Keys("record/"))
	bucket.Delete(keys[0])
	bucket.Put(keys[1], nil)
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "ListObjectVersions"}, Error: localkms.SlowDown, Skip: 1, Times: 2})
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "GetObject"}, LoseReply: true, Times: 2})
	harness.ExpectEqual(t, "the history", column(list(), "serial"), all)

	t.Log("what cannot be read fails the command, and stops nothing else")
	for args, message := range map[string]string{
		"--record-url s3://" + bucketName + "/recrod": "there is no record at",
		"--since 1d --record-url s3://" + bucketName:  "there is no record at",
		"--record-url s3://absent/record":             "NoSuchBucket",
		"--since 1d --until 2d":                       "--since is after --until",
	} {
		failed := history(env, nil, strings.Fields(args)...)
		harness.ExpectEqual(t, "the exit code with "+args, failed.code, 1)
		harness.ExpectContains(t, failed.stderr, message)
	}
	mistyped := history(env, reader, "-o", "json", "--record-url", recordURL+","+recordURL+"s")
	harness.ExpectEqual(t, "the history beside an empty prefix", column(mistyped.rows(t, 0), "serial"), all)
	harness.ExpectContains(t, mistyped.stderr, "Warning: there is no record at "+recordURL+"s;")
	harness.ExpectEqual(t, "the history of days to come", len(list("--since", "2999-01-01")), 0)
	harness.ExpectContains(t, history(env, writer).stderr, "allow s3:ListBucketVersions")
	bucket.Put(keys[2]+".junk", []byte("not JSON\n"))
	env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "GetObject", Object: keys[0]}, Error: localkms.AccessDenied})
	partial := history(env, reader, "-o", "json")
	harness.ExpectEqual(t, "what can still be read", column(partial.rows(t, 1), "serial"), all[1:])
	harness.ExpectContains(t, partial.stderr, keys[0], keys[2]+".junk: line 1", "incomplete")
}

func TestCloudTrailShowsWhatTheRecordDoesNotExplain(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	bucket := env.KMS.CreateBucket(bucketName, localkms.BucketOptions{ObjectLock: true})
	startController(env, nil, recordURL)
	key := env.ReplicatedKey("alias/ca")
	env.WaitReady(env.Issuer("ca", key.ARN, harness.WithCRL("crl"), "failoverRegions: ["+harness.SecondRegion+"]").Ref())
	env.WaitNotReady(env.Issuer("outside", env.Key().ARN, "externalCA: {}").Ref(), "AwaitingChain")
	leaf := env.Issue("web", "ca", harness.CSR(t, "web.test")).Leaf
	env.Revoke("ca", leaf)
	compare := func(code int) (rows []line, stderr string) {
		t.Helper()
		dir := t.TempDir()
		harness.Must(t, env.KMS.WriteCloudTrail(dir))
		compared := history(env, nil, "--cloudtrail", dir, "-o", "json")
		return compared.rows(t, code), compared.stderr
	}
	stop := func() {
		env.Controller.WaitMetric(0, "kms_issuer_record_waiting_lines")
		env.Controller.Stop()
	}
	signAsSomeoneElse := func(arn, region string) (requestID string) {
		client := kms.New(kms.Options{
			Region: region, BaseEndpoint: aws.String(env.KMS.URL()), Credentials: credentials.NewStaticCredentialsProvider("someone", "dummy", ""),
		})
		_, err := client.Sign(context.Background(), &kms.SignInput{KeyId: &arn, Message: []byte("other"), SigningAlgorithm: "ECDSA_SHA_256"})
		harness.Must(t, err)
		calls := env.KMS.Calls(localkms.Match{Caller: "someone"})
		return calls[len(calls)-1].RequestID
	}

	t.Log("certificates, CRLs and CSRs are explained, and other keys are not looked at")
	stop()
	signAsSomeoneElse(env.Key().ARN, localkms.DefaultRegion)
	rows, stderr := compare(0)
	harness.ExpectEqual(t, "the findings", len(rows), 0)
	harness.ExpectContains(t, stderr, fmt.Sprintf("explains %d calls", env.KMS.Count(localkms.Match{Operation: "Sign"})-1), key.ARN)

	t.Log("a lost reply is unconfirmed, also when another region then signs")
	env.Controller.Start()
	lost := make(chan string, 1)
	env.KMS.Inject(localkms.Fault{
		Match: localkms.Match{Operation: "Sign", Key: key.ARN}, LoseReply: true, Times: 1, After: func(call localkms.Call) { lost <- call.RequestID },
	})
	env.Issue("lost", "ca", harness.CSR(t, "web.test"))
	lostID := <-lost
	stop()
	rows, _ = compare(1)
	harness.ExpectEqual(t, "the findings", [][]string{column(rows, "requestID"), column(rows, "state")}, [][]string{{lostID}, {"unconfirmed"}})

	t.Log("a call in a region that no line names is found, and a copied line does not explain one")
	inReplica := signAsSomeoneElse(strings.Replace(key.ARN, localkms.DefaultRegion, harness.ThirdRegion, 1), harness.ThirdRegion)
	covered := signAsSomeoneElse(key.ARN, localkms.DefaultRegion)
	genuine := expectRecorded(t, bucket, leaf)
	copied := maps.Clone(genuine)
	now := time.Now().UTC()
	copied["kms_request_id"], copied["timestamp"] = covered, now
	body, err := json.Marshal(copied)
	harness.Must(t, err)
	bucket.Put("record/date="+now.Format(time.DateOnly)+"/copied.jsonl", body)
	rows, stderr = compare(1)
	harness.ExpectEqual(t, "the count of findings", len(rows), 3)
	harness.ExpectEqual(t, "the unconfirmed", len(having(rows, "state", "unconfirmed")), 1)
	harness.ExpectEqual(t, "the caller in the replica", column(having(rows, "requestID", inReplica), "caller"), []string{"arn:aws:iam::" + localkms.DefaultAccount + ":user/someone"})
	harness.ExpectEqual(t, "the findings for a repeated signature", len(having(rows, "reason", "its line repeats a signature that another Sign made")), 1)
	harness.ExpectContains(t, stderr, "does not explain 3 of the")

	failed := history(env, nil, "--cloudtrail", t.TempDir())
	harness.ExpectEqual(t, "the exit code for an empty folder", failed.code, 1)
	harness.ExpectContains(t, failed.stderr, "has no .json or .json.gz file")
}
