package root

import (
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// cluster is one with an intermediate on a key and a role of its own.
type cluster struct {
	*harness.Env
	issuer, role string
}

func newCluster(env *harness.Env, name string) cluster {
	key := env.Key()
	role := env.KMS.AddRole(localkms.Role{Identity: localkms.Identity{Name: name + env.Namespace, Actions: []string{"kms:Sign", "kms:GetPublicKey"}}})
	issuer := env.Issuer("kmsclusterissuer/$NS", key.ARN, "{externalCA: {}, crl: {configMapName: $NS}, commonName: "+name+", roleArn: '"+role+"'}")
	return cluster{env, issuer.Ref(), role}
}

func (c cluster) host() string { return "web." + c.Namespace + ".svc" }

func (c cluster) workload() harness.Issued {
	c.T.Helper()
	c.Certificate("web", c.issuer, "{dnsNames: ["+c.host()+"], usages: [digital signature, server auth, client auth]}")
	return c.WaitCertificate("web")
}

// crls waits until ca.crl has the cluster's list and the root's.
func (c cluster) crls(revoked ...*x509.Certificate) harness.CRLs {
	c.T.Helper()
	return c.In(harness.ControllerNamespace).WaitForCRLs(c.Namespace, 2, revoked...)
}

// rootUnderTheManualsKeyPolicy is run by the role that the policy names.
func rootUnderTheManualsKeyPolicy(t *testing.T, kms *localkms.Server) *harness.Root {
	root := harness.NewRoot(t, kms)
	_, policy, _ := strings.Cut(harness.ReadFile(t, "docs/how-to/several-clusters.md"), "```json\n")
	policy, _, _ = strings.Cut(policy, "```")
	root.Key.EnforcePolicy(policy)
	_, err := harness.Output(root.Command(nil, "create", "--common-name", "Root", "--key-id", root.Key.ARN))
	harness.ExpectContains(t, fmt.Sprint("another user of the root's account gets: ", err), "AccessDenied")
	root.Operator = kms.NewSession(localkms.Role{Identity: localkms.Identity{Name: "root-ceremony", Account: harness.RootAccount}})
	return root
}

func TestTwoClustersTrustEachOtherUntilTheRootRevokesOne(t *testing.T) {
	first := harness.Shared(t)
	second := harness.Start(t, harness.Options{Defaults: true, NoController: true}).NewNamespace()
	second.KMS = first.KMS
	second.Controller = second.StartController(harness.ControllerOptions{Flags: []string{harness.WithoutLease, "--kms-timeout=1m"}})
	east, west := newCluster(first, "East"), newCluster(second, "West")
	root := rootUnderTheManualsKeyPolicy(t, first.KMS)
	ceremony := func(body func()) {
		root.Key.Enable()
		body()
		root.Key.Disable()
	}
	limits := []string{"--permit-dns", "svc,cluster.local", "--permit-uri", "cluster.local", "--exclude-ip", "0.0.0.0/0,::/0"}

	ceremony(func() {
		root.Create("Example Root")
		for _, c := range []cluster{east, west} {
			root.Enrol(c.Env, c.issuer, limits...)
			// Even while the key is enabled, the cluster's role cannot use it.
			onRoot := c.Issuer("kmsclusterissuer/$NS-root", root.Key.ARN, "roleArn: '"+c.role+"'").Ref()
			c.WaitNotReady(onRoot, "KeyUnavailable", "AccessDenied")
			c.DeleteAndWait(onRoot)
		}
	})
	inEast, inWest := east.workload(), west.workload()
	harness.ExpectEqual(t, "the two clusters' ca.crt", harness.CertsPEM(slices.Concat(inEast.Roots, inWest.Roots)...), harness.CertsPEM(root.Cert(), root.Cert()))
	connect := func() {
		_, err := harness.MutualTLS(inEast, inWest, east.host())
		harness.Must(t, err)
		_, err = harness.MutualTLS(inWest, inEast, west.host())
		harness.Must(t, err)
	}
	connect()

	// Renewal is the same pipe, and what was issued before stays valid.
	before := inWest
	ceremony(func() { root.Patch(west.Env, west.issuer, append([]string{"sign", "-"}, limits...)...) })
	renewed := west.WaitForNewCACertificate(west.issuer, before.Chain[1])
	inWest = renewUnder(west.Env, "web", renewed)
	connect()

	// With no bucket, the other cluster's own list is copied by hand.
	ofWest := slices.DeleteFunc(west.crls(), func(crl *x509.RevocationList) bool { return crl.Issuer.CommonName != "West" })
	expectVerdicts := func(crls harness.CRLs, forWest string) {
		nginx := harness.StartNginx(t, inEast.Roots, slices.Concat(crls, ofWest))
		harness.ExpectEqual(t, "what nginx in East says of East, West, and West before its renewal",
			[]string{nginx.Verdict(inEast), nginx.Verdict(inWest), nginx.Verdict(before)}, []string{harness.NginxAccepts, forWest, forWest})
	}
	expectVerdicts(east.crls(), harness.NginxAccepts)

	ceremony(func() {
		patch := root.Run(nil, "revoke", "--serial", renewed.SerialNumber.Text(16), "--reason", "cACompromise", "--yes", "-o", "patch")
		east.KubectlPatch(east.issuer, patch)
		west.KubectlPatch(west.issuer, patch)
	})
	west.WaitNotReady(west.issuer, "Revoked")
	west.WaitNotReady(west.Request("late", west.issuer, harness.CSR(t, west.host())).Ref(), "Pending")
	expectVerdicts(east.crls(renewed, before.Chain[1]), harness.NginxRevoked)
	east.Issue("late", east.issuer, harness.CSR(t, east.host())).Verify(t)

	for _, call := range root.KMS.Calls(localkms.Match{Key: root.Key.ARN}) {
		if call.Caller != "root-ceremony" && call.Operation == "Sign" {
			t.Errorf("%s asked the root's key to sign", call.Caller)
		}
	}
}

func TestAClusterPicksUpTheRootsCRLFromTheBucket(t *testing.T) {
	env := harness.Shared(t)
	bucket := env.KMS.CreateBucket("pki-"+env.Namespace, localkms.BucketOptions{})
	root := harness.NewRoot(t, env.KMS).Create("Example Root", "--s3-url", bucket.URL("prod"))
	issuer := env.Issuer("kmsclusterissuer/$NS", env.Key().ARN, "{externalCA: {}, crl: {configMapName: $NS, s3URL: '"+bucket.URL("prod")+"'}}").Ref()
	intermediate := root.Enrol(env, issuer).Cert("status.certificate")

	revoke(root, intermediate)

	env.WaitNotReady(issuer, "Revoked")
}
