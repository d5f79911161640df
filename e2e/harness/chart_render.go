package harness

import (
	"os/exec"
	"path"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

var ChartPath = RepoPath("deploy", "chart")

// ChartTemplate prepares helm template, which needs no cluster.
func ChartTemplate(t *testing.T, release, values string, flags ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Tool(t, "helm"), append([]string{"template", release, ChartPath, "--namespace=pki", "--values=-"}, flags...)...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + t.TempDir()}, strings.NewReader(values)
	return cmd
}

// RenderChart gives the chart's objects by "Kind/name", or by "Kind/namespace/name" outside the release's namespace.
func RenderChart(t *testing.T, release, values string, flags ...string) (map[string]Object, error) {
	t.Helper()
	text, err := Output(ChartTemplate(t, release, values, flags...))
	return ChartObjects(t, text), err
}

func ChartObjects(t *testing.T, text string) map[string]Object {
	t.Helper()
	objects := map[string]Object{}
	for document := range strings.SplitSeq(text, "\n---\n") {
		object := Object{Unstructured: &unstructured.Unstructured{}}
		Must(t, yaml.UnmarshalStrict([]byte(document), &object.Object))
		namespace := object.GetNamespace()
		if namespace == "pki" {
			namespace = ""
		}
		objects[path.Join(object.GetKind(), namespace, object.GetName())] = object
	}
	return objects
}

// ChartRights spells out a role's rules, each as "verb group/resource name".
func ChartRights(t *testing.T, role Object) (rights []string) {
	t.Helper()
	var typed rbacv1.ClusterRole
	Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(role.Object, &typed))
	for _, rule := range typed.Rules {
		targets := rule.NonResourceURLs
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				targets = append(targets, group+"/"+resource)
			}
		}
		if rule.ResourceNames == nil {
			rule.ResourceNames = []string{"*"}
		}
		for _, verb := range rule.Verbs {
			for _, target := range targets {
				for _, name := range rule.ResourceNames {
					rights = append(rights, verb+" "+target+" "+name)
				}
			}
		}
	}
	return rights
}
