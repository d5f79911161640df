package harness

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// Tests mostly wait, so more of them than there are cores can run at once; clusters are what costs.
// Each exclusive slot starts a cluster, so past four they cost an area more than they save.
var (
	clustersAtOnce = min(max(runtime.GOMAXPROCS(0)/2, 2), 4)
	sharedSlots    = make(chan struct{}, 3*clustersAtOnce)
	exclusiveSlots = make(chan struct{}, clustersAtOnce)
	privateSlots   = make(chan struct{}, clustersAtOnce)
)

const patientWithKMS = "--kms-timeout=1m"

// A stalled machine must neither cost a controller its Lease nor add a retry to a test's count of calls.
// A test of the Lease uses Timed, and one of a KMS timeout sets its own.
var stallProofFlags = []string{WithoutLease, patientWithKMS}

// suite owns the clusters that outlive a test.
var suite Scope

// Main is each area's TestMain.
func Main(m *testing.M) {
	// The slots above set the limits. A test that waits for one must not hold up those of another kind.
	Must(&suite, flag.Set("test.parallel", "1000"))
	// Tests trade memory for time. The benchmark measures against an API server as it comes.
	apiServerEnv = []string{"GOGC=400", "GOMEMLIMIT=2GiB"}
	m.Run()
	shared.check()
	sharedDefaults.check()
	suite.Close()
	if suite.Failed() {
		os.Exit(1)
	}
}

func takeSlot(t *testing.T, slots chan struct{}) {
	t.Parallel()
	slots <- struct{}{}
	t.Cleanup(func() { <-slots })
}

// sharedStack is started by the first test that needs it.
type sharedStack struct {
	once  sync.Once
	env   *Env
	calls func() []APICall
	err   error
}

var shared, sharedDefaults sharedStack

func (s *sharedStack) check() {
	if s.env == nil {
		return
	}
	s.env.failOnForbiddenCalls(s.calls())
	if !s.env.Controller.Running() {
		suite.Errorf("a shared controller ended:\n%s", tail(s.env.Controller.Logs(), 20))
	}
}

// Shared gives a parallel test a new namespace in the stack that most tests share. The test must leave
// the controller alone, put $NS in cluster-wide names and aliases, and aim KMS faults and counts at its own keys.
func Shared(t *testing.T) *Env {
	t.Helper()
	return shared.join(t, Options{})
}

// SharedDefaults is Shared, in a second stack that has Options.Defaults.
func SharedDefaults(t *testing.T) *Env {
	t.Helper()
	return sharedDefaults.join(t, Options{Defaults: true})
}

func (s *sharedStack) join(t *testing.T, options Options) *Env {
	t.Helper()
	takeSlot(t, sharedSlots)
	s.once.Do(func() {
		s.err = suite.Try(func() {
			env := startForTests(&suite, options)
			s.env, s.calls = env, env.RecordAPICalls()
		})
	})
	Must(t, s.err)
	e := s.env.borrow(t)
	t.Cleanup(func() { e.reportOnFailure(true) })
	return e
}

// borrow gives a test a namespace in a longer-lived cluster, and clears its objects away after it.
func (e *Env) borrow(t T) *Env {
	t.Helper()
	view := e.For(t)
	view.applied = &appliedObjects{}
	if e.Controller != nil {
		controller := *e.Controller
		controller.env = view
		view.Controller = &controller
	}
	t.Cleanup(view.removeApplied)
	return view.NewNamespace()
}

var idleClusters = make(chan *Env, cap(exclusiveSlots))

// Exclusive gives a parallel test a cluster that no other uses meanwhile, with a new namespace, KMS and
// controller. The test may stop or reconfigure the controller and restart the API server. The cluster is
// reused, so the test must undo any other change to what it did not Apply; if it cannot, use Private.
func Exclusive(t *testing.T, options Options) *Env {
	t.Helper()
	takeSlot(t, exclusiveSlots)
	e := borrowCluster(t, options)
	e.testFlags = stallProofFlags
	e.startKMSAndController(options)
	return e
}

// borrowCluster gives the holder of an exclusive slot a cluster with the chart, but no KMS or controller.
func borrowCluster(t T, options Options) *Env {
	t.Helper()
	if options.NoChart || options.NoCertManager || !reflect.ValueOf(options.APIServer).IsZero() {
		t.Fatalf("NoChart, NoCertManager and APIServer need a Private cluster")
	}
	var cluster *Env
	select {
	case cluster = <-idleClusters:
	default:
		Must(t, suite.Try(func() { cluster = install(&suite, Options{}) }))
	}
	t.Cleanup(func() {
		if cluster.apiServer.Running() {
			idleClusters <- cluster
		}
	})
	e := cluster.borrow(t)
	if !slices.Equal(options.Helm, e.deployedPod().helmArgs) {
		e.InstallChart(options.Helm...)
		e.WaitForRBAC()
	}
	e.forgetControllers()

	calls := e.RecordAPICalls()
	t.Cleanup(func() {
		e.failOnForbiddenCalls(calls())
		e.reportOnFailure(false)
	})
	return e
}

// Private gives a parallel test a stack of its own, in a new namespace. It costs a start of the API server.
func Private(t *testing.T, options Options) *Env {
	t.Helper()
	takeSlot(t, privateSlots)
	e := startForTests(t, options).NewNamespace()
	t.Cleanup(func() { e.reportOnFailure(false) })
	return e
}

func startForTests(t T, options Options) *Env {
	t.Helper()
	e := install(t, options)
	e.testFlags = stallProofFlags
	e.startKMSAndController(options)
	return e
}

func (c *Cluster) controllerLogs() []string {
	logs, _ := filepath.Glob(c.path("kms-issuer-*.log")) // fails only on a bad pattern
	return logs
}

// forgetControllers removes what an earlier test's controllers left, and requests that cert-manager made after its clean-up.
func (e *Env) forgetControllers() {
	e.T.Helper()
	for _, log := range e.controllerLogs() {
		Must(e.T, os.Remove(log))
	}
	e.ReleaseLease()
	e.forgetKeyrings()
	everywhere := *e
	everywhere.Namespace = ""
	for _, request := range everywhere.List("certificaterequests") {
		e.In(request.GetNamespace()).deleteAll("certificaterequests")
	}
}
