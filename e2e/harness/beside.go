package harness

import "testing"

// Beside gives a test that has a cluster already one more stack, in a new namespace. It lasts as long as t.
func Beside(t *testing.T, options Options) *Env {
	t.Helper()
	e := startForTests(t, options).NewNamespace()
	t.Cleanup(func() { e.reportOnFailure(false) })
	return e
}
