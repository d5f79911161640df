// Package aws tests credentials, IAM, networks, clocks and failover between regions.
package aws

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
