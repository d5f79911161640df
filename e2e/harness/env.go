package harness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Env is a test's view of a running stack: a cluster, a namespace in it, a KMS and a controller.
type Env struct {
	*Cluster
	T          T
	Namespace  string
	KMS        *localkms.Server
	Controller *Controller // nil under Options.NoChart or NoController

	applied *appliedObjects
	// testFlags come between the chart's arguments and ControllerOptions.Flags.
	testFlags []string
	// hasDefaults is Options.Defaults.
	hasDefaults bool
}

// Options say how a stack differs from an ordinary installation.
type Options struct {
	// Defaults leaves out AmbientCredentials, so that a KMSIssuer needs a GivenKey or credentials of its own.
	Defaults bool
	// NoCertManager installs cert-manager's CRDs, but runs neither its controllers nor its webhook.
	NoCertManager bool
	// NoChart leaves out our chart and CRDs, and so the controller. It needs a Private cluster.
	NoChart bool
	// NoController leaves it to the caller to StartController.
	NoController bool
	// Helm holds more arguments for installing the chart, such as "--set", "a=b".
	Helm []string
	// Flags and Env are for the controller, as in ControllerOptions.
	Flags, Env []string
	// APIServer needs a Private cluster.
	APIServer APIServerOptions
	// KMS configures the local KMS.
	KMS localkms.Options
}

// AmbientCredentials spares most tests a KMSKey for each of their keys.
const AmbientCredentials = "--issuer-ambient-credentials=true"

// Start starts a whole stack that lasts as long as t. Its namespace is "default".
func Start(t T, options Options) *Env {
	t.Helper()
	e := install(t, options)
	e.startKMSAndController(options)
	return e
}

// install starts the parts that take long, and that tests can reuse.
func install(t T, options Options) *Env {
	t.Helper()
	e := &Env{Cluster: startCluster(t, options.APIServer), T: t, Namespace: "default", applied: &appliedObjects{}}
	e.installCertManagerAPI()
	if !options.NoCertManager {
		e.startCertManagerWithWebhook()
	}
	if !options.NoChart {
		e.InstallChart(options.Helm...)
		e.WaitForRBAC() // or the controller's first calls may be forbidden
	}
	return e
}

func (e *Env) startKMSAndController(options Options) {
	e.T.Helper()
	kms, err := localkms.Start(options.KMS)
	Must(e.T, err)
	e.T.Cleanup(kms.Close)
	e.KMS, e.hasDefaults = kms, options.Defaults
	if !options.Defaults {
		e.testFlags = override(e.testFlags, []string{AmbientCredentials})
	}
	if !options.NoChart && !options.NoController {
		e.Controller = e.StartController(ControllerOptions{Flags: options.Flags, Env: options.Env})
	}
}

// For returns the same environment, reporting to another T such as a subtest.
func (e *Env) For(t T) *Env {
	view := *e
	view.T = t
	return &view
}

// In returns the same environment, with another existing namespace as its own.
func (e *Env) In(namespace string) *Env {
	view := *e
	if namespace != "" {
		view.Namespace = namespace
	}
	return &view
}

var namespaces atomic.Int64

// NewNamespace returns the same environment in a new namespace, which has a service account "default".
// Names are of equal length, so that none is a part of another.
func (e *Env) NewNamespace() *Env {
	e.T.Helper()
	view := e.In(fmt.Sprintf("ns%04d", namespaces.Add(1)))
	view.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	return view
}

// appliedObjects remembers what a test made, for the failure report and for cleaning up.
type appliedObjects struct {
	mutex   sync.Mutex
	objects []objectName
}

type objectName struct{ kind, namespace, name string }

func (o objectName) ref() string { return o.kind + "/" + o.name }

func (a *appliedObjects) add(object Object) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	name := objectName{object.GroupVersionKind().GroupKind().String(), object.GetNamespace(), object.GetName()}
	if !slices.Contains(a.objects, name) {
		a.objects = append(a.objects, name)
	}
}

func (a *appliedObjects) list() []objectName {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Clone(a.objects)
}

// What controllers act on, owners first. With no namespace controller, deleting a namespace would leave them.
var activeKinds = []string{"certificates", "certificaterequests", "kmsrevocations", "kmsissuers", "issuers"}

// removeApplied keeps a finished test's objects from busying the controller during later tests.
func (e *Env) removeApplied() {
	e.T.Helper()
	for _, object := range slices.Backward(e.applied.list()) {
		if object.kind == "Namespace" {
			for _, kind := range activeKinds {
				e.In(object.name).deleteAll(kind)
			}
			continue
		}
		view := e.In(object.namespace)
		client, name, err := view.resolve(object.ref())
		Must(e.T, err)
		// Errors are ignored because the test may have deleted the object itself.
		if client.Delete(context.Background(), name, metav1.DeleteOptions{}) == nil && object.kind == "KMSKey."+Group {
			_, _ = view.TryPatch(object.ref(), "metadata: {finalizers: null}")
		}
	}
}

func (e *Env) deleteAll(kind string) {
	e.T.Helper()
	client, err := e.client(kind)
	Must(e.T, err)
	Must(e.T, client.DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}

// reportOnFailure shows the state of the test's objects, and what the controllers logged.
func (e *Env) reportOnFailure(sharedLog bool) {
	e.T.Helper()
	if !e.T.Failed() {
		return
	}
	var report strings.Builder
	applied := e.applied.list()
	for _, name := range applied[:min(len(applied), 30)] {
		view := e.In(name.namespace)
		object, err := view.TryGet(name.ref())
		if err != nil || object.Field("status.conditions") == nil {
			continue
		}
		ready := object.Condition("Ready")
		fmt.Fprintf(&report, "%s: Ready=%s %s %s\n", object.Ref(), ready.Status, ready.Reason, ready.Message)
		for _, event := range view.Events(object.Ref()) {
			fmt.Fprintf(&report, "    Event %s %s: %s\n", event.Type, event.Reason, event.Message)
		}
	}
	for _, controller := range e.controllerLogs() {
		content, _ := os.ReadFile(controller) // the report is a best effort
		lines := strings.Split(string(content), "\n")
		if sharedLog {
			lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, e.Namespace) })
		}
		fmt.Fprintf(&report, "controller log:\n%s\n", tail(strings.Join(lines, "\n"), 15))
	}
	e.T.Logf("state at the end:\n%s", &report)
}
