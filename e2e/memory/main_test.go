// Package memory tests that whatever tenants store fits in the memory limit of the chart.
package memory

import (
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) {
	// One wait here can cover many megabytes of objects.
	harness.Deadline = 6 * time.Minute
	harness.Main(m)
}
