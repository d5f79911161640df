// Package policy tests who may ask for which names, and who may use which key.
package policy

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
