// Package rotation tests rotation, retirement, distrust and issuing again.
package rotation

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
