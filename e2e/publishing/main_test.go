// Package publishing tests trust bundles in S3, the public port's files, and CRLs in other namespaces.
package publishing

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
