package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func init() {
	addRow(row{name: "backlog", start: onBench((*bench).backlog), judge: judgeBacklog})
}

func (b *bench) backlog() figures {
	count := b.scaled(5000)
	if b.limit.lastPerSecond == 0 {
		b.limitPerSecond(count)
	}
	limitBefore := b.limit.lastPerSecond

	var f, baseline figures
	turns := []func(){func() { f = b.clearBacklog(b.Controller, count) }}
	if b.Baseline != "" {
		turns = append(turns, func() { baseline = b.clearBacklog(b.baselineController(), count) })
	}
	if b.backlogRuns++; b.backlogRuns%2 == 0 {
		slices.Reverse(turns)
	}
	for _, turn := range turns {
		turn()
	}

	// On both sides of ours, since a shared machine's speed drifts.
	f["limit_per_s"] = (limitBefore + b.limitPerSecond(count)) / 2
	f["limit_concurrency"] = float64(b.limit.concurrency)
	f["of_limit"] = f["per_s"] / f["limit_per_s"]
	if b.Baseline != "" {
		f["baseline_per_s"] = baseline["per_s"]
		f["of_baseline"] = f["per_s"] / f["baseline_per_s"]
		f["baseline_cpu_ms_each"] = baseline["cpu_ms_each"]
		f["cpu_of_baseline"] = f["cpu_ms_each"] / f["baseline_cpu_ms_each"]
	}
	maps.Copy(f, b.peerRates(count))
	f["of_ca_issuer"] = f["per_s"] / f["ca_issuer_per_s"]
	if b.Peer != "" {
		f["of_peer"] = f["per_s"] / f["peer_per_s"]
	}
	return f
}

// clearBacklog times a stopped controller from its start until it has issued a backlog.
func (b *bench) clearBacklog(controller *harness.Controller, count int) figures {
	requests := b.restore(b.approved, count)
	start := b.start(controller)
	others := b.newBatch()
	otherWaitsAfter := func(issued int) time.Duration {
		b.waitIssued(requests, issued)
		sent := time.Now()
		b.add(others, b.other, 1)
		return b.waitIssued(others, len(others.names)).lastIssued.Sub(sent)
	}
	slowest := max(otherWaitsAfter(1), otherWaitsAfter(count/10), otherWaitsAfter(count*3/10), otherWaitsAfter(count/2))
	seen := b.waitIssued(requests, count)
	f := figures{
		"requests":                float64(count),
		"per_s":                   seen.perSecond(start),
		"peak_mib":                peakMiB(b.T, controller.Process),
		"cpu_ms_each":             milliseconds(cpuTime(b.T, controller.Process)) / float64(count),
		"first_certificate_ms":    milliseconds(seen.firstIssued.Sub(start)),
		"other_issuer_ms":         milliseconds(slowest),
		"other_issuer_of_backlog": slowest.Seconds() / seen.lastIssued.Sub(start).Seconds(),
	}
	controller.Stop()
	b.remove(requests, others)
	return f
}

// baselineController gives the earlier binary, stopped. It has our issuers, keys and service account,
// but not the chart's arguments, some of which it may not know.
// It is made once, since a start just before its turn would be a warm-up that ours does not get.
func (b *bench) baselineController() *harness.Controller {
	if b.baseline == nil {
		b.baseline = b.StartController(harness.ControllerOptions{Binary: b.Baseline, Bare: true, Flags: []string{"--leader-elect"}})
		b.baseline.Stop()
	}
	return b.baseline
}

func judgeBacklog(f figures) []line {
	peers := fmt.Sprintf("cert-manager's CA issuer %.0f/s", f["ca_issuer_per_s"])
	ahead := f["of_ca_issuer"] > 1
	if rate, measured := f["peer_per_s"]; measured {
		peers += fmt.Sprintf("; peer %.0f/s", rate)
		ahead = ahead && f["of_peer"] > 1
	}
	lines := []line{{
		fmt.Sprintf("Backlog of %.0f approved requests", f["requests"]),
		fmt.Sprintf("%.0f/s, %.0f%% of the limit (%.0f/s); %s", f["per_s"], 100*f["of_limit"], f["limit_per_s"], peers),
		"at least 80% of the limit, and ahead of the peer",
		f["of_limit"] >= 0.8 && ahead,
	}, {
		"Another issuer's request, during that backlog",
		fmt.Sprintf("%.0f ms, %.1f%% of the backlog's time", f["other_issuer_ms"], 100*f["other_issuer_of_backlog"]),
		"within 5%",
		f["other_issuer_of_backlog"] <= 0.05,
	}}
	if rate, measured := f["baseline_per_s"]; measured {
		lines = append(lines, line{
			"That backlog against the baseline",
			fmt.Sprintf("%.2f× its CPU for each certificate (%.2f and %.2f ms), at %.2f× its rate (%.0f/s)",
				f["cpu_of_baseline"], f["cpu_ms_each"], f["baseline_cpu_ms_each"], f["of_baseline"], rate),
			"at most 0.85× the CPU",
			f["cpu_of_baseline"] <= 0.85,
		})
	}
	return lines
}
