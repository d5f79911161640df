package install

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestMissingRightToOneKindOfRequestStopsNothingElseAndIsNamed(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{Defaults: true})
	const ca, missing = "kmsissuer/ca", "list and watch on certificatesigningrequests"
	issuer, _ := env.ReadyIssuer("ca", "reissue: {}", harness.RetireAtOnce)
	env.Controller.Stop()
	env.GrantAllBut("certificatesigningrequests")
	env.Controller.Options.Kubeconfig = env.KubeconfigFor(env.Namespace, "limited")
	env.Controller.Start()

	env.Workloads("ca", "web")
	env.WaitCondition(ca, "Ready", "True", "Issued", missing)
	next := env.GivenKey()
	env.Patch(ca, "spec: {keyId: "+next.ARN+"}")
	env.WaitForLeaves(next, "web")
	env.WaitForRoots(ca, next)
	env.WaitForCounts(ca, harness.Counts{Total: 1})

	env.GrantAllBut("certificatesigningrequests/status")
	request := harness.KubeCSR{Signer: harness.SignerNameOf(issuer)}.Decide(env, "approve")
	env.In("default").WaitEvent(request, "Pending", "certificatesigningrequests/status")
	env.WaitFor(ca, "to name no missing right", func(issuer harness.Object) error {
		if message := issuer.Str("status.conditions.0.message"); strings.Contains(message, missing) {
			return fmt.Errorf("it says %q", message)
		}
		return nil
	})

	env.Controller.Stop()
	env.GrantAllBut("certificaterequests")
	env.Controller.Start()
	env.WaitForKubeCertificate(request)
	env.WaitCondition(ca, "Ready", "True", "Issued", "no CertificateRequest is signed")
}

func TestOutdatedCRDStopsOnlyWhatNeedsTheMissingField(t *testing.T) {
	env := harness.Private(t, harness.Options{Defaults: true})
	const ca = "kmsissuer/ca"
	remove := func(plural, field string) {
		env.Controller.Stop()
		path := "/spec/versions/0/schema/openAPIV3Schema/properties/" + strings.ReplaceAll(field, ".", "/properties/")
		_, err := env.Kubectl("patch", "crd", plural+"."+harness.Group, "--type=json", fmt.Sprintf(`-p=[{"op": "remove", "path": %q}]`, path))
		harness.Must(t, err)
		env.Controller.Start()
	}
	env.ReadyIssuer("ca", harness.RetireAtOnce)
	second, third := env.GivenKey(), env.GivenKey()
	remove("kmsclusterissuers", "status.rootHolds")
	remove("kmsissuers", "status.failoverRegion")
	env.Patch(ca, "spec: {keyId: "+second.ARN+"}")
	env.WaitForRoots(ca, second)
	env.Workloads("ca", "web")
	env.WaitForCounts(ca, harness.Counts{Total: 1})

	remove("kmsissuers", "status.rootHolds")
	env.Patch(ca, "spec: {keyId: "+third.ARN+"}")
	env.WaitCondition(ca, "Ready", "True", "Issued", "no root is retired, since the CRD prunes status.rootHolds")
	env.ExpectSignerIs("bare", "ca", third)
}
