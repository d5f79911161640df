package main

import (
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func init() {
	addRow(row{name: "latency", start: onBench((*bench).latency), judge: judgeLatency})
}

func (b *bench) latency() figures {
	count := b.scaled(300)
	var writes []float64
	written := b.store(b.approved, count)
	for _, name := range written.names {
		start := time.Now()
		harness.Must(b.T, b.limit.write(name))
		writes = append(writes, milliseconds(time.Since(start)))
	}
	b.remove(written)

	waits := b.loneWaits(count)
	f := figures{"p50_ms": percentile(waits, 0.5), "p99_ms": percentile(waits, 0.99), "write_ms": percentile(writes, 0.5)}
	f["p99_of_floor"] = f["p99_ms"] / (milliseconds(kmsLatency) + f["write_ms"])
	return f
}

// loneWaits gives the milliseconds from approval to certificate, for requests that come one at a time.
func (b *bench) loneWaits(count int) (waits []float64) {
	requests := b.store(b.unapproved, count)
	b.startWarm()
	b.KMS.ResetCalls()
	for i, name := range requests.names {
		b.Approve(name)
		b.waitIssued(requests, i+1)
		waits = append(waits, milliseconds(requests.approvalToEnd(name)))
	}
	b.Controller.Stop()
	b.remove(requests)
	return waits
}

func judgeLatency(f figures) []line {
	return []line{{
		"One request on an idle controller",
		fmt.Sprintf("p99 %.1f ms, %.2f× (%s of KMS + %.1f ms to write)", f["p99_ms"], f["p99_of_floor"], kmsLatency, f["write_ms"]),
		"p99 within 2×",
		f["p99_of_floor"] <= 2,
	}}
}
