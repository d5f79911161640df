package harness

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MemoryLimit is the limit, in bytes, that the installed chart gives the controller's container.
func (e *Env) MemoryLimit() int64 {
	e.T.Helper()
	deployment, err := e.Kube.AppsV1().Deployments(ControllerNamespace).Get(context.Background(), Release, metav1.GetOptions{})
	Must(e.T, err)
	limit := deployment.Spec.Template.Spec.Containers[0].Resources.Limits.Memory().Value()
	if limit == 0 {
		e.T.Fatalf("the chart sets no memory limit")
	}
	return limit
}

// PeakMemory is the most that a running process has had resident, in bytes.
func (p *Process) PeakMemory(t T) int64 {
	t.Helper()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if found == nil {
		t.Fatalf("%s has ended, or there is no /proc:\n%s", p.name(), tail(p.Logs(), 20))
	}
	kib, err := strconv.ParseInt(string(found[1]), 10, 64)
	Must(t, err)
	return kib << 10
}
