// Command bench measures the controller on a real API server. Run it with hack/bench; docs/benchmark.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

type settings struct {
	Rows     []string `json:"rows"`
	Runs     int      `json:"runs"`
	Scale    float64  `json:"scale"`
	Peer     string   `json:"peer,omitempty"`
	Baseline string   `json:"baseline,omitempty"`
}

// scaled shrinks a count by --scale, but keeps enough to measure.
func (s settings) scaled(count int) int { return max(10, int(float64(count)*s.Scale)) }

var began = time.Now()

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "[%6s] %s\n", time.Since(began).Round(time.Second), fmt.Sprintf(format, args...))
}

func main() {
	var chosen settings
	all := slices.Sorted(maps.Keys(rows))
	names := flag.String("rows", strings.Join(all, ","), "what to measure")
	jsonFile := flag.String("json", "", "also write the table and every run's figures to this `file`")
	flag.IntVar(&chosen.Runs, "runs", 3, "how many runs each median is of")
	flag.Float64Var(&chosen.Scale, "scale", 1, "multiply every count, and the idle time, by this; the targets are for 1")
	flag.StringVar(&chosen.Peer, "peer", "", "also give the backlog to the binary at this `path`, which takes the Go issuer's flags")
	flag.StringVar(&chosen.Baseline, "baseline", "", "also give the backlog to an earlier kms-issuer at this `path`, and compare their CPU time")
	flag.Parse()
	chosen.Rows = strings.Split(*names, ",")

	harness.Run(func(t harness.T) {
		if flag.NArg() > 0 || chosen.Runs < 1 || !(chosen.Scale > 0) {
			t.Fatalf("--runs and --scale must be positive, and there are no arguments but options: see --help")
		}
		for _, row := range chosen.Rows {
			if !slices.Contains(all, row) {
				t.Fatalf("there is no row %q: choose among %s", row, strings.Join(all, ","))
			}
		}
		chosen.Peer, chosen.Baseline = findProgram(t, chosen.Peer), findProgram(t, chosen.Baseline)
		// Opened now, so that a bad path does not cost a whole run.
		var output *os.File
		if *jsonFile != "" {
			var err error
			output, err = os.Create(*jsonFile)
			harness.Must(t, err)
		}

		result := newReport(chosen, measure(t, chosen))
		result.print(os.Stdout)
		if output != nil {
			harness.Must(t, errors.Join(result.writeJSON(output), output.Close()))
		}
	})
}

// findProgram gives the absolute path of a program, if one is named.
func findProgram(t harness.T, name string) string {
	if name == "" {
		return ""
	}
	path, err := exec.LookPath(name)
	harness.Must(t, err)
	path, err = filepath.Abs(path)
	harness.Must(t, err)
	return path
}
