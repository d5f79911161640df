package clusters

import (
	"crypto/x509"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// A revocation must reach another cluster within this time.
const promised = 90 * time.Second

// shape is one PKI in several clusters. Its issuer, and the ConfigMap with its ca.crl, have its name.
type shape struct {
	name   string
	bucket objects
	// lists is how many ca.crl has.
	lists int
	// first and second apply the manifests of those clusters.
	first, second func(*harness.Env)
	// These are from the first cluster, but for one.
	good, early, late, lateInSecond harness.Issued
}

func (s *shape) ref() string { return "kmsclusterissuer/" + s.name }

// manifests give a cluster the key, as one KMS would, and an issuer of it.
func (s *shape) manifests(key *localkms.Key, specs ...string) func(*harness.Env) {
	return func(env *harness.Env) {
		env.T.Helper()
		same := env.Key(localkms.KeyOptions{ID: key.ID, Material: key.Signer()})
		env.Issuer(s.ref(), same.ARN, append(specs, harness.AnyName, inBucket(s.bucket.URL(s.name), s.name))...)
	}
}

func newShapes(t *testing.T, prefix string, bucket objects, keys *localkms.Server) []*shape {
	newKey := func() *localkms.Key { return keys.MustCreateKey(localkms.KeyOptions{}) }
	shared := &shape{name: prefix + "-shared", bucket: bucket, lists: 1}
	shared.first = shared.manifests(newKey())
	shared.second = shared.first

	// Only the first cluster is given the root's list.
	each := &shape{name: prefix + "-each", bucket: bucket, lists: 3}
	root := harness.NewOutsideRoot(t, "root")
	under := func(name string, lists ...*x509.RevocationList) func(*harness.Env) {
		key := newKey()
		return each.manifests(key, "commonName: "+name, external([]*x509.Certificate{root.Certify(name, key.Signer().Public()), root.Cert}, lists...))
	}
	each.first, each.second = under("first", listOf(t, root, 1)), under("second")
	return []*shape{shared, each}
}

// expectEnforced waits for the cluster's ca.crl, and asks an nginx that has it.
func (s *shape) expectEnforced(env *harness.Env, revoked ...harness.Issued) harness.CRLs {
	env.T.Helper()
	var leaves []*x509.Certificate
	for _, issued := range revoked {
		leaves = append(leaves, issued.Leaf)
	}
	lists := env.In(harness.ControllerNamespace).WaitForCRLs(s.name, s.lists, leaves...)
	nginx := harness.StartNginx(env.T, env.WaitReady(s.ref()).Certs("status.trustBundle"), lists)
	harness.ExpectEqual(env.T, s.name+": nginx's verdict on a good certificate", nginx.Verdict(s.good), harness.NginxAccepts)
	for _, issued := range revoked {
		harness.ExpectEqual(env.T, s.name+": nginx's verdict on a revoked certificate", nginx.Verdict(issued), harness.NginxRevoked)
	}
	return lists
}

// Each shape is tried with the strict stand-in, and with a real S3 server.
func TestARevocationInOneClusterIsEnforcedInTheOther(t *testing.T) {
	second := harness.Private(t, harness.Options{})
	strict := second.KMS.CreateBucket("strict", localkms.BucketOptions{PageSize: 2})
	real := second.RealBucket("real")
	keys, err := localkms.Start(localkms.Options{})
	harness.Must(t, err)
	t.Cleanup(keys.Close)
	shapes := slices.Concat(newShapes(t, "strict", strict, keys), newShapes(t, "real", real, keys))

	var faults []*localkms.Injection
	build := func(t *testing.T) *harness.Env {
		env := harness.Beside(t, harness.Options{})
		env.KMS.ShareBucket(strict)
		real.ShareWith(env)
		for skip, name := range []string{localkms.ConditionalConflict, localkms.PreconditionFailed, localkms.SlowDown} {
			match := localkms.Match{Bucket: strict.Name, Operation: "PutObject", Object: ".crl"}
			faults = append(faults, env.KMS.Inject(localkms.Fault{Match: match, Error: name, Skip: skip, Times: 1}))
		}
		env.KMS.Inject(localkms.Fault{Match: localkms.Match{Bucket: strict.Name, Operation: "ListObjectsV2"}, Error: localkms.SlowDown, Times: 2})
		for _, s := range shapes {
			s.first(env)
		}
		return env
	}
	for _, s := range shapes {
		s.second(second)
	}

	// The first cluster lasts as long as its step.
	step := harness.InstallSteps(t, second)
	before := map[*shape]*x509.RevocationList{}
	step("from one cluster, and from both at once", func(t *testing.T, second *harness.Env) {
		first := build(t)
		for _, s := range shapes {
			s.good, s.early, s.late = workload(first, s.name+"-good", s.ref()), workload(first, s.name+"-early", s.ref()), workload(first, s.name+"-late", s.ref())
			s.lateInSecond = workload(second, s.name+"-late", s.ref())
		}
		start := time.Now()
		for _, s := range shapes {
			first.Revocation(s.ref(), s.early.Leaf)
		}
		for _, s := range shapes {
			s.expectEnforced(second, s.early)
		}
		expectInTime(t, start)

		// From git, a leaked key is refused in both, whichever CA signed its certificate.
		for _, s := range shapes[:2] {
			csr, name := harness.CSR(t, "leaked.test"), s.name+"-leaked"
			leaked := first.Issue(name, s.ref(), csr)
			spec := fmt.Sprintf("{issuerRef: {kind: KMSClusterIssuer, name: %s}, reason: keyCompromise, certificate: %q}", s.name, harness.CertsPEM(leaked.Leaf))
			for _, env := range []*harness.Env{first, second} {
				home := env.In(harness.ControllerNamespace)
				home.WaitCondition(home.Apply(home.Manifest("KMSRevocation/"+name, spec)).Ref(), "Ready", "True", "Revoked")
			}
			second.Request(name, s.ref(), csr)
			second.WaitFailed(name, "this key was revoked")
		}

		// Neither cluster's list is written until both have signed one.
		var signed sync.WaitGroup
		signed.Add(2)
		for _, env := range []*harness.Env{first, second} {
			match := localkms.Match{Bucket: strict.Name, Operation: "PutObject", Object: "strict-shared/crl/" + crlID(env, shapes[0].ref()) + ".crl"}
			env.KMS.Inject(localkms.Fault{Match: match, Times: 1, Before: func(localkms.Call) { signed.Done(); waitAtMost(&signed, 5*time.Second) }})
		}
		start = time.Now()
		for _, s := range shapes {
			first.Revocation(s.ref(), s.late.Leaf)
			second.Revocation(s.ref(), s.lateInSecond.Leaf)
		}
		for _, s := range shapes {
			s.expectEnforced(second, s.early, s.late, s.lateInSecond)
			s.expectEnforced(first, s.early, s.late, s.lateInSecond)
		}
		expectInTime(t, start)
		for _, s := range shapes {
			before[s] = waitForStored(t, s.bucket, s.name, crlID(first, s.ref()), s.early.Leaf, s.late.Leaf)
		}
		for _, fault := range faults {
			harness.ExpectEqual(t, "the hits of a fault", fault.Hits(), 1)
		}
	})

	step("after the first is rebuilt from its manifests", func(t *testing.T, second *harness.Env) {
		rebuilt := build(t)
		fresh := map[*shape]harness.Issued{}
		for _, s := range shapes {
			fresh[s] = workload(rebuilt, s.name+"-fresh", s.ref())
			// Its very first list has what was revoked before.
			rebuilt.In(harness.ControllerNamespace).WaitFor("configmap/"+s.name, "to exist", func(object harness.Object) error {
				own := parseLists(t, []byte(object.Str("data.ca.crl")))[:1]
				harness.ExpectEqual(t, s.name+": the lists that have an earlier revocation", own.Listing(s.early.Leaf), 1)
				return nil
			})
			rebuilt.Revocation(s.ref(), fresh[s].Leaf)
		}
		for _, s := range shapes {
			s.expectEnforced(second, s.early, s.late, s.lateInSecond, fresh[s])
			own := s.expectEnforced(rebuilt, s.early, s.late, s.lateInSecond, fresh[s])[0]
			if own.Number.Cmp(before[s].Number) <= 0 {
				t.Errorf("%s: the number went from %v to %v", s.name, before[s].Number, own.Number)
			}
		}
	})
}

func expectInTime(t *testing.T, start time.Time) {
	t.Helper()
	took := time.Since(start)
	t.Logf("enforced after %v", took.Round(time.Second))
	if took > promised {
		t.Errorf("that took %v", took)
	}
}

func waitAtMost(group *sync.WaitGroup, limit time.Duration) {
	done := make(chan struct{})
	go func() { group.Wait(); close(done) }()
	select {
	case <-done:
	case <-time.After(limit):
	}
}
