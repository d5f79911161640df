// Package envoy tests our certificates and CRLs between two real Envoys.
package envoy

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
