// Package terraform applies the Terraform modules to moto, and runs the controller under the policies that they render.
package terraform

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
