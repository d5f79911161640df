package install

import (
	"encoding/json"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestChartLetsThePodIdentityAgentThroughCilium(t *testing.T) {
	t.Parallel()
	const hasCilium, hasNone = "--api-versions=cilium.io/v2/CiliumNetworkPolicy", "--api-versions=example.com/v1"
	for _, row := range []struct{ values, flag, egress string }{
		{"networkPolicy: {enable: true}", hasCilium, `[{"toEntities":["host"],"toPorts":[{"ports":[{"port":"80","protocol":"TCP"}]}]}]`},
		{"networkPolicy: {enable: true}", hasNone, ""},
		{"networkPolicy: {enable: true, egress: [{ports: [{port: 443}]}]}", hasCilium, ""},
		{"{}", hasCilium, ""},
	} {
		objects, err := harness.RenderChart(t, "kms-issuer", row.values, row.flag, "--set=image.repository=example.test/image")
		harness.Must(t, err)
		var egress []byte
		if policy, isThere := objects["CiliumNetworkPolicy/kms-issuer"]; isThere {
			egress, err = json.Marshal(policy.Field("spec.egress"))
			harness.Must(t, err)
			harness.ExpectEqual(t, "the pods", policy.Field("spec.endpointSelector"), objects["NetworkPolicy/kms-issuer"].Field("spec.podSelector"))
		}
		harness.ExpectEqual(t, "the egress under "+row.values+" "+row.flag, string(egress), row.egress)
	}
}
