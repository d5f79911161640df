// Package upgrade tests that what earlier releases stored and offered keeps working.
package upgrade

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
