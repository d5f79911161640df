package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func procFile(t harness.T, pid int, name string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	if err != nil {
		t.Fatalf("measuring a process needs Linux, and that it still runs: %v", err)
	}
	return string(content)
}

// peakMiB is the most memory that a running process has had resident, its code included.
func peakMiB(t harness.T, process *harness.Process) float64 { return peakMiBOf(t, process.PID()) }

func peakMiBOf(t harness.T, pid int) float64 {
	_, rest, _ := strings.Cut(procFile(t, pid, "status"), "VmHWM:")
	var kib float64
	_, err := fmt.Sscan(rest, &kib)
	harness.Must(t, err)
	return kib / 1024
}

// cpuTime is the processor time that a running process has used, the kernel's part included.
func cpuTime(t harness.T, process *harness.Process) time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ
	stat := procFile(t, process.PID(), "stat")
	afterName := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	var user, system int64
	_, err := fmt.Sscan(afterName[11]+" "+afterName[12], &user, &system)
	harness.Must(t, err)
	return time.Duration(user+system) * tick
}
