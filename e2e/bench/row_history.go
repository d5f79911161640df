package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// About as many as the controller puts into an object during a backlog.
const linesPerObject = 50

func init() {
	addRow(row{name: "history", start: onBench((*bench).history), judge: judgeHistory})
}

// history reads a record whose objects all repeat the lines that the controller wrote for one small backlog.
func (b *bench) history() figures {
	var body []byte
	for _, version := range b.withRecord(func() { b.backlogRate(linesPerObject) }).Versions("") {
		body = append(body, version.Body...)
	}
	harness.ExpectEqual(b.T, "the lines to repeat", bytes.Count(body, []byte("\n")), linesPerObject)
	objects := b.scaled(100_000 / linesPerObject)
	tenth, _ := b.readHistory(body, objects)
	whole, peak := b.readHistory(body, 10*objects)
	return figures{
		"certificates": float64(10 * objects * linesPerObject), "peak_mib": peak,
		"s": whole.Seconds(), "tenth_s": tenth.Seconds(), "of_tenth": whole.Seconds() / tenth.Seconds(),
	}
}

func (b *bench) readHistory(body []byte, objects int) (took time.Duration, peak float64) {
	bucket, keys := b.newBucket(), make([]string, objects)
	for i := range keys {
		keys[i] = fmt.Sprintf("record/date=2026-01-01/%09d.jsonl", i)
	}
	bucket.PutCopies(keys, body)
	cmd := b.ControllerCommand(harness.ControllerOptions{Bare: true}, "history", "--record-url", bucket.URL("record"), "-o", "csv")
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	harness.Must(b.T, err)
	start := time.Now()
	harness.Must(b.T, cmd.Start())
	count, rows := objects*linesPerObject, -1
	for lines := bufio.NewScanner(output); lines.Scan(); {
		// More rows are left than a pipe holds, so the process still runs.
		if rows++; rows == count-400 {
			peak = peakMiBOf(b.T, cmd.Process.Pid)
		}
	}
	harness.Must(b.T, cmd.Wait())
	harness.ExpectEqual(b.T, "the rows", rows, count)
	b.KMS.ResetCalls()
	return time.Since(start), peak
}

func judgeHistory(f figures) []line {
	return []line{{
		fmt.Sprintf("`history` of %.0f certificates, with S3 at %s", f["certificates"], s3Latency),
		fmt.Sprintf("%.0f MiB; %.1f s, %.1f× the time for a tenth (%.1f s)", f["peak_mib"], f["s"], f["of_tenth"], f["tenth_s"]),
		"under 100 MiB, and at most 12×",
		f["peak_mib"] < 100 && f["of_tenth"] <= 12,
	}}
}
