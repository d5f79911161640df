package policy

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

const selectsEnabled = "policy: {allowAnyName: true, namespaceSelector: {matchLabels: {pki: enabled}}}"

func labelNamespace(env *harness.Env, value string) {
	env.T.Helper()
	env.Patch("namespace/$NS", "metadata: {labels: {pki: "+value+"}}")
}

// waitUntilRefused asks until the controller has seen that the namespace lost its label.
func waitUntilRefused(env *harness.Env, issuer string) {
	env.T.Helper()
	harness.Eventually(env.T, "a refusal", func() error {
		ref := env.Request("probe", issuer, harness.CSR(env.T, "a.test")).Ref()
		defer env.Delete(ref)
		request := env.WaitFor(ref, "to end", func(request harness.Object) error {
			if request.Str("status.certificate") == "" && request.Str("status.failureTime") == "" {
				return errors.New("it has not")
			}
			return nil
		})
		if ready := request.Condition("Ready"); !strings.Contains(ready.Message, "policy.namespaceSelector") {
			return fmt.Errorf("it has %+v", ready)
		}
		return nil
	})
}

func TestNamespaceSelectorFollowsLabelsAndBindsChildren(t *testing.T) {
	listed := harness.Shared(t)
	team := listed.NewNamespace()
	root, _ := listed.ReadyIssuer("kmsclusterissuer/$NS", `policy: {allowedNamespaces: [$NS], allowedChildren: [child-$NS], childrenOnly: false, allowAnyName: true,
		namespaceSelector: {matchExpressions: [{key: pki, operator: In, values: [enabled]}]}}`)
	child, _ := listed.ReadyIssuer("kmsclusterissuer/child-$NS", harness.ClusterParent)

	expectPolicyVerdicts(listed, child.Ref(), policyCase{names: "DNS:a.test"})
	expectPolicyVerdicts(team, child.Ref(), policyCase{"DNS:a.test", "", "namespaceSelector", team.Namespace})
	expectKubeCSRFails(listed, harness.KubeCSR{Signer: harness.SignerNameOf(root)}, "namespaceSelector", "no namespace")

	labelNamespace(team, "enabled")
	team.Certificate("web", child.Ref(), "dnsNames: [a.test]")
	team.WaitCertificate("web").Verify(t)

	labelNamespace(team, "null")
	waitUntilRefused(team, child.Ref())
}

func TestNamespaceThatLosesItsLabelDuringSigningGetsNothing(t *testing.T) {
	env := harness.Shared(t)
	labelNamespace(env, "enabled")
	_, key := env.ReadyIssuer("ca", selectsEnabled)
	env.ReadyIssuer("witness", selectsEnabled)
	gate := env.HoldSignatures(key)
	env.Request("web", "ca", harness.CSR(t, "a.test"))
	gate.WaitFor(1)

	labelNamespace(env, "disabled")
	waitUntilRefused(env, "witness")
	gate.Release()

	env.WaitFailed("web", "policy.namespaceSelector")
}

func TestSelectorMistakesAreRefusedAtApply(t *testing.T) {
	env := harness.Shared(t)
	for selector, message := range map[string]string{
		"matchExpressions: [{key: pki, operator: In}]":                  "need values",
		"matchExpressions: [{key: pki, operator: Exists, values: [a]}]": "take none",
		"matchExpressions: [{key: pki, operator: Equals, values: [a]}]": "DoesNotExist",
		"matchExpressions: [{key: 'pki=on', operator: DoesNotExist}]":   "pki=on",
		"matchLabels: {team: 'shop-*'}":                                 "shop-*",
	} {
		if err := env.DryRun(env.Manifest("ca", "policy: {namespaceSelector: {"+selector+"}}")); err == nil {
			t.Errorf("%s was admitted", selector)
		} else {
			harness.ExpectContains(t, err.Error(), message)
		}
	}
}

func TestRequestsWaitWhileLabelsAreUnknownOrBehind(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	var isForbidden atomic.Bool
	isForbidden.Store(true)
	var calls, withWholeObjects atomic.Int64
	changes := harness.NewGate(t)
	proxy := env.StartAnsweringProxy(func(reply http.ResponseWriter, call *http.Request) bool {
		if call.URL.Path != "/api/v1/namespaces" {
			return false
		}
		calls.Add(1)
		if !strings.Contains(call.Header.Get("Accept"), "PartialObjectMetadata") {
			withWholeObjects.Add(1)
		}
		if isForbidden.Load() {
			http.Error(reply, "forbidden by the test", http.StatusForbidden)
			return true
		}
		if call.URL.Query().Has("watch") {
			changes.Pass()
		}
		return false
	})
	env.Controller = env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})
	labelNamespace(env, "enabled")
	late := env.NewNamespace()

	env.ReadyIssuer("plain")
	env.Issue("before", "plain", harness.CSR(t, "a.test"))
	harness.ExpectEqual(t, "the calls for namespaces with no selector", calls.Load(), 0)

	issuer, _ := env.ReadyIssuer("kmsclusterissuer/$NS", selectsEnabled)
	env.WaitCondition(issuer.Ref(), "Ready", "True", "NamespacesForbidden", "list and watch on namespaces")
	env.WaitNotReady(env.Request("waiting", issuer.Ref(), harness.CSR(t, "a.test")).Ref(), "Pending", "list and watch on namespaces")
	env.Issue("meanwhile", "plain", harness.CSR(t, "a.test"))
	env.ExpectCheckFails(nil, issuer.GetName(), "list and watch on namespaces")

	isForbidden.Store(false)
	env.WaitIssued("waiting")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "Issued")

	// The list has shown this namespace with no label, and the watch is held up.
	labelNamespace(late, "enabled")
	late.WaitNotReady(late.Request("early", issuer.Ref(), harness.CSR(t, "a.test")).Ref(), "Pending", "labels")
	changes.Release()
	late.WaitIssued("early")
	harness.ExpectEqual(t, "the calls for more than metadata", withWholeObjects.Load(), 0)
}
