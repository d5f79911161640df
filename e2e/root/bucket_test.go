package root

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// rootWithBucket also gives the key of its CRL, less the extension.
func rootWithBucket(t *testing.T) (root *harness.Root, bucket *localkms.Bucket, list string) {
	kms := startKMS(t)
	bucket = kms.CreateBucket("pki", localkms.BucketOptions{Region: "us-east-2"})
	root = harness.NewRoot(t, kms).Create("Example Root", "--s3-url", bucket.URL("prod"), "--crl-url", "http://cdn.test/")
	return root, bucket, strings.TrimSuffix(bucket.Keys("prod/crl/")[0], ".crl")
}

func expectUploaded(root *harness.Root, bucket *localkms.Bucket, list string) {
	root.T.Helper()
	for key, want := range map[string][]byte{
		list + ".crl": root.CRL().Raw, list + ".pem": root.File("root.crl"), "prod/ca/" + path.Base(list) + ".pem": root.File("root.pem"),
	} {
		got, _ := bucket.Get(key)
		harness.ExpectEqual(root.T, key, got, want)
	}
}

func TestEachCRLIsUploadedWithTheRoot(t *testing.T) {
	root, bucket, list := rootWithBucket(t)
	expectUploaded(root, bucket, list)
	cert := sign(root, newCSR(t))[0]
	harness.ExpectEqual(t, "the CRL URLs", cert.CRLDistributionPoints, []string{"http://cdn.test/crl/" + path.Base(list) + ".crl"})

	bucket.Put(list+".pem", []byte("damaged"))
	for _, fault := range []localkms.Fault{{Error: localkms.SlowDown}, {Error: localkms.ConditionalConflict, Skip: 1}, {LoseReply: true, Skip: 2}} {
		fault.Match, fault.Times = localkms.Match{Operation: "PutObject"}, 1
		root.KMS.Inject(fault)
	}
	revoke(root, cert)
	expectUploaded(root, bucket, list)

	misspelt := harness.NewRoot(t, root.KMS)
	expectRefusal(misspelt, nil, "create --common-name Root --s3-url s3://pik --key-id "+misspelt.Key.ARN, "check the bucket's name")
}

func TestAnOlderListNeverReplacesANewerOne(t *testing.T) {
	root, bucket, list := rootWithBucket(t)
	first, second := sign(root, newCSR(t))[0], sign(root, newCSR(t))[0]
	stale := copyOf(root)
	revoke(root, first)

	expectRefusal(stale, nil, "crl --yes", "is a stale copy", "s3://pki/"+list+".crl")
	twin := *root
	twin.Dir = path.Join(harness.TempDir(t), "root")
	printed, err := harness.Output(twin.Command(nil, "create", "--key-id", root.Key.ARN, "--common-name", "Example Root", "--duration", "24h", "--s3-url", bucket.URL("prod")))
	harness.ExpectContains(t, fmt.Sprint(err), "a root is never replaced")
	harness.ExpectEqual(t, "what a second create printed and stored", []int{len(printed), len(filesOf(&twin))}, []int{0, 0})
	expectUploaded(root, bucket, list)

	// The newer list arrives between a colleague's read and write.
	racing, older := copyOf(root), root.CRL().Raw
	revoke(root, second)
	newer := root.CRL().Raw
	bucket.Put(list+".crl", older)
	root.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "PutObject"}, Times: 1, Before: func(localkms.Call) { bucket.Put(list+".crl", newer) }})
	_, err = harness.Output(racing.Command(nil, "crl", "--yes"))
	harness.ExpectContains(t, fmt.Sprint(err), "not in the bucket", "is a stale copy")
	expectUploaded(root, bucket, list)
}

func TestARevocationIsSignedAndPrintedWhileTheBucketRefusesIt(t *testing.T) {
	root, bucket, list := rootWithBucket(t)
	cert := sign(root, newCSR(t))[0]
	denied := root.KMS.Inject(localkms.Fault{Match: localkms.Match{Bucket: bucket.Name}, Error: localkms.AccessDenied})

	printed, err := harness.Output(root.Command(harness.CertsPEM(cert), "revoke", "-", "--yes"))

	harness.ExpectContains(t, fmt.Sprint(err), "exit status 1", "the CRL is in the folder, but not in the bucket", "root crl")
	harness.ExpectEqual(t, "what was printed", printed, string(root.File("root.crl")))
	expectRevoked(root, cert)
	denied.Remove()
	revoke(root, cert)
	expectUploaded(root, bucket, list)
}
