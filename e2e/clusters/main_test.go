// Package clusters tests clusters that share their revocations through a bucket, and the CRLs of outside CAs.
package clusters

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
