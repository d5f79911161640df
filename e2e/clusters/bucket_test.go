package clusters

import (
	"crypto/x509"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// The rights that the manual asks for.
const bucketPolicy = `{"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Action": ["kms:GetPublicKey", "kms:Sign"], "Resource": "*"},
  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::%[1]s"},
  {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"],
   "Resource": ["arn:aws:s3:::%[1]s/pki/crl/*", "arn:aws:s3:::%[1]s/pki/ca/*", "arn:aws:s3:::%[1]s/pki/former/*"]}]}`

// teamBucket makes a bucket, and gives the namespace credentials for it.
func teamBucket(env *harness.Env) *localkms.Bucket {
	env.T.Helper()
	bucket := env.KMS.CreateBucket("pki-"+env.Namespace, localkms.BucketOptions{Versioned: true, PageSize: 3})
	env.ApplyAWSSecret(env.KMS.AddUser(localkms.Identity{Name: env.Namespace, Policy: fmt.Sprintf(bucketPolicy, bucket.Name)}))
	return bucket
}

// quickly publishes to the ConfigMap "crls", and to a bucket that is then read every 3 seconds.
func quickly(bucket *localkms.Bucket) string {
	return fmt.Sprintf("crl: {s3URL: %q, configMapName: crls, lifetime: 21s}", bucket.URL("pki"))
}

func TestAKMSIssuerNeedsCredentialsOfItsOwnForABucket(t *testing.T) {
	env := harness.Shared(t)
	bucket, key := teamBucket(env), env.Key()
	ca := env.Issuer("ca", key.ARN, inBucket(bucket.URL("pki"), "crls")).Ref()
	env.WaitNotReady(ca, "InvalidSpec", "crl.s3URL", "credentials of its own")
	harness.ExpectEqual(t, "the calls to S3", env.KMS.Count(localkms.Match{Bucket: bucket.Name}), 0)
	harness.ExpectContains(t, fmt.Sprint(env.DryRun(env.Manifest("other", inBucket("https://pki.example.com", "crls")))), "must be s3://BUCKET/PREFIX")

	env.Patch(ca, "spec: {"+harness.OwnAWSSecret+"}")
	id := crlID(env, ca)
	harness.LintCRL(t, waitForStored(t, bucket, "pki", id))
	harness.ExpectEqual(t, "the CRL's address", env.Get(ca).Str("status.crl.url"), bucket.URL("pki/crl/"+id+".crl"))
	harness.ExpectEqual(t, "the objects", bucket.Keys(""), []string{"pki/ca/" + id + ".pem", "pki/crl/" + id + ".crl", "pki/crl/" + id + ".pem"})

	// Certificates that were signed before may name the bucket.
	issued := env.Issue("web", "ca", harness.CSR(t, "web.test"))
	env.WaitReady(env.Patch(ca, "spec: {crl: {s3URL: null}}").Ref())
	env.Revoke("ca", issued.Leaf)
	waitForStored(t, bucket, "pki", id, issued.Leaf)
}

func TestOnlySignedListsUnderOurRootsAreTakenFromTheBucket(t *testing.T) {
	env := harness.Shared(t)
	bucket, key, root := teamBucket(env), env.Key(), harness.NewOutsideRoot(t, "root")
	own := root.Certify("ca", key.Signer().Public())
	ca := env.Issuer("ca", key.ARN, harness.OwnAWSSecret, quickly(bucket), harness.ExternalChain(own, root.Cert)).Ref()
	id := crlID(env, ca)
	issued := env.Issue("web", "ca", harness.CSR(t, "web.test"))
	empty := waitForStored(t, bucket, "pki", id)
	env.Revoke("ca", issued.Leaf)
	waitForStored(t, bucket, "pki", id, issued.Leaf)

	ofRoot, sibling, stranger := listOf(t, root, 1), root.Subordinate("sibling"), harness.NewOutsideRoot(t, "stranger")
	ofSibling := listOf(t, sibling, 2)
	upload(bucket, listOf(t, stranger, 1), stranger.Cert)
	impostor := stranger.Subordinate("impostor")
	upload(bucket, listOf(t, impostor, 1), impostor.Cert, root.Cert)
	upload(bucket, ofRoot, root.Cert)
	upload(bucket, ofSibling, sibling.Cert, root.Cert)
	waitForList(env, "crls", ofRoot)
	harness.ExpectEqual(t, "the lists in ca.crl", len(waitForList(env, "crls", ofSibling)), 3)

	// A forged list of the root, an older one of the sibling, and an older one of our own.
	forger := harness.NewOutsideRoot(t, "root", func(cert *x509.Certificate) { cert.SubjectKeyId = root.Cert.SubjectKeyId })
	upload(bucket, listOf(t, forger, 9, own), root.Cert)
	upload(bucket, listOf(t, sibling, 1), sibling.Cert, root.Cert)
	bucket.Put("pki/crl/"+id+".crl", empty.Raw)
	waitForStored(t, bucket, "pki", id, issued.Leaf)
	for cert, list := range map[*x509.Certificate]*x509.RevocationList{root.Cert: ofRoot, sibling.Cert: ofSibling} {
		harness.Eventually(t, "the list of "+cert.Subject.CommonName+" to be put back", func() error {
			if stored, _ := bucket.Get("pki/crl/" + idOf(cert) + ".crl"); !slices.Equal(stored, list.Raw) {
				return fmt.Errorf("it is not")
			}
			return nil
		})
		waitForList(env, "crls", list)
	}
	env.WaitReady(ca)

	// A revoked CA's list is not needed.
	upload(bucket, listOf(t, root, 2, sibling.Cert), root.Cert)
	env.WaitForCRLs("crls", 2, sibling.Cert)
	upload(bucket, listOf(t, root, 3, sibling.Cert, own), root.Cert)
	env.WaitNotReady(ca, "Revoked")
}

func TestListsThatDoNotFitAreNamed(t *testing.T) {
	env := harness.Shared(t)
	bucket, root := teamBucket(env), harness.NewOutsideRoot(t, "root")
	for name, entries := range map[string]int64{"short": 1, "long": 9800, "longest": 9900} {
		other := root.Subordinate(name)
		list := x509.RevocationList{Number: big.NewInt(1), ThisUpdate: time.Now(), NextUpdate: time.Now().Add(time.Hour)}
		for serial := range entries {
			list.RevokedCertificateEntries = append(list.RevokedCertificateEntries, entry(new(big.Int).Lsh(big.NewInt(serial+1), 144)))
		}
		upload(bucket, signList(t, other, list), other.Cert, root.Cert)
	}
	key := env.Key()
	chain := []*x509.Certificate{root.Certify("ca", key.Signer().Public()), root.Cert}
	ca := env.Issuer("kmsclusterissuer/$NS", key.ARN, inBucket(bucket.URL("pki"), "$NS"), external(chain, listOf(t, root, 1))).Ref()
	env.WaitCondition(ca, "Stalled", "True", "LimitExceeded", `leaves out the CRLs of "CN=longest"`)
	env.In(harness.ControllerNamespace).WaitForCRLs(env.Namespace, 4)
	env.WaitReady(ca)
}

func TestWhileS3IsDownOnlyAFirstListWaits(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	bucket, key, root := teamBucket(env), env.Key(), harness.NewOutsideRoot(t, "root")
	sibling := root.Subordinate("sibling")
	ofSibling := listOf(t, sibling, 1)
	upload(bucket, ofSibling, sibling.Cert, root.Cert)
	outage := env.KMS.Inject(bucket.Outage())
	chain := harness.ExternalChain(root.Certify("ca", key.Signer().Public()), root.Cert)
	ca := env.Issuer("ca", key.ARN, harness.OwnAWSSecret, quickly(bucket), chain).Ref()
	env.WaitNotReady(ca, "AwaitingCRL", "check that S3 can be reached")
	outage.Remove()
	id := crlID(env, ca)
	env.WaitFor(ca, "to record the other CA", func(issuer harness.Object) error {
		if others := fmt.Sprint(issuer.Field("status.crl.otherCAs")); others != "["+idOf(sibling.Cert)+"]" {
			return fmt.Errorf("it has %s", others)
		}
		return nil
	})
	waitForList(env, "crls", ofSibling)

	outage = env.KMS.Inject(bucket.Outage())
	env.Controller.Restart()
	env.WaitCondition(ca, "Reconciling", "True", "CRLUnpublished", "check that S3 can be reached")
	env.Controller.WaitMetric(1, "kms_issuer_crl_failing", `namespace="`+env.Namespace+`"`)
	issued := env.Issue("web", "ca", harness.CSR(t, "web.test"))
	env.Revoke("ca", issued.Leaf)
	revoking := env.WaitForCRLs("crls", 2, issued.Leaf)[0]
	env.WaitFor("configmap/crls", "to be renewed", func(object harness.Object) error {
		if parseLists(t, []byte(object.Str("data.ca.crl")))[0].Number.Cmp(revoking.Number) <= 0 {
			return fmt.Errorf("it is not")
		}
		return nil
	})
	outage.Remove()
	waitForStored(t, bucket, "pki", id, issued.Leaf)
}

func TestARebuiltClusterRenewsTheListsOfItsFormerKeys(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	bucket, root := teamBucket(env), harness.NewOutsideRoot(t, "root")
	manifest := func(name string, key *localkms.Key) string {
		chain := external([]*x509.Certificate{root.Certify(name, key.Signer().Public()), root.Cert}, listOf(t, root, 1))
		return env.Manifest("ca", fmt.Sprintf("{keyId: %q, commonName: %s, rotation: {overlap: 0s}}", key.ARN, name), harness.OwnAWSSecret, quickly(bucket), chain)
	}
	ca := env.Apply(manifest("old", env.Key())).Ref()
	oldID := crlID(env, ca)
	early, late := env.Issue("early", "ca", harness.CSR(t, "early.test")), env.Issue("late", "ca", harness.CSR(t, "late.test"))
	revocation := env.Revoke("ca", early.Leaf)
	latest := manifest("new", env.Key())
	env.Apply(latest)
	waitForStored(t, bucket, "pki", oldID, early.Leaf)
	harness.Eventually(t, "the former key to be noted", func() error {
		if len(bucket.Keys("pki/former/")) == 0 {
			return fmt.Errorf("it is not")
		}
		return nil
	})
	newID := strings.TrimSuffix(path.Base(bucket.Keys("pki/former/")[0]), ".json")
	waitForStored(t, bucket, "pki", newID)

	// All that the cluster has stored goes.
	env.Controller.Stop()
	home := env.In(harness.ControllerNamespace)
	home.Delete(harness.SavedKeyring(env.Get(ca)))
	for _, id := range []string{oldID, newID, idOf(root.Cert)} {
		home.Delete("configmap/kms-issuer-crl-" + id)
	}
	for _, ref := range []string{ca, "configmap/crls", revocation.Ref(), "certificaterequest/early", "certificaterequest/late"} {
		env.DeleteAndWait(ref)
	}
	before := waitForStored(t, bucket, "pki", oldID)
	env.Controller.Start()
	harness.ExpectEqual(t, "the retired CAs", env.WaitReady(env.Apply(latest).Ref()).Field("status.retired"), nil)
	harness.Eventually(t, "the former key's list to be renewed", func() error {
		if waitForStored(t, bucket, "pki", oldID, early.Leaf).Number.Cmp(before.Number) <= 0 {
			return fmt.Errorf("it is not")
		}
		return nil
	})
	env.WaitFor(ca, "to record the former CA", func(issuer harness.Object) error {
		if others := fmt.Sprint(issuer.Field("status.crl.otherCAs")); !strings.Contains(others, oldID) {
			return fmt.Errorf("it has %s", others)
		}
		return nil
	})

	// From now on it knows that key without the bucket.
	outage := env.KMS.Inject(bucket.Outage())
	env.Controller.Restart()
	env.Revoke("ca", late.Leaf)
	env.WaitForCRLs("crls", 3, early.Leaf, late.Leaf)
	outage.Remove()
	waitForStored(t, bucket, "pki", oldID, early.Leaf, late.Leaf)
}
