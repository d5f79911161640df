// Package issuers tests issuers, their hierarchies, keyrings and trust bundles.
package issuers

import (
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
