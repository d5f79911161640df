package main

import (
	"fmt"
	"time"
)

func init() {
	addRow(row{name: "growth", start: onBench((*bench).growth), judge: judgeGrowth})
}

const backlogTargetMiB = 64

func (b *bench) growth() figures {
	f := figures{"small": float64(b.scaled(2000)), "large": float64(b.scaled(20000))}
	for _, size := range []string{"small", "large"} {
		count := int(f[size])
		requests := b.restore(b.approved, count)
		start := b.startController()
		late := b.newBatch()
		sent := time.Now()
		b.add(late, b.other, 1)
		f[size+"_new_request_s"] = b.waitIssued(late, 1).lastIssued.Sub(sent).Seconds()
		seen := b.waitIssued(requests, count)
		f[size+"_per_s"], f[size+"_steady_per_s"] = seen.perSecond(start), seen.perSecond(seen.firstIssued)
		f[size+"_peak_mib"] = peakMiB(b.T, b.Controller.Process)
		b.Controller.Stop()
		b.remove(requests, late)
	}
	// Start-up weighs more on the small backlog, and must not hide a slowdown.
	f["slowdown"] = max(f["small_per_s"]/f["large_per_s"], f["small_steady_per_s"]/f["large_steady_per_s"])
	return f
}

func judgeGrowth(f figures) []line {
	return []line{{
		fmt.Sprintf("Backlog of %.0f against %.0f", f["large"], f["small"]),
		fmt.Sprintf("%.2f× the time per certificate; peaks %.1f and %.1f MiB", f["slowdown"], f["large_peak_mib"], f["small_peak_mib"]),
		fmt.Sprintf("within 1.2×; at most %d MiB", backlogTargetMiB),
		f["slowdown"] <= 1.2 && max(f["large_peak_mib"], f["small_peak_mib"]) <= backlogTargetMiB,
	}, {
		fmt.Sprintf("A new request just after a start, with %.0f stored", f["large"]),
		fmt.Sprintf("%.1f s", f["large_new_request_s"]),
		"within 10 s",
		f["large_new_request_s"] <= 10,
	}}
}
