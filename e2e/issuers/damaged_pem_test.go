package issuers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestADamagedAdditionalRootIsNamedAndStaysInTheBundle(t *testing.T) {
	env := harness.Shared(t)
	one, _ := env.ReadyIssuer("one")
	two, _ := env.ReadyIssuer("two")
	roots := string(harness.CertsPEM(one.Cert("status.certificate"), two.Cert("status.certificate")))
	withRoots := func(text string) string { return fmt.Sprintf("trustBundle: {additionalRoots: %q}", text) }
	issuer, _ := env.ReadyIssuer("ca", withRoots(roots))

	for text, message := range map[string]string{
		roots[1:]: "the PEM block at line 1 has no whole -----BEGIN line",
		strings.Replace(roots, " CERTIFICATE-", " TRUSTED CERTIFICATE-", 2): `"TRUSTED CERTIFICATE" at line 1`,
	} {
		env.Patch(issuer.Ref(), "spec: {"+withRoots(text)+"}")
		env.WaitCondition(issuer.Ref(), "Ready", "True", "ChangeBlocked", "trustBundle.additionalRoots", message)
		harness.ExpectEqual(t, "the count of roots", len(env.Get(issuer.Ref()).Certs("status.trustBundle")), 3)
	}
}
