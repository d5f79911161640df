package main

import (
	"fmt"
)

func init() {
	addRow(row{name: "memory", start: onBench((*bench).memory), judge: judgeMemory})
}

func (b *bench) memory() figures {
	peak := func() float64 {
		b.startWarm()
		defer b.Controller.Stop()
		return peakMiB(b.T, b.Controller.Process)
	}
	count := b.scaled(10000) // of each, since the API server keeps the foreign ones from us
	empty := peak()
	foreign := b.approvedRequest("ca", "issuerRef: {group: other.example.com, kind: Issuer, name: ca}")
	defer b.remove(b.store(b.finished, count), b.store(foreign, count))
	full := peak()
	return figures{"requests": float64(count), "empty_peak_mib": empty, "peak_mib": full, "of_empty": full / empty}
}

func judgeMemory(f figures) []line {
	return []line{{
		fmt.Sprintf("Memory with %.0f finished and as many foreign requests", f["requests"]),
		fmt.Sprintf("peak %.1f MiB, %.2f× an empty cluster's (%.1f MiB)", f["peak_mib"], f["of_empty"], f["empty_peak_mib"]),
		fmt.Sprintf("at most %d MiB, and within 1.25×", backlogTargetMiB),
		f["peak_mib"] <= backlogTargetMiB && f["of_empty"] <= 1.25,
	}}
}
