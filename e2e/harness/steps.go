package harness

import (
	"testing"
)

// InstallSteps runs subtests in order on one cluster, and ends the test at the first that fails.
func InstallSteps(t *testing.T, cluster *Env) func(string, func(*testing.T, *Env)) {
	return func(name string, step func(*testing.T, *Env)) {
		t.Helper()
		if !t.Run(name, func(t *testing.T) { step(t, cluster.For(t)) }) {
			t.FailNow()
		}
	}
}
