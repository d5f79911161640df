package revocation

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestCRLsOfCurrentAndRetiredCAsAreSignedInAFailoverRegion(t *testing.T) {
	env := harness.Shared(t)
	retired, current := env.ReplicatedKey(""), env.ReplicatedKey("")
	env.WaitReady(env.Issuer("ca", retired.ARN, harness.FailingOver, harness.WithCRL("crls")).Ref())
	old := env.Issue("old", "ca", harness.CSR(t, "a.test"))
	env.StageRotation("kmsissuer/ca", current)
	env.SwitchNow("kmsissuer/ca")
	leaked, kept := env.Issue("leaked", "ca", harness.CSR(t, "a.test")), env.Issue("kept", "ca", harness.CSR(t, "a.test"))

	env.LoseRegion(retired, harness.OwnRegion)
	env.LoseRegion(current, harness.OwnRegion)
	env.Revoke("ca", old.Leaf)
	env.Revoke("ca", leaked.Leaf)
	crls := env.WaitForCRLs("crls", 2, old.Leaf, leaked.Leaf)
	expectRevokedByOpenSSL(t, old, crls)
	expectRevokedByOpenSSL(t, leaked, crls)
	harness.Must(t, harness.OpenSSLCheckCRLs(t, kept, crls))
	for _, key := range []*localkms.Key{retired, current} {
		harness.ExpectContains(t, fmt.Sprint(env.Controller.AuditLines()), key.In(harness.SecondRegion).ARN)
	}
}

func TestCRLIsNotSignedByAReplicaOfADisabledKey(t *testing.T) {
	env := harness.Shared(t)
	key := env.ReplicatedKey("")
	env.WaitReady(env.Issuer("ca", key.ARN, harness.FailingOver, harness.WithCRL("crls")).Ref())
	leaf := env.Issue("leaf", "ca", harness.CSR(t, "a.test")).Leaf
	key.Disable()
	ref := env.WaitNotReady(env.Revocation("ca", leaf), "Pending", localkms.Disabled).Ref()
	outage := env.LoseRegion(key, harness.OwnRegion)
	env.LookAtKMSNow("kmsissuer/ca")
	env.WaitNotReady(ref, "Pending", localkms.Internal)
	harness.ExpectEqual(t, "the signatures by replicas", env.SignaturesIn(key, harness.SecondRegion)+env.SignaturesIn(key, harness.ThirdRegion), 0)
	outage.Remove()
	key.Enable()
	env.LookAtKMSNow("kmsissuer/ca")
	env.WaitReady(ref)
}

func TestCheckReportsCRLsAndRevocationsThatAreNotPublished(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	env.ReadyIssuer("other", harness.WithCRL("other"))
	idOf := func(issuer string) string {
		url := env.Issue(issuer, issuer, harness.CSR(t, "a.test")).Leaf.CRLDistributionPoints[0]
		return strings.TrimSuffix(path.Base(url), ".crl")
	}
	id, other := idOf("ca"), idOf("other")
	harness.ExpectContains(t, env.CheckAsController(), "CRL "+id+" of KMSIssuer "+env.Namespace+"/ca: valid until")

	ref := env.Apply(env.Manifest("KMSRevocation/astray", "{issuerRef: {name: missing}, serialNumber: '1'}")).Ref()
	env.WaitNotReady(ref, "IssuerNotFound")
	env.Controller.Stop()
	system := env.In(harness.ControllerNamespace)
	system.DeleteAndWait("configmap/kms-issuer-crl-" + id)
	// Another CA's CRL under that name does not pass for it.
	env.Applyf("{apiVersion: v1, kind: ConfigMap, metadata: {name: kms-issuer-crl-%s, labels: {%s/crl: 'true'}}, binaryData: {crl.der: %s}}",
		id, harness.Group, system.Get("configmap/kms-issuer-crl-"+other).Str("binaryData.crl.der"))
	env.ExpectCheckFails(nil, "CRL "+id, "does not exist", "KMSRevocation "+env.Namespace+"/astray", "was not found")
}

func TestChartServesCRLsThroughItsPublicService(t *testing.T) {
	t.Parallel()
	objects, err := harness.RenderChart(t, "kms-issuer", "public: {enable: true, port: 9000}")
	harness.Must(t, err)
	container, service := objects["Deployment/kms-issuer"].Field("spec.template.spec.containers.0"), objects["Service/kms-issuer-public"]
	harness.ExpectContains(t, fmt.Sprint(container), "--public-bind-address=:9000", "containerPort:9000 name:public", "preStop")
	harness.ExpectEqual(t, "the Service's ports", service.Field("spec.ports"), "[map[name:http port:80 targetPort:public]]")
	harness.ExpectEqual(t, "its selector", service.Field("spec.selector"), objects["Deployment/kms-issuer"].Field("spec.selector.matchLabels"))
}
