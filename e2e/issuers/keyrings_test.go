package issuers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestIssuerAppliedAgainInMidRotationDropsNoRoot(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"kmsissuer", "kmsclusterissuer"} {
		t.Run(kind, func(t *testing.T) {
			env := harness.SharedDefaults(t)
			issuer, oldKey := env.ReadyIssuer(kind + "/$NS")
			csr, newKey := harness.CSR(t, "web."+env.Namespace+".svc"), env.GivenKey()
			before := env.Issue("before", issuer.Ref(), csr)
			signsAt := env.StageRotation(issuer.Ref(), newKey).Str("status.rotation.signsAt")

			env.DeleteIssuer(issuer)
			env.Issuer(issuer.Ref(), newKey.ARN)
			again := env.WaitCondition(issuer.Ref(), "Ready", "True", "Rotating")
			harness.ExpectEqual(t, "the time of the switch", again.Str("status.rotation.signsAt"), signsAt)
			during := env.Issue("during", issuer.Ref(), csr)
			harness.Verify(t, during.Chain, before.Roots)
			harness.Must(t, harness.HaveKeys(during.Roots, oldKey, newKey))

			env.SwitchNow(issuer.Ref())
			env.DeleteIssuer(issuer)
			env.Issuer(issuer.Ref(), newKey.ARN)
			after := env.Issue("after", issuer.Ref(), csr)
			harness.Must(t, harness.SignedWith(after.Leaf, newKey))
			harness.Verify(t, before.Chain, after.Roots)

			// The way to start afresh.
			env.DeleteIssuer(issuer)
			env.In(harness.ControllerNamespace).DeleteAndWait(harness.SavedKeyring(issuer))
			env.Issuer(issuer.Ref(), newKey.ARN)
			env.WaitForRoots(issuer.Ref(), newKey)
		})
	}
}

// applyOldBundle writes a trust bundle for the issuer owner, as the last release would for the CAs of from.
func applyOldBundle(env *harness.Env, name, owner string, from harness.Object) {
	env.T.Helper()
	cas := map[string]any{}
	for _, field := range []string{"certificate", "chain", "keyArn", "ancestors", "rotation", "retired"} {
		if value := from.Field("status." + field); value != nil {
			cas[field] = value
		}
	}
	keyring, err := json.Marshal(cas)
	harness.Must(env.T, err)
	env.Applyf(`
apiVersion: v1
kind: ConfigMap
metadata:
  name: %s
  labels: {app.kubernetes.io/managed-by: kms-issuer}
  annotations: {%[2]s/issuer: %[3]s, %[2]s/keyring: %[4]q}
data: {ca.crt: %[5]q}`, name, harness.Group, owner, keyring, from.Bytes("status.trustBundle"))
}

func TestNobodyPlantsARootByWritingTheConfigMapFirst(t *testing.T) {
	env := harness.SharedDefaults(t)
	planted, _ := env.ReadyIssuer("planted")
	for ref, row := range map[string]struct{ home, owner string }{
		"kmsissuer/ca":         {env.Namespace, "KMSIssuer/" + env.Namespace + "/ca"},
		"kmsclusterissuer/$NS": {harness.ControllerNamespace, "KMSClusterIssuer/" + env.Namespace},
	} {
		home := env.In(row.home)
		applyOldBundle(home, env.Namespace, row.owner, planted)
		issuer, key := env.ReadyIssuer(ref, "trustBundle: {configMapName: $NS}")
		harness.Must(t, harness.HaveKeys(issuer.Certs("status.trustBundle"), key))
		home.WaitForBundle(env.Namespace, key)
	}
}

func TestKeyringsOfTheLastReleaseAreMigratedOnce(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	system := env.In(harness.ControllerNamespace)
	const sameName = "commonName: ca"
	rotating, oldKey := env.ReadyIssuer("rotating", sameName)
	newKey := env.GivenKey()
	rotating = env.StageRotation(rotating.Ref(), newKey)
	parent, _ := env.ReadyIssuer("kmsclusterissuer/parent", "policy: {allowedChildren: [$NS/child]}")
	child, childKey := env.ReadyIssuer("child", harness.UnderClusterIssuer("parent"))
	apply := func(ref, configMap string) harness.Object {
		return env.Issuer(ref, newKey.ARN, sameName, "trustBundle: {configMapName: "+configMap+"}")
	}

	// A cluster as the last release left it: no marker, and nothing saved.
	env.Controller.Stop()
	env.DeleteAndWait(child.Ref())
	for _, ref := range []string{"configmap/" + harness.MigrationMarker, harness.SavedKeyring(child), harness.SavedKeyring(parent)} {
		system.DeleteAndWait(ref)
	}
	applyOldBundle(system, "gone", "KMSClusterIssuer/gone", rotating)
	applyOldBundle(env, "gone", "KMSIssuer/$NS/gone", rotating)
	applyOldBundle(env, "back", "KMSIssuer/$NS/back", rotating)
	applyOldBundle(env, "child", "KMSIssuer/$NS/child", child)
	apply("back", "back")
	env.Issuer("child", childKey.ARN, harness.UnderClusterIssuer("parent"), "trustBundle: {configMapName: child}")
	env.Controller.Start()

	apply("kmsclusterissuer/gone", "gone")
	for _, ref := range []string{"kmsissuer/back", "kmsclusterissuer/gone"} {
		again := env.WaitCondition(ref, "Ready", "True", "Rotating")
		harness.ExpectEqual(t, "the time of the switch of "+ref, again.Str("status.rotation.signsAt"), rotating.Str("status.rotation.signsAt"))
		env.WaitForRoots(ref, oldKey, newKey)
	}
	harness.ExpectEqual(t, "the child's CA", env.WaitReady(child.Ref()).Str("status.certificate"), child.Str("status.certificate"))
	harness.ExpectEqual(t, "the old annotation", env.Get("configmap/back").GetAnnotations()[harness.Group+"/keyring"], "")
	system.WaitFor(harness.SavedKeyring(parent), "to be saved from its status", func(harness.Object) error { return nil })
	env.WaitForRoots(apply("gone", "gone").Ref(), newKey)

	env.Controller.Stop()
	applyOldBundle(system, "late", "KMSClusterIssuer/late", rotating)
	applyOldBundle(env, "late", "KMSIssuer/$NS/late", rotating)
	late := []harness.Object{apply("late", "late"), apply("kmsclusterissuer/late", "late")}
	env.Controller.Start()
	for _, issuer := range late {
		env.WaitForRoots(issuer.Ref(), newKey)
	}
}

// remakeNamespace does the part of the namespace controller, which the harness lacks.
func remakeNamespace(env *harness.Env) {
	env.T.Helper()
	harness.WaitPast(time.Now().Add(time.Second)) // creation times are in whole seconds
	env.Delete("namespace/$NS")
	var namespace corev1.Namespace
	env.Get("namespace/$NS").Into(&namespace)
	namespace.Spec.Finalizers = nil
	_, err := env.Kube.CoreV1().Namespaces().Finalize(context.Background(), &namespace, metav1.UpdateOptions{})
	harness.Must(env.T, err)
	env.WaitGone("namespace/$NS")
	env.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	harness.Eventually(env.T, "the namespace to take objects", func() error { return env.DryRun(env.Manifest("probe", "keyId: alias/probe")) })
}

func TestNamespaceMadeAgainGetsItsOldRootsOnlyWithOneOfTheirKeys(t *testing.T) {
	env := harness.SharedDefaults(t)
	same, oldKey := env.ReadyIssuer("same")
	newKey, othersKey := env.GivenKey(), env.GivenKey()
	env.StageRotation(same.Ref(), newKey)
	other, _ := env.ReadyIssuer("other")
	env.Delete(same.Ref())
	env.DeleteIssuer(other)
	remakeNamespace(env)

	env.Issuer("same", newKey.ARN)
	env.WaitForRoots(same.Ref(), oldKey, newKey)
	env.Issuer("other", othersKey.ARN)
	env.WaitForRoots(other.Ref(), othersKey)
	env.WaitEvent(other.Ref(), "Issued", "an earlier namespace")
}

func TestSavedKeyringIsMendedAndGoesWithItsLastCertificate(t *testing.T) {
	env := harness.SharedDefaults(t)
	system := env.In(harness.ControllerNamespace)
	brief, _ := env.ReadyIssuer("brief", "{duration: 15s, backdate: 0s}")
	system.Get(harness.SavedKeyring(brief))
	env.DeleteAndWait(brief.Ref())

	issuer, key := env.ReadyIssuer("ca")
	saved := system.Get(harness.SavedKeyring(issuer))
	const damage = "data: {status.json: spoiled}"
	waitMended := func() {
		system.WaitFor(saved.Ref(), "to be mended", func(now harness.Object) error {
			if fmt.Sprint(now.Field("data")) != fmt.Sprint(saved.Field("data")) {
				return errors.New("it differs")
			}
			return nil
		})
	}
	system.Delete(saved.Ref())
	waitMended()
	system.Patch(saved.Ref(), damage)
	waitMended()

	// With no status to mend it from, the issuer must not guess.
	env.DeleteIssuer(issuer)
	system.Patch(saved.Ref(), damage)
	env.WaitNotReady(env.Issuer("ca", key.ARN).Ref(), "KeyringUnsaved", saved.GetName(), "damaged")
	system.Delete(saved.Ref())
	env.WaitReady(issuer.Ref())

	system.WaitGone(harness.SavedKeyring(brief))
}

func TestNewRootWaitsUntilItCanBeSaved(t *testing.T) {
	env := harness.SharedDefaults(t)
	system := env.In(harness.ControllerNamespace)
	issuer, oldKey := env.ReadyIssuer("ca", harness.WithConfigMap)
	env.ExpectSignerIs("first", "ca", oldKey)
	bundle, newKey := env.Get("configmap/roots"), env.GivenKey()
	system.Patch(harness.SavedKeyring(issuer), "immutable: true")
	env.Patch(issuer.Ref(), "spec: {keyId: "+newKey.ARN+", rotation: {overlap: 0s}}")
	env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "until it can be saved", "immutable")
	env.ExpectSignerIs("blocked", "ca", oldKey)
	env.ExpectUnchanged(bundle)

	system.Delete(harness.SavedKeyring(issuer))
	env.WaitForBundle("roots", oldKey, newKey)
}

func TestNamespaceCannotHaveKeyringsSavedWithoutBound(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	system := env.In(harness.ControllerNamespace)
	issuer, key := env.ReadyIssuer("ca")
	// These stand for the keyrings of thousands of deleted issuers.
	var large corev1.ConfigMap
	system.Get(harness.SavedKeyring(issuer)).Into(&large)
	large.Data["status.json"] += strings.Repeat(" ", 1_000_000)
	large.ResourceVersion, large.UID, large.ManagedFields = "", "", nil
	for i := range 34 {
		large.Name = fmt.Sprintf("kms-issuer-keyring.%s.gone-%d", env.Namespace, i)
		large.Annotations[harness.Group+"/issuer"] = fmt.Sprintf("KMSIssuer/%s/gone-%d", env.Namespace, i)
		_, err := env.Kube.CoreV1().ConfigMaps(system.Namespace).Create(context.Background(), &large, metav1.CreateOptions{})
		harness.Must(t, err)
	}
	env.Controller.Restart()

	signatures := env.KMS.Count(localkms.Match{Operation: "Sign", Key: key.ARN})
	env.WaitNotReady(env.Issuer("more", key.ARN).Ref(), "LimitExceeded", "32 MiB")
	env.ExpectNoMoreSignatures(key, signatures) // its barrier is a new issuer in another namespace
	env.StageRotation(issuer.Ref(), env.GivenKey())
	system.Delete("configmap/" + large.Name)
	env.WaitReady("kmsissuer/more")
}
