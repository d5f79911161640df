package publishing

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func publicPortHasTheBucketsPaths(t *testing.T, env *harness.Env, base string) {
	read := func(path string) ([]byte, bool) {
		body, err := harness.HTTPGet(base + path)
		return []byte(body), err == nil
	}
	published := "{crl: {url: '" + base + "/pki'}, trustBundle: {public: true}}"
	parent, _ := env.ReadyIssuer("root", published)
	child, _ := env.ReadyIssuer("child", harness.ChildOf("root"), published)
	root, intermediate := parent.Cert("status.certificate"), child.Cert("status.certificate")
	leaf := env.Issue("leaf", "child", harness.CSR(t, "a.test")).Leaf
	id := strings.TrimSuffix(path.Base(leaf.CRLDistributionPoints[0]), ".crl")

	bundle := "/bundle/" + env.Namespace + "/child"
	waitForFile(t, read, bundle+".pem", root)
	waitForFile(t, read, bundle+"-chain.pem", root, intermediate)
	waitForFile(t, read, "/pki/ca/"+id+".pem", intermediate, root)
	chain, _ := read("/ca/" + id + ".pem")
	harness.ExpectEqual(t, "the CA's chain", string(chain), string(harness.CertsPEM(intermediate, root)))

	env.Revoke("child", leaf)
	harness.Eventually(t, "the CRL in both encodings", func() error {
		crl, err := harness.FetchCRL(leaf.CRLDistributionPoints[0])
		if err != nil {
			return err
		}
		crls := harness.CRLs{crl}
		if pem, _ := read("/pki/crl/" + id + ".pem"); crls.Listing(leaf) == 0 || string(pem) != string(crls.PEM()) {
			return fmt.Errorf("the PEM file is %q", pem)
		}
		return nil
	})

	env.Revoke("root", intermediate)
	waitForFile(t, read, bundle+"-chain.pem", root)
	namesake, _ := env.ReadyIssuer("child-chain", "trustBundle: {public: true}")
	waitForFile(t, read, bundle+"-chain.pem", namesake.Cert("status.certificate"))
}

// These share a cluster, since each needs a controller of its own.
func TestWithAControllerOfItsOwn(t *testing.T) {
	address := harness.FreeAddress(t)
	env := harness.Exclusive(t, harness.Options{Flags: []string{"--public-bind-address=" + address}})
	t.Run("the public port has the bucket's paths", func(t *testing.T) {
		publicPortHasTheBucketsPaths(t, env.For(t).NewNamespace(), "http://"+address)
	})
	copyBringsALostCRLBack(t, env)
}
