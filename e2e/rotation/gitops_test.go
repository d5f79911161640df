package rotation

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	lua "github.com/yuin/gopher-lua"
)

// gitOpsHealth is one state of an object, in the words of Flux and of Argo CD.
type gitOpsHealth struct {
	flux kstatus.Status
	argo string
}

var (
	gitOpsHealthy     = gitOpsHealth{kstatus.CurrentStatus, "Healthy"}
	gitOpsProgressing = gitOpsHealth{kstatus.InProgressStatus, "Progressing"}
	gitOpsDegraded    = gitOpsHealth{kstatus.FailedStatus, "Degraded"}
)

// gitOpsJudge installs the health checks as the manual says, and gives a function that judges an object by both tools.
func gitOpsJudge(env *harness.Env) func(object harness.Object, want gitOpsHealth, messageParts ...string) {
	t := env.T
	t.Helper()
	env.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: kept}}")
	_, err := env.Kubectl("patch", "configmap", "argocd-cm", "--patch-file", harness.RepoPath("deploy", "argocd", "health.yaml"))
	harness.Must(t, err)
	settings := env.Get("configmap/argocd-cm")
	harness.ExpectEqual(t, "Argo CD's other setting", settings.Str("data.url"), "kept")

	return func(object harness.Object, want gitOpsHealth, messageParts ...string) {
		t.Helper()
		flux, err := kstatus.Compute(object.Unstructured)
		harness.Must(t, err)
		script := settings.Str("data.resource.customizations.health." + harness.Group + "_" + object.GetKind())
		argo, argoMessage := runArgoHealthCheck(t, script, object)
		if got := (gitOpsHealth{flux.Status, argo}); got != want {
			t.Errorf("expected %v, got %v for:\n%s", want, got, object)
		}
		harness.ExpectContains(t, flux.Message, messageParts...)
		harness.ExpectContains(t, argoMessage, messageParts...)
	}
}

// runArgoHealthCheck opens only Lua's base library: Argo CD withholds most others from a script in its ConfigMap.
func runArgoHealthCheck(t harness.T, script string, object harness.Object) (status, message string) {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object.Object))
	harness.Must(t, state.DoString(script))
	result := state.Get(-1)
	return state.GetField(result, "status").String(), state.GetField(result, "message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			table.RawSetString(key, toLua(state, field))
		}
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	default:
		return lua.LString(fmt.Sprint(value))
	}
	return table
}

func TestGitOpsToolsSeeABlockedChangeAndAHealthyRotation(t *testing.T) {
	env := harness.Shared(t)
	expect := gitOpsJudge(env)
	const ca = "kmsissuer/ca"
	key := env.Key()

	// The reply to a write is the object before the controller has seen it.
	expect(env.Issuer("ca", key.ARN), gitOpsProgressing)
	expect(env.WaitReady(ca), gitOpsHealthy)

	expect(env.Patch(ca, "spec: {keyId: alias/$NS-mistyped}"), gitOpsProgressing)
	blocked := env.WaitCondition(ca, "Ready", "True", "ChangeBlocked")
	expect(blocked, gitOpsDegraded, "the current CA still signs", "-mistyped")
	harness.ExpectEqual(t, "the reason of Stalled", blocked.Condition("Stalled").Reason, "ChangeBlocked")

	next := env.Key()
	outage := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: next.ARN}, Error: localkms.Internal})
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	expect(env.WaitCondition(ca, "Ready", "True", "ChangeBlocked"), gitOpsProgressing, "this is retried")
	outage.Remove()
	rotating := env.WaitCondition(ca, "Ready", "True", "Rotating")
	expect(rotating, gitOpsHealthy)
	harness.ExpectEqual(t, "the count of conditions", len(rotating.Field("status.conditions").([]any)), 1)

	waiting := env.Issuer("kmsclusterissuer/$NS", env.Key().ARN, "externalCA: {}")
	expect(env.WaitNotReady(waiting.Ref(), "AwaitingChain"), gitOpsProgressing)

	orphan := env.Issuer("orphan", env.Key().ARN, harness.ChildOf("mistyped"))
	expect(env.WaitNotReady(orphan.Ref(), "ParentNotReady"), gitOpsDegraded, "correct parentRef")

	env.Issuer("mapped", env.Key().ARN, "trustBundle: {configMapName: argocd-cm}")
	expect(env.WaitReady("kmsissuer/mapped"), gitOpsDegraded, "is not this issuer's own")
}

func TestGitOpsToolsWaitWhileAKMSKeyMakesTheKey(t *testing.T) {
	env := harness.Shared(t)
	expect := gitOpsJudge(env)
	alias := "alias/" + env.Namespace
	lag := env.KMS.Inject(localkms.Fault{Match: localkms.Match{Operation: "CreateAlias", Key: alias}, Error: localkms.Internal})

	key := env.ApplyKMSKey("$NS")
	expect(env.WaitNotReady(key, "KMSUnavailable"), gitOpsProgressing)
	issuer := env.Issuer("ca", alias).Ref()
	expect(env.WaitNotReady(issuer, "KeyUnavailable"), gitOpsProgressing)

	lag.Remove()
	expect(env.WaitReady(key), gitOpsHealthy)
	expect(env.WaitReady(issuer), gitOpsHealthy)

	env.KeyOfKMSKey(key).Disable()
	env.LookAtKMSNow(key)
	expect(env.WaitNotReady(key, "KeyDisabled"), gitOpsDegraded, "disabled")
	expect(env.WaitCondition(issuer, "Stalled", "True", "KeyUnavailable"), gitOpsDegraded)
}

func TestGitOpsToolsSeeARevocationAndItsCRL(t *testing.T) {
	env := harness.Shared(t)
	expect := gitOpsJudge(env)
	revocation := env.Apply(env.Manifest("KMSRevocation/lost", "{issuerRef: {name: ca}, serialNumber: 0a}"))
	expect(revocation, gitOpsProgressing)
	expect(env.WaitNotReady(revocation.Ref(), "IssuerNotFound"), gitOpsDegraded)

	issuer, _ := env.ReadyIssuer("ca", "crl: {}")
	expect(env.WaitReady(revocation.Ref()), gitOpsHealthy)

	env.Patch(issuer.Ref(), "spec: {crl: {configMapName: argocd-cm}}")
	expect(env.WaitCondition(issuer.Ref(), "Stalled", "True", "CRLUnpublished"), gitOpsDegraded, "argocd-cm")
}

func TestGitOpsToolsWaitOutAFailingAPIServerButNotARefusal(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	expect := gitOpsJudge(env)
	var code atomic.Int64
	proxy := env.StartAnsweringProxy(func(reply http.ResponseWriter, call *http.Request) bool {
		refusal := int(code.Load())
		if refusal == 0 || call.Method == http.MethodGet || !strings.Contains(call.URL.Path, "/configmaps") {
			return false
		}
		http.Error(reply, "refused by the test", refusal)
		return true
	})
	env.Controller = env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig})

	for _, row := range []struct{ name, before, edit, reason string }{
		{"bundle", "backdate: 1m", "trustBundle: {configMapName: roots}", "TrustBundleConflict"},
		{"rotation", "trustBundle: {configMapName: rotating}", "keyId: " + env.Key().ARN, "ChangeBlocked"},
		{"file", "crl: {}", "crl: {configMapName: crl}", "CRLUnpublished"},
	} {
		issuer, _ := env.ReadyIssuer(row.name, row.before)
		code.Store(http.StatusInternalServerError)
		env.Patch(issuer.Ref(), "spec: {"+row.edit+"}")
		expect(env.WaitCondition(issuer.Ref(), "Reconciling", "True", row.reason), gitOpsProgressing)
		code.Store(http.StatusForbidden)
		expect(env.WaitCondition(issuer.Ref(), "Stalled", "True", row.reason), gitOpsDegraded)
		code.Store(0)
		harness.Eventually(t, "the write to succeed", func() error {
			if conditions := env.Get(issuer.Ref()).Field("status.conditions").([]any); len(conditions) > 1 {
				return fmt.Errorf("it has %v", conditions)
			}
			return nil
		})
	}

	code.Store(http.StatusInternalServerError)
	revocation := env.Apply(env.Manifest("KMSRevocation/lost", "{issuerRef: {name: file}, serialNumber: 0a}"))
	expect(env.WaitCondition("kmsissuer/file", "Reconciling", "True", "CRLUnpublished"), gitOpsProgressing)
	code.Store(0)
	expect(env.WaitReady(revocation.Ref()), gitOpsHealthy)
}

func TestGitOpsConditionsCostNoWritesAtRest(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	_, healthy := env.ReadyIssuer("healthy")
	env.ReadyIssuer("blocked")
	env.Patch("kmsissuer/blocked", "spec: {keyId: alias/mistyped}")
	env.WaitCondition("kmsissuer/blocked", "Stalled", "True", "ChangeBlocked")
	kmsKey := env.ApplyKMSKey("$NS")
	made := env.KeyOfKMSKey(kmsKey)
	env.WaitForCounts("kmsissuer/healthy", harness.Counts{})
	env.WaitForCounts("kmsissuer/blocked", harness.Counts{})

	// As an earlier version left it.
	env.Controller.Stop()
	env.Patch(kmsKey, "status: {observedGeneration: null}", "status")
	calls := env.RecordAPICalls()
	env.Controller.Start()
	env.WaitForPass("kmsissuer/healthy", localkms.Match{Operation: "GetPublicKey", Key: healthy.ARN})
	env.WaitForPass("kmsissuer/blocked", localkms.Match{Operation: "GetPublicKey", Key: "alias/mistyped"})
	harness.ExpectEqual(t, "observedGeneration", env.Get(kmsKey).Str("status.observedGeneration"), 1)
	env.WaitForPass(kmsKey, localkms.Match{Operation: "DescribeKey", Key: made.ARN})

	var written []string
	for _, call := range calls() {
		if call.Writes() && call.Code == 200 && strings.HasSuffix(call.Resource, "/status") {
			written = append(written, call.Name)
		}
	}
	harness.ExpectEqual(t, "the objects whose status was written", written, []string{env.Namespace})
}
