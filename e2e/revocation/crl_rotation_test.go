package revocation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const javaCaveat = "Java cannot choose between two CRLs of one name"

// intermediateWithCRL makes the issuers root and ca, and gives the key of ca.
func intermediateWithCRL(env *harness.Env) *localkms.Key {
	env.T.Helper()
	env.ReadyIssuer("root", "crl: {}")
	_, key := env.ReadyIssuer("ca", harness.ChildOf("root"), harness.WithCRL("crls"))
	return key
}

func TestIntermediateWithANewKeyPublishesItsCRLAnOverlapBeforeItSigns(t *testing.T) {
	env := harness.SharedDefaults(t)
	old, next := intermediateWithCRL(env), env.GivenKey()
	env.ReadyIssuer("below", harness.ChildOf("ca"), harness.WithCRL("below"))
	env.StageRotation("kmsissuer/ca", next)
	staged := env.WaitCondition("kmsissuer/ca", "Ready", "True", "Rotating", "time to get the new CA's CRL", javaCaveat)
	harness.ExpectEqual(t, "the overlap", staged.Time("status.rotation.signsAt").Sub(staged.Time("status.rotation.crlPublishedAt")), 24*time.Hour)
	own, ofChild := env.WaitForCRLs("crls", 3), env.WaitForCRLs("below", 4)
	before := env.Issue("before", "below", harness.CSR(t, "a.test"))
	harness.Must(t, harness.SignedWith(before.Chain[1], old))

	below := env.Get("kmsissuer/below").Cert("status.certificate")
	env.Patch("kmsissuer/ca", "spec: {rotation: {overlap: 3s}}")
	env.WaitForNewCACertificate("kmsissuer/below", below)
	harness.Must(t, harness.OpenSSLCheckCRLs(t, env.ExpectSignerIs("after", "ca", next), own))
	after := env.Issue("after-below", "below", harness.CSR(t, "a.test"))
	harness.Must(t, harness.SignedWith(after.Chain[1], next))
	harness.Must(t, harness.OpenSSLCheckCRLs(t, after, ofChild))
	harness.Must(t, harness.OpenSSLCheckCRLs(t, before, env.WaitForCRLs("below", 4)))
}

func TestOverlapDoesNotRunWhileTheNewCRLIsNotInItsConfigMap(t *testing.T) {
	env := harness.SharedDefaults(t)
	old, next := intermediateWithCRL(env), env.GivenKey()
	env.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: foreign}}")
	env.Patch("kmsissuer/ca", "spec: {keyId: "+next.ARN+", rotation: {overlap: 1s}, crl: {configMapName: foreign}}")
	staged := env.WaitCondition("kmsissuer/ca", "Ready", "True", "Rotating", "CRL is not published yet", "not this issuer's own")
	harness.WaitPast(staged.Time("status.rotation.signsAt").Add(time.Second))
	env.LookAtKMSNow("kmsissuer/ca")
	env.ExpectSignerIs("meanwhile", "ca", old)

	env.Patch("kmsissuer/ca", "spec: {crl: {configMapName: crls}}")
	env.WaitCondition("kmsissuer/ca", "Ready", "True", "Issued")
	env.ExpectSignerIs("after", "ca", next)
}

func TestIntermediateDoesNotWaitBesideACAThatCannotSign(t *testing.T) {
	for name, stop := range map[string]func(*harness.Env, *localkms.Key){
		"disabled": func(env *harness.Env, key *localkms.Key) {
			key.Disable()
			env.LookAtKMSNow("kmsissuer/ca")
		},
		"distrusted": func(env *harness.Env, key *localkms.Key) {
			env.Patch("kmsissuer/ca", "spec: {trustBundle: {distrustedKeys: ['"+key.PublicKeySHA256()+"']}}")
		},
		"revoked": func(env *harness.Env, _ *localkms.Key) {
			env.Revoke("root", env.Get("kmsissuer/ca").Cert("status.certificate"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := harness.SharedDefaults(t)
			old, next := intermediateWithCRL(env), env.GivenKey()
			current := env.StageRotation("kmsissuer/ca", next).Cert("status.certificate")
			stop(env, old)
			env.WaitForNewCACertificate("kmsissuer/ca", current)
			env.ExpectSignerIs("after", "ca", next)
		})
	}
}

func TestChildHasTheCRLOfARenamedRootBeforeTheSwitch(t *testing.T) {
	env := harness.SharedDefaults(t)
	intermediateWithCRL(env)
	child := env.Get("kmsissuer/ca").Cert("status.certificate")
	env.Patch("kmsissuer/root", "spec: {commonName: renamed, keyId: "+env.GivenKey().ARN+"}")
	if ready := env.WaitCondition("kmsissuer/root", "Ready", "True", "Rotating").Condition("Ready"); strings.Contains(ready.Message, "Java") {
		t.Errorf("a new name leaves Java no doubt, but it says: %s", ready.Message)
	}
	before := env.WaitForCRLs("crls", 3)
	env.SwitchNow("kmsissuer/root")
	harness.ExpectEqual(t, "the child's issuer", env.WaitForNewCACertificate("kmsissuer/ca", child).Issuer.CommonName, "renamed")
	harness.Must(t, harness.OpenSSLCheckCRLs(t, env.Issue("after", "ca", harness.CSR(t, "a.test")), before))
}

func TestChildKeepsTheCRLOfAParentThatIsDeleted(t *testing.T) {
	env := harness.SharedDefaults(t)
	intermediateWithCRL(env)
	leaked, kept := env.Issue("leaked", "ca", harness.CSR(t, "a.test")), env.Issue("kept", "ca", harness.CSR(t, "a.test"))
	env.DeleteAndWait("kmsissuer/root")
	env.WaitNotReady("kmsissuer/ca", "ParentNotReady")
	env.Revoke("ca", leaked.Leaf)
	harness.Must(t, harness.OpenSSLCheckCRLs(t, kept, env.WaitForCRLs("crls", 2, leaked.Leaf)))
}

func TestConditionAndCheckSayWhyCheckingPeersMayRefuse(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	env.ReadyIssuer("root")
	env.ReadyIssuer("ca", harness.ChildOf("root"), harness.WithCRL("crls"))
	env.StageRotation("kmsissuer/ca", env.GivenKey())
	env.WaitCondition("kmsissuer/ca", "Ready", "True", "", "will refuse", "KMSIssuer "+env.Namespace+"/root", javaCaveat)
	report := env.CheckJSON()
	report.Expect("warn", "CRLs of KMSIssuer $NS/ca", "will refuse", "set crl on it too")
	report.Expect("warn", "CRLs of KMSIssuer $NS/ca", javaCaveat, "commonName")

	env.Patch("kmsissuer/root", "spec: {crl: {}}")
	env.WaitFor("kmsissuer/ca", "to drop its note", func(issuer harness.Object) error {
		if message := issuer.Condition("Ready").Message; strings.Contains(message, "will refuse") {
			return fmt.Errorf("it says %s", message)
		}
		return nil
	})
}

func TestCRLIsRenewedWhereverItWasPublishedAfterCRLIsRemoved(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true, NoController: true})
	address := harness.FreeAddress(t)
	controller := env.StartController(harness.ControllerOptions{Flags: []string{"--public-bind-address=" + address}})
	env.ReadyIssuer("ca", "crl: {url: 'http://"+address+"', configMapName: first, lifetime: 20s}")
	leaked, kept := env.Issue("leaked", "ca", harness.CSR(t, "a.test")), env.Issue("kept", "ca", harness.CSR(t, "a.test"))
	env.WaitForCRLs("first", 1)
	env.Patch("kmsissuer/ca", "spec: {crl: {configMapName: second}}")
	env.WaitReady("kmsissuer/ca")
	env.WaitForCRLs("second", 1)

	env.Patch("kmsissuer/ca", "spec: {crl: null}")
	issuer := env.WaitCondition("kmsissuer/ca", "Ready", "True", "Issued", "crl was removed")
	harness.ExpectEqual(t, "the end of the renewals", issuer.Time("status.crl.renewedUntil").Unix(), kept.Roots[0].NotAfter.Unix())
	harness.ExpectEqual(t, "a new leaf's distribution points", len(env.Issue("later", "ca", harness.CSR(t, "a.test")).Leaf.CRLDistributionPoints), 0)
	controller.Restart()
	env.Revoke("ca", leaked.Leaf)

	last := env.WaitForCRLs("second", 1, leaked.Leaf)[0]
	expectRenewed := func(where string, read func() harness.CRLs) {
		harness.Eventually(t, "a later CRL "+where, func() error {
			crls := read()
			if crls[0].Number.Cmp(last.Number) <= 0 || crls.Listing(leaked.Leaf) != 1 {
				return fmt.Errorf("it is:\n%s", crls.PEM())
			}
			return harness.OpenSSLCheckCRLs(t, kept, crls)
		})
	}
	expectRenewed("in first", func() harness.CRLs { return env.WaitForCRLs("first", 1) })
	expectRenewed("on the public port", func() harness.CRLs {
		crl, err := harness.FetchCRL(kept.Leaf.CRLDistributionPoints[0])
		harness.Must(t, err)
		return harness.CRLs{crl}
	})

	env.DeleteAndWait("configmap/first")
	for range 2 {
		last = env.WaitForCRLs("second", 1)[0]
		expectRenewed("in second", func() harness.CRLs { return env.WaitForCRLs("second", 1) })
	}
	if _, err := env.TryGet("configmap/first"); err == nil {
		t.Errorf("a former ConfigMap came back after its deletion")
	}
}
