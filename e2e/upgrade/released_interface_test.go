package upgrade

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestReleasedFlagsAreAccepted(t *testing.T) {
	env := harness.Shared(t)
	parse := func(arguments string) error {
		_, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{}, append(strings.Fields(arguments), "--help")...))
		return err
	}
	for arguments := range strings.Lines(version1.file(t, "flags.txt") + version2.file(t, "flags.txt")) {
		if err := parse(arguments); err != nil {
			t.Error(err)
		}
	}
	if parse("--no-such-flag=1") == nil {
		t.Error("--help hides an unknown flag, so this test proves nothing")
	}
}

func TestReleasedChartValuesExist(t *testing.T) {
	t.Parallel()
	var current map[string]any
	harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, "deploy/chart/values.yaml")), &current))
	var compare func(prefix string, old, current map[string]any)
	compare = func(prefix string, old, current map[string]any) {
		for name, value := range old {
			if _, found := current[name]; !found {
				t.Errorf("the value %s%s is gone", prefix, name)
			}
			oldFields, _ := value.(map[string]any)
			fields, _ := current[name].(map[string]any)
			compare(prefix+name+".", oldFields, fields)
		}
	}
	for _, format := range formats {
		var old map[string]any
		harness.Must(t, yaml.Unmarshal([]byte(format.file(t, "values.yaml")), &old))
		compare("", old, current)
		_, err := harness.RenderChart(t, harness.Release, format.file(t, "values.yaml"))
		harness.Must(t, err)
	}
}

func TestReleasedCRDFieldsExist(t *testing.T) {
	t.Parallel()
	compared := 0
	for document := range strings.SplitSeq(version1.file(t, "crds.yaml")+version2.file(t, "crds.yaml"), "\n---\n") {
		var old, current apiextensions.CustomResourceDefinition
		harness.Must(t, yaml.Unmarshal([]byte(document), &old))
		harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, "crds/"+old.Spec.Names.Plural+".yaml")), &current))
		harness.ExpectEqual(t, "the identity of "+old.Name,
			[]any{current.Name, current.Spec.Names.Kind, current.Spec.Scope, current.Spec.Versions[0].Name},
			[]any{old.Name, old.Spec.Names.Kind, old.Spec.Scope, old.Spec.Versions[0].Name})
		expectSchemaKept(t, old.Spec.Names.Kind, *old.Spec.Versions[0].Schema.OpenAPIV3Schema, *current.Spec.Versions[0].Schema.OpenAPIV3Schema)
		compared++
	}
	harness.ExpectEqual(t, "the count of CRDs", compared, 3+4)
}

// expectSchemaKept checks that each field is there with its type, default and choices, and that no more are required.
func expectSchemaKept(t *testing.T, field string, old, current apiextensions.JSONSchemaProps) {
	t.Helper()
	if current.Type != old.Type {
		t.Errorf("%s was of type %q, and is now of type %q or gone", field, old.Type, current.Type)
		return
	}
	// The status has gained one, by which Flux knows an object that no controller has seen yet.
	if !strings.HasSuffix(field, ".status") {
		harness.ExpectEqual(t, "the default of "+field, current.Default, old.Default)
	}
	for _, choice := range old.Enum {
		isChoice := func(other apiextensions.JSON) bool { return bytes.Equal(other.Raw, choice.Raw) }
		if len(current.Enum) > 0 && !slices.ContainsFunc(current.Enum, isChoice) {
			t.Errorf("%s can no longer be %s", field, choice.Raw)
		}
	}
	for _, name := range current.Required {
		if !slices.Contains(old.Required, name) {
			t.Errorf("%s.%s is newly required", field, name)
		}
	}
	for name, property := range old.Properties {
		expectSchemaKept(t, field+"."+name, property, current.Properties[name])
	}
	if old.Items != nil {
		expectSchemaKept(t, field+"[]", *old.Items.Schema, *current.Items.Schema)
	}
}

// expectMetrics needs a controller that has a KMSKey and an issuer, and has signed.
func (f format) expectMetrics(t *testing.T, controller *harness.Controller) {
	t.Helper()
	for series := range strings.FieldsSeq(f.file(t, "metrics.txt")) {
		words := strings.FieldsFunc(series, func(c rune) bool { return strings.ContainsRune("{,}", c) })
		var labels []string
		for _, label := range words[1:] {
			labels = append(labels, label+"=")
		}
		if _, found := controller.Metric(words[0], labels...); !found {
			t.Errorf("the series %s is gone", series)
		}
	}
}

// Roles may have gained rights for newer features, and the admission policy limits on those. Nothing else may differ.
func TestChartRendersVersion1ValuesAsBefore(t *testing.T) {
	t.Parallel()
	var chart struct{ AppVersion string }
	harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, "deploy/chart/Chart.yaml")), &chart))
	for file, flags := range map[string][]string{
		"chart-defaults.yaml": nil,
		"chart-options.yaml": {
			"--set=consulWebhook.enable=true,serviceMonitor.enable=true,enableMetricsRbacProxy=true",
			"--set=args.clusterResourceNamespace=ca,rbac.secretNames={aws},env[0].name=AWS_REGION,env[0].value=eu-west-1",
		},
	} {
		before := harness.ChartObjects(t, strings.ReplaceAll(version1.file(t, file), "0.1.0", chart.AppVersion))
		now, err := harness.RenderChart(t, harness.Release, version1.file(t, "values.yaml"), flags...)
		harness.Must(t, err)
		// These are new, and do nothing until someone binds the role or uses the annotation "source".
		for _, name := range []string{"ClusterRole/kms-issuer-revoker", "ValidatingAdmissionPolicy/kms-issuer-consul-volumes", "ValidatingAdmissionPolicyBinding/kms-issuer-consul-volumes"} {
			delete(now, name)
		}
		// These let the controller delete the keyrings that it has saved.
		maps.DeleteFunc(now, func(name string, _ harness.Object) bool { return strings.HasSuffix(name, "/kms-issuer-keyring-role") })
		// The CRDs used to be outside the templates, and the other two let teams read our kinds.
		maps.DeleteFunc(now, func(name string, _ harness.Object) bool {
			return strings.HasPrefix(name, "CustomResourceDefinition/") || name == "ClusterRole/kms-issuer-view" || strings.HasSuffix(name, "-cluster-issuer-reader")
		})
		harness.ExpectEqual(t, "the objects of "+file, slices.Sorted(maps.Keys(now)), slices.Sorted(maps.Keys(before)))
		for name, old := range before {
			current, found := now[name]
			if !found {
				continue
			}
			rights := harness.ChartRights(t, current)
			for _, right := range harness.ChartRights(t, old) {
				if !slices.Contains(rights, right) {
					t.Errorf("%s of %s has lost the right to %s", name, file, right)
				}
			}
			for _, object := range []harness.Object{old, current} {
				delete(object.Object, "rules")
				if object.GetKind() == "ValidatingAdmissionPolicy" {
					unstructured.RemoveNestedField(object.Object, "spec", "validations")
					unstructured.RemoveNestedField(object.Object, "spec", "matchConstraints")
				}
			}
			if !reflect.DeepEqual(current.Object, old.Object) {
				t.Errorf("%s of %s was:\n%s\nand is:\n%s", name, file, old, current)
			}
		}
	}
}
