package upgrade

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"slices"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestVersion1ObjectsOpenAndWork(t *testing.T) {
	env, v1 := version1.restore(harness.Exclusive(t, harness.Options{NoController: true}))
	env.Controller = env.StartController(harness.ControllerOptions{})

	v1.expectSigningAndNoChange(env, "first")
	for _, stored := range slices.Concat(v1.kmsKeys, v1.issuers) {
		harness.ExpectEqual(t, "the reason of "+stored.Ref(), env.Get(stored.Ref()).Condition("Ready").Reason, stored.Condition("Ready").Reason)
	}
	version1.expectMetrics(t, env.Controller)
	expectVersion1RulesHold(env)
	expectVersion1Rotates(env)
}

// Those who apply the CRDs themselves may do so after the upgrade.
func TestVersion1ObjectsWorkUnderVersion1CRDs(t *testing.T) {
	env := harness.Private(t, harness.Options{NoChart: true, NoCertManager: true})
	env.Apply(version1.file(t, "crds.yaml"))
	env.InstallChart("--set=crds.enable=false")
	env, v1 := version1.restore(env)
	env.Controller = env.StartController(harness.ControllerOptions{})

	v1.expectSigningAndNoChange(env, "first")
	expectVersion1RulesHold(env)
	expectVersion1Rotates(env)

	// What it stored meanwhile opens too, after a restart and under today's CRDs.
	env.Barrier()
	env.Controller.Stop()
	since := storedObjects{issuers: append(env.List("kmsclusterissuers"), env.List("kmsissuers")...), requests: v1.requests, keys: v1.keys}
	_, err := env.Kubectl("apply", "--server-side", "--force-conflicts", "-f", harness.RepoPath("crds"))
	harness.Must(t, err)
	env.WaitForCRDs()
	env.KMS.ResetCalls()
	env.Controller.Start()
	since.expectSigningAndNoChange(env, "upgraded")
}

// approveAndIssue works with or without cert-manager's approver.
func approveAndIssue(env *harness.Env, name, issuer string) harness.Issued {
	env.T.Helper()
	host := "a.test"
	if issuer == "kmsclusterissuer/scheduled" { // it has no list of names
		host = "a." + env.Namespace + ".svc"
	}
	env.UnapprovedRequest(name, issuer, harness.CSR(env.T, host))
	env.Approve(name)
	issued := env.WaitIssued(name)
	issued.Verify(env.T)
	return issued
}

// expectSigningAndNoChange has each Ready issuer sign once, and expects no other signature and no other change.
func (v1 storedObjects) expectSigningAndNoChange(env *harness.Env, prefix string) {
	t := env.T
	t.Helper()
	// The stored conditions say nothing of this controller, but its metrics do.
	for _, key := range v1.kmsKeys {
		env.Controller.WaitMetric(1, "kms_issuer_key_ready", fmt.Sprintf("name=%q", key.GetName()))
	}
	signatures, roots := map[string]int{}, map[string][]*x509.Certificate{}
	for _, issuer := range v1.issuers {
		name := issuer.GetName()
		if issuer.Condition("Ready").Status != "True" {
			env.Controller.WaitMetric(0, "kms_issuer_issuer_ready", fmt.Sprintf("name=%q", name))
			continue
		}
		if issuer.Field("spec.policy.allowedChildren") != nil {
			env.UnapprovedRequest(prefix+"-"+name, issuer.Ref(), harness.CSR(t, "a.test"))
			env.Approve(prefix + "-" + name)
			env.WaitFailed(prefix+"-"+name, "policy.childrenOnly")
			roots[name] = env.Get(issuer.Ref()).Certs("status.trustBundle")
			continue
		}
		issued := approveAndIssue(env, prefix+"-"+name, issuer.Ref())
		harness.Must(t, issued.Leaf.CheckSignatureFrom(issuer.Cert("status.certificate")))
		harness.Verify(t, issued.Chain, issuer.Certs("status.trustBundle"))
		signatures[issuer.Str("status.keyArn")]++
		roots[name] = issued.Roots
	}
	for _, request := range v1.requests {
		harness.Verify(t, request.Certs("status.certificate"), roots[request.Str("spec.issuerRef.name")])
	}

	env.Barrier()
	for _, key := range v1.keys {
		harness.ExpectEqual(t, "the count of signatures by "+key.Info().Description, env.Signatures(key), signatures[key.ARN])
		env.ExpectKeyUntouched(key)
	}
	harness.ExpectEqual(t, "the count of calls to CreateKey", env.KMS.Count(localkms.Match{Operation: "CreateKey"}), 0)
	for _, stored := range slices.Concat(v1.kmsKeys, v1.issuers, v1.configMaps, v1.requests) {
		now := env.In(stored.GetNamespace()).Get(stored.Ref())
		harness.ExpectEqual(t, "Ready of "+stored.Ref(), now.Condition("Ready").Status, stored.Condition("Ready").Status)
		for _, part := range []string{"spec", "status", "data"} {
			expectKept(t, stored.Ref()+" "+part, stored.Field(part), now.Field(part))
		}
	}
}

func expectVersion1RulesHold(env *harness.Env) {
	env.T.Helper()
	for name, row := range map[string]struct{ issuer, dnsName, message string }{
		"denied":      {"tenant", "vault.test", "policy.deniedDNSNames"},
		"constrained": {"grandchild", "a.example", "name constraints"},
	} {
		env.UnapprovedRequest(name, row.issuer, harness.CSR(env.T, row.dnsName))
		env.Approve(name)
		env.WaitFailed(name, row.message)
	}

	stranger := env.NewNamespace()
	for name, keyID := range map[string]string{"listed": "alias/listed", "staged": env.Get("kmsclusterissuer/scheduled").Str("status.rotation.keyArn")} {
		ref := stranger.Issuer(name, keyID).Ref()
		stranger.WaitNotReady(ref, "KeyNotAllowed")
		stranger.Delete(ref)
	}

	created, adopted := env.KMS.Key("alias/spare-created"), env.KMS.Key("alias/spare-adopted")
	env.DeleteAndWait("kmskey/spare-created")
	env.DeleteAndWait("kmskey/spare-adopted")
	harness.ExpectKeyScheduled(env.T, created)
	env.ExpectKeyUntouched(adopted)
}

// expectVersion1Rotates finishes the stored rotations, and makes a whole new one.
func expectVersion1Rotates(env *harness.Env) {
	t := env.T
	t.Helper()
	oldRoot, newKey := env.KMS.Key("alias/created"), env.Key()
	env.Patch("kmsissuer/root", "spec: {keyId: "+newKey.ARN+"}")
	env.WaitForBundle("child", oldRoot, newKey)

	for _, row := range []struct{ root, below string }{{"kmsissuer/rotating", "kmsissuer/follower"}, {"kmsclusterissuer/scheduled", ""}, {"kmsissuer/root", "kmsissuer/grandchild"}} {
		before := env.Get(row.root)
		staged := before.Certs("status.rotation.certificate")
		env.Patch(row.root, "spec: {rotation: {overlap: 0s, signAfter: null}}")
		signer := env.WaitFor(cmp.Or(row.below, row.root), "to chain to the staged root", func(issuer harness.Object) error {
			return harness.GoVerify(append(issuer.Certs("status.certificate"), issuer.Certs("status.chain")...), staged)
		})
		if after := env.WaitReady(row.root); !after.Cert("status.certificate").Equal(staged[0]) || after.Field("status.rotation") != nil {
			t.Errorf("the staged certificate has not taken over:\n%s", after)
		}

		issued := approveAndIssue(env, "switched-"+signer.GetName(), signer.Ref())
		harness.Verify(t, issued.Chain, staged)
		for _, root := range before.Certs("status.trustBundle") {
			if !slices.ContainsFunc(issued.Roots, root.Equal) {
				t.Errorf("%s lost the root of the key %s", row.root, harness.KeyFingerprint(root))
			}
		}
	}
}
