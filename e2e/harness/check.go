package harness

import (
	"encoding/json"
	"slices"
	"strings"
)

// RunCheck runs `kms-issuer check` as a cluster administrator.
func (e *Env) RunCheck(variables []string, flags ...string) (output string, code int) {
	e.T.Helper()
	e.WithoutStall(func() {
		cmd := e.ControllerCommand(ControllerOptions{Kubeconfig: e.Kubeconfig, Bare: true, Env: variables}, append([]string{"check"}, flags...)...)
		text, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			Must(e.T, err)
		}
		output, code = string(text), cmd.ProcessState.ExitCode()
	})
	return output, code
}

// CheckAsController runs `kms-issuer check` as the chart's service account, and expects success.
func (e *Env) CheckAsController() (output string) {
	e.T.Helper()
	var err error
	e.WithoutStall(func() { output, err = Output(e.ControllerCommand(ControllerOptions{}, "check")) })
	Must(e.T, err)
	return output
}

// ExpectCheckFails expects a FAIL, and all of the parts from there on, where no ok line can supply them.
func (e *Env) ExpectCheckFails(variables []string, parts ...string) {
	e.T.Helper()
	output, code := e.RunCheck(variables)
	if code != 1 || !strings.Contains(output, "FAIL") {
		e.T.Fatalf("expected a FAIL and exit code 1, got %d:\n%s", code, output)
	}
	problems := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.HasPrefix(line, "ok") })
	ExpectContains(e.T, strings.Join(problems, "\n"), parts...)
}

func (e *Env) ExpectCheckPasses(flags ...string) string {
	e.T.Helper()
	output, code := e.RunCheck(nil, flags...)
	if code != 0 || strings.Contains(output, "FAIL") {
		e.T.Errorf("expected no problem, got exit code %d:\n%s", code, output)
	}
	return output
}

// CheckReport is what `check -o json` prints.
type CheckReport struct {
	OK                 bool
	Failures, Warnings int
	Findings           []checkFinding
	env                *Env
	Text               string
}

type checkFinding struct{ Status, Subject, Message string }

// CheckJSON runs `kms-issuer check -o json` as a cluster administrator.
func (e *Env) CheckJSON(flags ...string) CheckReport {
	e.T.Helper()
	return e.CheckJSONAs(ControllerOptions{Kubeconfig: e.Kubeconfig, Bare: true}, flags...)
}

// CheckJSONAs also holds the totals and the exit code to the findings.
func (e *Env) CheckJSONAs(options ControllerOptions, flags ...string) CheckReport {
	e.T.Helper()
	report := CheckReport{env: e}
	var failure error
	e.WithoutStall(func() {
		report.Text, failure = Output(e.ControllerCommand(options, append([]string{"check", "-o", "json"}, flags...)...))
	})
	if err := json.Unmarshal([]byte(report.Text), &report); err != nil {
		e.T.Fatalf("check printed no JSON (%v): %v\n%s", err, failure, report.Text)
	}
	counts := map[string]int{}
	for _, finding := range report.Findings {
		counts[finding.Status]++
	}
	isWell := counts["fail"] == 0
	ExpectEqual(e.T, "the totals, ok, and whether it exited with 0",
		[]any{report.Failures, report.Warnings, report.OK, failure == nil}, []any{counts["fail"], counts["warn"], isWell, isWell})
	return report
}

// Expect looks for one finding that has all of the parts. $NS stands for the namespace.
func (r CheckReport) Expect(status, subject string, parts ...string) {
	r.env.T.Helper()
	expand := strings.NewReplacer("$NS", r.env.Namespace).Replace
	fits := func(finding checkFinding) bool {
		lacks := func(part string) bool { return !strings.Contains(finding.Message, expand(part)) }
		return finding.Status == status && finding.Subject == expand(subject) && !slices.ContainsFunc(parts, lacks)
	}
	if !slices.ContainsFunc(r.Findings, fits) {
		r.env.T.Errorf("expected %s for %s with %q in:\n%s", status, subject, parts, r.Text)
	}
}

func (r CheckReport) ExpectNothingAbout(subjectParts ...string) {
	r.env.T.Helper()
	for _, finding := range r.Findings {
		if slices.ContainsFunc(subjectParts, func(part string) bool { return strings.Contains(finding.Subject, part) }) {
			r.env.T.Errorf("check says %+v", finding)
		}
	}
}
