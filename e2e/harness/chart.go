package harness

import (
	"context"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The chart's release. Its namespace also holds the Lease and the resources of cluster issuers.
const (
	Release             = "kms-issuer"
	ControllerNamespace = "kms-issuer"
)

// podTemplate is what a kubelet would give the controller's container.
type podTemplate struct {
	serviceAccount string
	args, env      []string
	helmArgs       []string
}

// InstallChart installs or upgrades deploy/chart with helm. Controllers started afterwards follow it.
// It returns what helm printed.
func (e *Env) InstallChart(helmArgs ...string) string {
	e.T.Helper()
	notes, err := e.Helm(append([]string{"upgrade", "--install", Release, RepoPath("deploy", "chart"),
		"--namespace", ControllerNamespace, "--create-namespace", "--reset-values"}, helmArgs...)...)
	Must(e.T, err)
	e.WaitForCRDs()
	e.UseDeployment(Release)
	e.deployedPod().helmArgs = helmArgs
	return notes
}

// UseDeployment has later controllers run with the service account, arguments and variables
// of a Deployment in ControllerNamespace.
func (e *Env) UseDeployment(name string) {
	e.T.Helper()
	deployment, err := e.Kube.AppsV1().Deployments(ControllerNamespace).Get(context.Background(), name, metav1.GetOptions{})
	Must(e.T, err)
	spec := deployment.Spec.Template.Spec
	pod := &podTemplate{serviceAccount: spec.ServiceAccountName}
	var references []string
	for _, variable := range spec.Containers[0].Env {
		value := e.variableValue(variable, spec.Containers[0])
		pod.env = append(pod.env, variable.Name+"="+value)
		references = append(references, "$("+variable.Name+")", value)
	}
	for _, arg := range spec.Containers[0].Args {
		pod.args = append(pod.args, strings.NewReplacer(references...).Replace(arg))
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.pod = pod
}

func (e *Env) variableValue(variable corev1.EnvVar, container corev1.Container) string {
	e.T.Helper()
	if variable.ValueFrom == nil {
		return variable.Value
	}
	if field := variable.ValueFrom.ResourceFieldRef; field != nil && field.Resource == "limits.memory" {
		return strconv.FormatInt(container.Resources.Limits.Memory().Value(), 10)
	}
	if field := variable.ValueFrom.FieldRef; field == nil || field.FieldPath != "metadata.namespace" {
		e.T.Fatalf("the harness cannot supply the variable %s", variable.Name)
	}
	return ControllerNamespace
}

func (e *Env) deployedPod() *podTemplate {
	e.T.Helper()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.pod == nil {
		e.T.Fatalf("no chart is installed: call InstallChart or UseDeployment, or give ControllerOptions a Kubeconfig")
	}
	return e.pod
}

// ServiceAccount is the name of the controller's service account.
func (e *Env) ServiceAccount() string {
	e.T.Helper()
	return e.deployedPod().serviceAccount
}

// Quickstart is the README's example.
const Quickstart = "deploy/examples/quickstart.yaml"
