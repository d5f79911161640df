// Package certificates tests what issued certificates hold, and that other verifiers accept them.
package certificates

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
