package install

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	appsv1 "k8s.io/api/apps/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

func TestChartFollowsItsValues(t *testing.T) {
	t.Parallel()
	const deployment, budget, pod = "Deployment/kms-issuer", "PodDisruptionBudget/kms-issuer", "spec.template.spec."
	const policy, dashboard = "NetworkPolicy/kms-issuer", "ConfigMap/kms-issuer-dashboard"
	const readers = "ClusterRoleBinding/kms-issuer-cluster-issuer-reader"
	const volume = "extraVolumes: [{name: ca, secret: {secretName: proxy}}]\nextraVolumeMounts: [{name: ca, mountPath: /ca}]\n"
	goDefaults := harness.ReadFile(t, "e2e/testdata/go-chart/values.yaml")
	for _, row := range []struct{ release, values, object, path, want string }{
		{"kms-issuer", "", deployment, "spec.replicas", `2`},
		{"kms-issuer", "", budget, "spec", `{"maxUnavailable":1,"selector":{"matchLabels":{"control-plane":"kms-issuer-controller-manager"}}}`},
		{"kms-issuer", "crds: null", "CustomResourceDefinition/kmskeys." + harness.Group, "spec.scope", `"Cluster"`},
		{"kms-issuer", "rbac: null", readers, "subjects.0.name", `"system:authenticated"`},
		{"kms-issuer", "rbac: {clusterIssuerReaders: ['a: b']}", readers, "subjects", `[{"apiGroup":"rbac.authorization.k8s.io","kind":"Group","name":"a: b"}]`},
		{"kms-issuer", goDefaults, deployment, "spec.replicas", `1`},
		{"prod", "", "Deployment/prod-kms-issuer", "spec.selector", `{"matchLabels":{"control-plane":"prod-kms-issuer-controller-manager"}}`},
		{"my-kms-issuer-2", "", "Deployment/my-kms-issuer-2", pod + "serviceAccountName", `"my-kms-issuer-2"`},
		{"prod", "nameOverride: ca", "Deployment/prod-ca", pod + "serviceAccountName", `"prod-ca"`},
		{"prod", "fullnameOverride: ca", "Deployment/ca", "spec.selector", `{"matchLabels":{"control-plane":"ca-controller-manager"}}`},
		{"kms-issuer", "serviceAccount: {create: false}", deployment, pod + "serviceAccountName", `"default"`},
		{"kms-issuer", "serviceAccount: {name: signer}", "ClusterRoleBinding/kms-issuer-manager-role", "subjects", `[{"kind":"ServiceAccount","name":"signer","namespace":"pki"}]`},
		{"kms-issuer", "certManagerApprovalRBAC: {namespace: cm, serviceAccountName: sa}", "ClusterRoleBinding/kms-issuer-cert-manager-controller-approve", "subjects", `[{"kind":"ServiceAccount","name":"sa","namespace":"cm"}]`},
		{"kms-issuer", "image: {repository: registry.test/ca, tag: v1}", deployment, pod + "containers.0.image", `"registry.test/ca:v1"`},
		{"kms-issuer", "args: {leaderElect: false}", deployment, "spec.replicas", `1`},
		{"kms-issuer", "args: {healthProbeBindAddress: '[::]:9000', metricsBindAddress: '0'}", deployment, pod + "containers.0.ports", `[{"containerPort":9000,"name":"probes"}]`},
		{"kms-issuer", "args: {enableApprovedCheck: false}", deployment, pod + "containers.0.args.5", `"--enable-approved-check=false"`},
		{"kms-issuer", "{clusterName: a, record: {urls: ['s3://one']}}", deployment, pod + "containers.0.args.7", `"--cluster-name=a"`},
		{"kms-issuer", "{clusterName: a, record: {urls: ['s3://one', 's3://two/b/']}}", deployment, pod + "containers.0.args.9", `"--record-url=s3://two/b/"`},
		{"kms-issuer", "args: {kmsSignRate: 1000000}", deployment, pod + "containers.0.args.7", `"--kms-sign-rate=1000000"`},
		{"kms-issuer", "resources: {requests: {memory: 1Gi}}", deployment, pod + "containers.0.resources", `{"requests":{"memory":"1Gi"}}`},
		{"kms-issuer", "tolerations: [{operator: Exists}]", deployment, pod + "tolerations", `[{"operator":"Exists"}]`},
		{"kms-issuer", "podDisruptionBudget: {minAvailable: 50%}", budget, "spec.minAvailable", `"50%"`},
		{"kms-issuer", "enableMetricsRbacProxy: true", deployment, pod + "containers.0.args.1", `"--metrics-bind-address=127.0.0.1:8080"`},
		{"kms-issuer", "enableMetricsRbacProxy: true", "Service/kms-issuer-metrics-service", "spec.ports", `[{"name":"https","port":8443,"targetPort":"https"}]`},
		{"kms-issuer", volume, deployment, pod + "volumes", `[{"name":"ca","secret":{"secretName":"proxy"}}]`},
		{"kms-issuer", volume, deployment, pod + "containers.0.volumeMounts", `[{"mountPath":"/ca","name":"ca"}]`},
		{"kms-issuer", volume + "consulWebhook: {enable: true}", deployment, pod + "volumes", `[{"name":"webhook-tls","secret":{"secretName":"kms-issuer-webhook-tls"}},{"name":"ca","secret":{"secretName":"proxy"}}]`},
		{"kms-issuer", volume + "awsCABundleConfigMap: roots", deployment, pod + "containers.0.volumeMounts", `[{"mountPath":"/var/run/kms-issuer/aws-ca","name":"aws-ca","readOnly":true},{"mountPath":"/ca","name":"ca"}]`},
		{"kms-issuer", "envFrom: [{secretRef: {name: proxy}}]", deployment, pod + "containers.0.envFrom", `[{"secretRef":{"name":"proxy"}}]`},
		{"kms-issuer", "podSecurityContext: {fsGroup: 1000740000}", deployment, pod + "securityContext", `{"fsGroup":1000740000,"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}}`},
		{"kms-issuer", "podSecurityContext: null", deployment, pod + "securityContext", `{"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}}`},
		{"kms-issuer", "securityContext: {readOnlyRootFilesystem: false, capabilities: {add: [NET_BIND_SERVICE]}}", deployment, pod + "containers.0.securityContext", `{"allowPrivilegeEscalation":false,"capabilities":{"add":["NET_BIND_SERVICE"],"drop":["ALL"]},"readOnlyRootFilesystem":false}`},
		{"kms-issuer", "{securityContext: {runAsUser: 7}, enableMetricsRbacProxy: true}", deployment, pod + "containers.1.securityContext.runAsUser", `7`},
		{"kms-issuer", "rbac: {namespaces: [shop, pki, shop]}", deployment, pod + "containers.0.args.7", `"--config-map-namespaces=pki,shop"`},
		{"kms-issuer", "rbac: {namespaces: ['123']}", "RoleBinding/123/kms-issuer-data-role", "subjects", `[{"kind":"ServiceAccount","name":"kms-issuer","namespace":"pki"}]`},
		{"kms-issuer", "rbac: {namespaces: [shop], secretNames: [aws]}", "Role/shop/kms-issuer-data-role", "rules.0.resourceNames", `["aws"]`},
		{"kms-issuer", "networkPolicy: {enable: true}", policy, "spec.podSelector", `{"matchLabels":{"control-plane":"kms-issuer-controller-manager"}}`},
		{"kms-issuer", "networkPolicy: {enable: true, metricsFrom: [{podSelector: {}}]}", policy, "spec.ingress", `[{"ports":[{"port":8081,"protocol":"TCP"}]},{"from":[{"podSelector":{}}],"ports":[{"port":8080,"protocol":"TCP"}]}]`},
		{"kms-issuer", "networkPolicy: {enable: true, extraEgress: [{ports: [{port: 3128}]}]}", policy, "spec.egress.3", `{"ports":[{"port":3128}]}`},
		{"kms-issuer", "networkPolicy: {enable: true, egress: [{ports: [{port: 1}]}], extraEgress: [{ports: [{port: 2}]}]}", policy, "spec.egress", `[{"ports":[{"port":1}]},{"ports":[{"port":2}]}]`},
		{"kms-issuer", "grafanaDashboard: {enable: true}", dashboard, "metadata.labels.grafana_dashboard", `"1"`},
		{"kms-issuer", "grafanaDashboard: {enable: true, labels: {board: pki}}", dashboard, "metadata.labels.grafana_dashboard", `null`},
		{"kms-issuer", "grafanaDashboard: {enable: true, namespace: grafana, annotations: {folder: PKI}}", "ConfigMap/grafana/kms-issuer-dashboard", "metadata.annotations", `{"folder":"PKI"}`},
	} {
		objects, err := harness.RenderChart(t, row.release, row.values)
		harness.Must(t, err)
		object, found := objects[row.object]
		if !found {
			t.Errorf("%+v: no such object", row)
			continue
		}
		got, err := json.Marshal(object.Field(row.path))
		harness.Must(t, err)
		if string(got) != row.want {
			t.Errorf("%+v: got %s", row, got)
		}
	}
}

func TestChartRefusesMistakes(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ values, kubernetes, message string }{
		{"replicas: 3", "1.34.0", "replicas"},
		{"consulWebhook: {enabled: true}", "1.34.0", "enabled"},
		{"args: {healthProbeBindAddress: localhost}", "1.34.0", "healthProbeBindAddress"},
		{"record: {urls: ['s3://one']}", "1.34.0", "needs clusterName"},
		{"{clusterName: a, record: {urls: [one/record]}}", "1.34.0", "urls"},
		{"args: {kmsSignRate: -1}", "1.34.0", "kmsSignRate"},
		{"podDisruptionBudget: {minAvailable: 1, maxUnavailable: 1}", "1.34.0", "not both"},
		{"{serviceMonitor: {enable: true}, args: {metricsBindAddress: '0'}}", "1.34.0", "needs metrics"},
		{"rbac: {namespaces: [Shop]}", "1.34.0", "namespaces"},
		{"rbac: {namespaces: ['shop,search']}", "1.34.0", "namespaces"},
		{"rbac: {namespaces: ['*']}", "1.34.0", "namespaces"},
		{"rbac: {namespaces: shop}", "1.34.0", "namespaces"},
		{"extraVolumeMounts: [{name: ca}]", "1.34.0", "mountPath"},
		{"envFrom: [{name: proxy}]", "1.34.0", "envFrom"},
		{"networkPolicy: {enabled: true}", "1.34.0", "enabled"},
		{"networkPolicy: {extraEgress: [{port: 3128}]}", "1.34.0", "extraEgress"},
		{"", "1.29.8-eks-a737599", ">=1.30"},
	} {
		_, err := harness.RenderChart(t, "kms-issuer", row.values, "--kube-version="+row.kubernetes)
		if err == nil || !strings.Contains(err.Error(), row.message) {
			t.Errorf("%+v: got %v", row, err)
		}
	}
}

func TestChartGivesPrometheusTheServiceAndTheTestedRules(t *testing.T) {
	t.Parallel()
	objects, err := harness.RenderChart(t, "kms-issuer", "{serviceMonitor: {enable: true}, prometheusRule: {enable: true}}")
	harness.Must(t, err)

	monitor, service := objects["ServiceMonitor/kms-issuer"], objects["Service/kms-issuer-metrics-service"]
	for label, value := range monitor.Field("spec.selector.matchLabels").(map[string]any) {
		if service.GetLabels()[label] != value {
			t.Errorf("the ServiceMonitor wants %s=%s of:\n%s", label, value, service)
		}
	}
	if monitor.Str("spec.endpoints.0.port") != service.Str("spec.ports.0.name") {
		t.Errorf("the ServiceMonitor names another port:\n%s\n%s", monitor, service)
	}

	var tested any
	harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, "deploy/chart/files/alerts.yaml")), &tested))
	if rule := objects["PrometheusRule/kms-issuer"]; !reflect.DeepEqual(rule.Field("spec"), tested) {
		t.Errorf("the PrometheusRule differs from alerts.yaml:\n%s", rule)
	}
}

func TestChartHoldsTheCRDsAndRendersWithNoWarning(t *testing.T) {
	t.Parallel()
	var warnings strings.Builder
	cmd := harness.ChartTemplate(t, "kms-issuer", "")
	cmd.Stderr = &warnings
	text, err := cmd.Output()
	harness.Must(t, err)
	harness.ExpectEqual(t, "what helm warns of", warnings.String(), "")

	files, err := os.ReadDir(harness.RepoPath("crds"))
	harness.Must(t, err)
	harness.ExpectEqual(t, "the count of CRDs", strings.Count(string(text), "\nkind: CustomResourceDefinition\n"), len(files))
	for _, file := range files {
		if _, rest, _ := strings.Cut(harness.ReadFile(t, "crds/"+file.Name()), "\nmetadata:\n"); !strings.Contains(string(text), "\n"+rest) {
			t.Errorf("the chart's %s differs from the one in crds/: run UPDATE_GENERATED=1 cargo test api::", file.Name())
		}
	}
}

const chartWithEveryServer = "consulWebhook: {enable: true}\npublic: {enable: true}\n"

func TestChartMovesEveryRightToSecretsAndConfigMapsIntoTheListedNamespaces(t *testing.T) {
	t.Parallel()
	rightsByNamespace := func(values string) map[string][]string {
		objects, err := harness.RenderChart(t, "kms-issuer", chartWithEveryServer+"args: {clusterResourceNamespace: ca}\n"+values)
		harness.Must(t, err)
		found := map[string][]string{}
		for _, object := range objects {
			for _, right := range harness.ChartRights(t, object) {
				if strings.Contains(right, " /secrets ") || strings.Contains(right, " /configmaps ") {
					found[object.GetNamespace()] = append(found[object.GetNamespace()], right)
					slices.Sort(found[object.GetNamespace()])
				}
			}
		}
		return found
	}
	everywhere := rightsByNamespace("")[""]
	harness.ExpectContains(t, strings.Join(everywhere, ","), "patch /secrets", "watch /configmaps")
	atHome := slices.Sorted(slices.Values(slices.Concat(everywhere, rightsByNamespace("")["ca"])))
	harness.ExpectEqual(t, "the rights", rightsByNamespace("rbac: {namespaces: [shop]}"), map[string][]string{"ca": atHome, "shop": everywhere})
}

func TestChartsNetworkPolicyAdmitsExactlyThePodsPorts(t *testing.T) {
	t.Parallel()
	for _, values := range []string{
		"",
		chartWithEveryServer,
		"{consulWebhook: {enable: true, port: 2001}, public: {enable: true, port: 2002}, args: {healthProbeBindAddress: ':2003', metricsBindAddress: ':2004'}}",
		"enableMetricsRbacProxy: true",
		"{enableMetricsRbacProxy: true, args: {metricsBindAddress: '0'}}",
	} {
		objects, err := harness.RenderChart(t, "kms-issuer", values, "--set=networkPolicy.enable=true")
		harness.Must(t, err)
		var deployment appsv1.Deployment
		var policy networkingv1.NetworkPolicy
		harness.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects["Deployment/kms-issuer"].Object, &deployment))
		harness.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects["NetworkPolicy/kms-issuer"].Object, &policy))
		served, admitted := map[int32]bool{}, map[int32]bool{}
		for _, container := range deployment.Spec.Template.Spec.Containers {
			for _, port := range container.Ports {
				served[port.ContainerPort] = true
			}
		}
		for _, rule := range policy.Spec.Ingress {
			for _, port := range rule.Ports {
				admitted[port.Port.IntVal] = true
			}
		}
		harness.ExpectEqual(t, "what is admitted with "+values, admitted, served)
	}
}
