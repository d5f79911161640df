package publishing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// selecting makes a cluster issuer whose ConfigMap, and whose label for namespaces, are named after env's namespace.
func selecting(env *harness.Env) harness.Object {
	issuer, _ := env.ReadyIssuer("kmsclusterissuer/$NS", "{policy: {allowAnyName: true}, crl: {configMapName: $NS, namespaceSelector: {matchLabels: {$NS: wanted}}}}")
	return issuer
}

func label(team *harness.Env, name, value string) {
	team.Patch("namespace/"+team.Namespace, fmt.Sprintf("metadata: {labels: {%s: %s}}", name, value))
}

func TestSelectedNamespacesKeepACopyOfTheCRLs(t *testing.T) {
	env := harness.Shared(t)
	name := env.Namespace
	copyRef := "configmap/" + name
	early, late, squatter, outsider := env.NewNamespace(), env.NewNamespace(), env.NewNamespace(), env.NewNamespace()
	label(early, name, "wanted")
	label(squatter, name, "wanted")
	squatter.Applyf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {own: data}}", name)
	issuer := selecting(env)
	issue := func(request string) harness.Issued { return env.Issue(request, issuer.Ref(), harness.CSR(t, "a.test")) }
	leaked, good := issue("leaked"), issue("good")

	early.WaitForCRLs(name, 1)
	env.Revoke(issuer.Ref(), leaked.Leaf)
	label(late, name, "wanted")
	for _, team := range []*harness.Env{early, late} {
		crls := team.WaitForCRLs(name, 1, leaked.Leaf)
		harness.ExpectContains(t, fmt.Sprint(harness.OpenSSLCheckCRLs(t, leaked, crls)), "certificate revoked")
		harness.Must(t, harness.OpenSSLCheckCRLs(t, good, crls))
	}

	// Somebody else's ConfigMap is named, and holds up neither the others nor the issuer.
	said := env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued", squatter.Namespace+"/"+name+" is not this issuer's own")
	harness.ExpectEqual(t, "Stalled", said.Condition("Stalled").Status, "")
	env.Controller.WaitMetric(1, "kms_issuer_crl_copies_failed", `name="`+name+`"`)
	harness.ExpectEqual(t, "its data", squatter.Get(copyRef).Field("data"), "map[own:data]")
	squatter.Delete(copyRef)

	early.Patch(copyRef, "data: {ca.crl: ''}")
	early.WaitForCRLs(name, 1, leaked.Leaf)
	early.Delete(copyRef)
	early.WaitForCRLs(name, 1, leaked.Leaf)
	label(late, name, "null")
	late.WaitForCRLs(name, 0)
	squatter.WaitForCRLs(name, 1, leaked.Leaf)
	env.WaitFor(issuer.Ref(), "to drop its note", func(issuer harness.Object) error {
		if message := issuer.Condition("Ready").Message; strings.Contains(message, "ca.crl") {
			return fmt.Errorf("it says %q", message)
		}
		return nil
	})

	// Pods may still mount a copy, so it is renewed even without crl.
	env.Patch(issuer.Ref(), "spec: {crl: null}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued", "crl was removed")
	env.Revoke(issuer.Ref(), good.Leaf)
	early.WaitForCRLs(name, 1, leaked.Leaf, good.Leaf)
	late.WaitForCRLs(name, 0)
	harness.ExpectEqual(t, "the ConfigMaps of a namespace that was never selected", len(outsider.List("configmaps")), 0)
}

func TestASelectorNeedsAClusterIssuerAndAName(t *testing.T) {
	env := harness.Shared(t)
	for _, row := range [][3]string{
		{"ca", "crl: {configMapName: crls, namespaceSelector: {}}", "only a KMSClusterIssuer"},
		{"kmsclusterissuer/$NS", "crl: {namespaceSelector: {}}", "needs configMapName"},
	} {
		harness.ExpectContains(t, fmt.Sprint(env.DryRun(env.Manifest(row[0], row[1]))), row[2])
	}
}

func copyBringsALostCRLBack(t *testing.T, env *harness.Env) {
	name, home := env.Namespace, env.In(harness.ControllerNamespace)
	label(env, name, "wanted")
	issuer := selecting(env)
	leaked := env.Issue("leaked", issuer.Ref(), harness.CSR(t, "a.test")).Leaf
	env.DeleteAndWait(env.Revoke(issuer.Ref(), leaked).Ref())
	env.WaitForCRLs(name, 1, leaked)
	home.WaitForCRLs(name, 1, leaked)
	report, _ := env.RunCheck(nil, "--controller-service-account="+harness.ControllerNamespace+"/"+env.ServiceAccount())
	harness.ExpectContains(t, report, "has those for", "crl.configMapName, crl.namespaceSelector")

	env.Controller.Stop()
	home.Delete("configmap/" + name)
	deleted, err := home.Kubectl("delete", "configmaps", "--selector="+harness.Group+"/crl")
	harness.Must(t, err)
	harness.ExpectContains(t, deleted, "deleted")
	env.Controller.Start()
	home.WaitForCRLs(name, 1, leaked)
	env.WaitForCRLs(name, 1, leaked)
}
