package publishing

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// A reader gives the file at a path, from a bucket or from the public port.
type reader func(path string) (body []byte, exists bool)

// waitForFile waits until a file is these certificates in any order, with no blank line or other text.
func waitForFile(t *testing.T, read reader, path string, want ...*x509.Certificate) {
	t.Helper()
	harness.Eventually(t, path, func() error {
		body, exists := read(path)
		if !exists || !bytes.HasPrefix(body, []byte("-----BEGIN")) {
			return errors.New("it is missing, or no PEM")
		}
		got := harness.ParseCerts(t, body)
		isMissing := func(cert *x509.Certificate) bool { return !slices.ContainsFunc(got, cert.Equal) }
		if len(got) != len(want) || slices.ContainsFunc(want, isMissing) || !bytes.Equal(body, harness.CertsPEM(got...)) {
			return fmt.Errorf("it holds %d certificates:\n%s", len(got), body)
		}
		return nil
	})
}

func bundleIn(url string) string { return "trustBundle: {s3URL: '" + url + "'}" }

const parentOfChildren = "policy: {allowAnyName: true, allowedChildren: [$NS/child, $NS-child]}"

func TestBothFilesFollowAnIntermediateInEachKindOfBucket(t *testing.T) {
	env := harness.Shared(t)
	strict := env.KMS.CreateBucket("strict-"+env.Namespace, localkms.BucketOptions{ObjectLock: true, Region: "us-east-2"})
	seaweed := env.RealBucket("real-" + env.Namespace)
	for skip, code := range []string{localkms.ConditionalConflict, localkms.SlowDown} {
		env.KMS.Inject(localkms.Fault{Match: localkms.Match{Bucket: strict.Name, Operation: "PutObject"}, Error: code, Skip: skip, Times: 1})
	}
	for url, read := range map[string]reader{strict.URL("pki"): strict.Get, seaweed.URL("pki/"): seaweed.Get} {
		env := env.NewNamespace()
		parent, _ := env.ReadyIssuer("kmsclusterissuer/$NS", parentOfChildren, harness.WithCRL("$NS"))
		child, _ := env.ReadyIssuer("kmsclusterissuer/$NS-child", harness.ClusterParent, bundleIn(url))
		root, first := parent.Cert("status.certificate"), child.Cert("status.certificate")
		path := "pki/bundle/" + child.GetName()
		waitForFile(t, read, path+".pem", root)
		waitForFile(t, read, path+"-chain.pem", root, first)

		// The former intermediate stays for its certificates, until it is revoked.
		env.Patch(child.Ref(), "spec: {keyId: "+env.Key().ARN+", commonName: second}")
		second := env.WaitForNewCACertificate(child.Ref(), first)
		waitForFile(t, read, path+"-chain.pem", root, first, second)
		env.In(harness.ControllerNamespace).Revoke(parent.Ref(), first)
		env.LookAtKMSNow(child.Ref()) // in place of the files' next reading, which is up to a minute away
		waitForFile(t, read, path+"-chain.pem", root, second)
	}
}

func TestAStoredFileKeepsOnlyWhatLeadsToOurRoot(t *testing.T) {
	env := harness.Shared(t)
	bucket := env.KMS.CreateBucket(env.Namespace, localkms.BucketOptions{Versioned: true})
	root, stranger, key := harness.NewOutsideRoot(t, "root"), harness.NewOutsideRoot(t, "root"), env.Key()
	own, peer := root.Certify("own", key.Signer().Public()), root.Subordinate("other cluster").Cert
	path := "bundle/" + env.Namespace
	bucket.Put(path+".pem", harness.CertsPEM(root.Cert, stranger.Cert))
	// Another cluster writes between this one's read and its write.
	race := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Bucket: bucket.Name, Operation: "PutObject", Object: "-chain"}, Times: 1, Before: func(localkms.Call) {
		bucket.Put(path+"-chain.pem", harness.CertsPEM(root.Cert, peer, stranger.Cert, stranger.Subordinate("forged").Cert))
	}})
	issuer := env.WaitReady(env.Issuer("kmsclusterissuer/$NS", key.ARN, "commonName: own", harness.ExternalChain(own, root.Cert), bundleIn(bucket.URL(""))).Ref())
	waitForFile(t, bucket.Get, path+".pem", root.Cert)
	waitForFile(t, bucket.Get, path+"-chain.pem", root.Cert, own, peer)
	harness.ExpectEqual(t, "the races", race.Hits(), 1)

	written := len(bucket.Versions(path + "-chain"))
	bucket.Put(path+".pem", []byte("damaged"))
	env.LookAtKMSNow(issuer.Ref())
	waitForFile(t, bucket.Get, path+".pem", root.Cert)
	env.Barrier()
	harness.ExpectEqual(t, "the versions of the file that was right", len(bucket.Versions(path+"-chain")), written)
}

func TestANewRootWaitsForTheBucketAndTheOldOneSignsMeanwhile(t *testing.T) {
	env := harness.Shared(t)
	bucket := env.KMS.CreateBucket(env.Namespace, localkms.BucketOptions{})
	old, next, ref := env.Key(), env.Key(), "kmsclusterissuer/"+env.Namespace
	holds := func(keys ...*localkms.Key) {
		t.Helper()
		for _, ending := range []string{".pem", "-chain.pem"} {
			body, _ := bucket.Get("bundle/" + env.Namespace + ending)
			harness.Must(t, harness.HaveKeys(harness.ParseCerts(t, body), keys...))
		}
	}
	outage := env.KMS.Inject(bucket.Outage())
	env.Issuer(ref, old.ARN, bundleIn(bucket.URL("")), "{policy: {allowAnyName: true}, rotation: {overlap: 0s}}")
	env.WaitNotReady(ref, "TrustBundleUnpublished", "s3://"+bucket.Name)
	outage.Remove()
	env.WaitReady(ref)
	holds(old)

	outage = env.KMS.Inject(bucket.Outage())
	env.Patch(ref, "spec: {keyId: "+next.ARN+"}")
	env.WaitCondition(ref, "Ready", "True", "ChangeBlocked", "a new root waits", "s3://"+bucket.Name)
	env.ExpectSignerIs("during", ref, old)
	outage.Remove()
	env.WaitCondition(ref, "Ready", "True", "Issued")
	env.WaitForRoots(ref, old, next)
	holds(old, next)
	env.ExpectSignerIs("after", ref, next)
}

func TestAKMSIssuerWritesItsBundleOnlyWithCredentialsOfItsOwn(t *testing.T) {
	env := harness.Shared(t)
	bucket := env.KMS.CreateBucket(env.Namespace, localkms.BucketOptions{})
	issuer, _ := env.ReadyIssuer("ca", bundleIn(bucket.URL("")))
	env.WaitCondition(issuer.Ref(), "Stalled", "True", "InvalidSpec", "trustBundle.s3URL only with credentials of its own")
	harness.ExpectEqual(t, "the calls to the bucket", env.KMS.Count(localkms.Match{Bucket: bucket.Name}), 0)

	// Without s3:ListBucket, a missing file reads as forbidden.
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: env.Namespace, Actions: []string{"kms:*", "s3:GetObject", "s3:PutObject"}}))
	env.Patch(issuer.Ref(), "spec: {"+harness.OwnAWSSecret+"}")
	waitForFile(t, bucket.Get, "bundle/"+env.Namespace+"/ca-chain.pem", issuer.Cert("status.certificate"))
	harness.ExpectEqual(t, "the controller's calls", env.KMS.Count(localkms.Match{Bucket: bucket.Name, Caller: "controller"}), 0)
}
