package harness

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// Process is a running child whose output goes to a file.
type Process struct {
	Started time.Time

	cmd     *exec.Cmd
	logFile string
	done    chan struct{}
}

// StartProcess starts cmd, appends its output to logFile, and kills it when t ends.
func StartProcess(t T, cmd *exec.Cmd, logFile string) *Process {
	t.Helper()
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	Must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = childAttributes()

	p := &Process{Started: time.Now(), cmd: cmd, logFile: logFile, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux signals the child when the thread that started it ends, so keep this thread.
		runtime.LockOSThread()
		defer close(p.done)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // ExitCode reports the result
		}
	}()
	Must(t, <-started)
	t.Cleanup(p.Kill)
	return p
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the process with no chance to clean up.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// Running tells whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// ExitCode waits for the process to end. It gives -1 if a signal ended it.
func (p *Process) ExitCode(t T) int {
	t.Helper()
	select {
	case <-p.done:
	case <-time.After(Deadline):
		t.Fatalf("%s is still running after %s:\n%s", p.name(), Deadline, tail(p.Logs(), 20))
	}
	return p.cmd.ProcessState.ExitCode()
}

// Logs returns all that has been written to the log file.
func (p *Process) Logs() string {
	content, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return string(content)
}

// WaitUntil is Eventually, but fails at once, with the log, if the process ends.
func (p *Process) WaitUntil(t T, what string, check func() error) {
	t.Helper()
	Eventually(t, what, func() error {
		t.Helper()
		err := check()
		if err != nil && !p.Running() {
			t.Fatalf("%s ended (%s) during the wait for %s:\n%s", p.name(), p.cmd.ProcessState, what, tail(p.Logs(), 20))
		}
		return err
	})
}

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }

// HTTPGet returns the body at url, and an error unless the status is 200.
func HTTPGet(url string) (string, error) {
	response, err := (&http.Client{Timeout: 30 * time.Second}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}
