package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const s3Latency = 30 * time.Millisecond

func init() {
	addRow(row{name: "record", start: onBench((*bench).record), judge: judgeRecord})
}

var buckets int

// newBucket answers after s3Latency, of which every call to the local AWS has kmsLatency already.
func (b *bench) newBucket() *localkms.Bucket {
	buckets++
	bucket := b.KMS.CreateBucket(fmt.Sprint("record-", buckets), localkms.BucketOptions{ObjectLock: true})
	b.KMS.Inject(localkms.Fault{Match: localkms.Match{Bucket: bucket.Name}, Latency: s3Latency - kmsLatency})
	return bucket
}

// withRecord has the controllers that measure starts keep a record in a new bucket.
func (b *bench) withRecord(measure func()) *localkms.Bucket {
	bucket, flags := b.newBucket(), b.Controller.Options.Flags
	b.Controller.Options.Flags = append(slices.Clone(flags), "--cluster-name=bench", "--record-url="+bucket.URL("record"))
	measure()
	b.Controller.Options.Flags = flags
	return bucket
}

// backlogRate times a stopped controller from its start until it has issued a backlog.
func (b *bench) backlogRate(count int) float64 {
	requests := b.restore(b.approved, count)
	start := b.startController()
	rate := b.waitIssued(requests, count).perSecond(start)
	b.Controller.Stop()
	b.remove(requests)
	return rate
}

func (b *bench) record() figures {
	count, lone := b.scaled(5000), b.scaled(100)
	f := figures{"requests": float64(count)}
	writesEach := func(count int) float64 {
		return float64(b.KMS.Count(localkms.Match{Operation: "PutObject"})) / float64(count)
	}
	// On both sides of the run with a record, since a shared machine's speed drifts.
	before := b.backlogRate(count)
	b.withRecord(func() {
		f["per_s"] = b.backlogRate(count)
		f["writes_each"] = writesEach(count)
	})
	f["without_per_s"] = (before + b.backlogRate(count)) / 2
	f["of_without"] = f["per_s"] / f["without_per_s"]

	without := percentile(b.loneWaits(lone), 0.5)
	b.withRecord(func() {
		f["lone_added_ms"] = percentile(b.loneWaits(lone), 0.5) - without
		f["lone_writes_each"] = writesEach(lone)
	})
	return f
}

func judgeRecord(f figures) []line {
	return []line{{
		fmt.Sprintf("Backlog of %.0f with a record, and S3 at %s", f["requests"], s3Latency),
		fmt.Sprintf("%.0f/s, %.2f× the rate without (%.0f/s); %.3f writes for each", f["per_s"], f["of_without"], f["without_per_s"], f["writes_each"]),
		"at least 0.9×, and at most 0.1 writes",
		f["of_without"] >= 0.9 && f["writes_each"] <= 0.1,
	}, {
		"One request with that record",
		fmt.Sprintf("%.1f ms more than without, and %.2f writes", f["lone_added_ms"], f["lone_writes_each"]),
		"one write, and within 1.5× its time",
		f["lone_writes_each"] == 1 && f["lone_added_ms"] <= 1.5*milliseconds(s3Latency),
	}}
}
