// Package stress tests the controller under backlogs, floods, lost watches and faults.
package stress

import (
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) {
	// One wait here can cover hundreds of requests, or many megabytes of objects.
	harness.Deadline = 6 * time.Minute
	harness.Main(m)
}
