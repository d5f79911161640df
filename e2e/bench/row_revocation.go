package main

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"math/big"
	"sync"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func init() {
	addRow(row{name: "revocation", start: startRevocation, judge: judgeRevocation, worst: []string{"flood_signatures"}})
}

const revokersAtOnce = 16

// startRevocation has a cluster of its own, since a CA's revocations outlive its issuer.
func startRevocation(t harness.T, chosen settings) func() figures {
	env, address := startStack(t), harness.FreeAddress(t)
	env.Controller.Options.Flags = []string{"--public-bind-address=" + address}
	env.Controller.Restart()
	return func() figures {
		env := env.NewNamespace()
		_, key := env.ReadyIssuer("ca", "crl: {url: 'http://"+address+"'}")
		env.Request("sample", "ca", harness.CSR(t, "a.test"))
		env.Approve("sample")
		r := &revoker{Env: env, url: env.WaitIssued("sample").Leaf.CRLDistributionPoints[0]}

		var waits, writes []float64
		for i := range chosen.scaled(40) {
			wait, crl := r.timeOne(i + 1)
			waits, writes = append(waits, wait), append(writes, r.timeWrite(crl))
		}
		f := figures{"p50_ms": percentile(waits, 0.5), "write_ms": percentile(writes, 0.5), "flood": float64(chosen.scaled(1000))}
		f["p50_of_floor"] = f["p50_ms"] / (milliseconds(kmsLatency) + 2*f["write_ms"])

		before, start := env.Signatures(key), time.Now()
		r.flood(len(waits)+1, int(f["flood"]))
		f["flood_s"], f["flood_signatures"] = time.Since(start).Seconds(), float64(env.Signatures(key)-before)
		waitForWritesToEnd(env)
		return f
	}
}

type revoker struct {
	*harness.Env
	url string
}

func (r *revoker) revoke(number int) error {
	serial := new(big.Int).Add(new(big.Int).Lsh(big.NewInt(1), 158), big.NewInt(int64(number)))
	body := fmt.Sprintf(`{"apiVersion": "%s/v1alpha1", "kind": "KMSRevocation", "metadata": {"name": "r%d"},
		"spec": {"issuerRef": {"name": "ca"}, "serialNumber": "%x", "reason": "superseded"}}`, harness.Group, number, serial)
	request := r.Kube.CoreV1().RESTClient().Post().AbsPath("/apis", harness.Group, "v1alpha1/namespaces", r.Namespace, "kmsrevocations")
	return request.SetHeader("Content-Type", "application/json").Body([]byte(body)).Do(context.Background()).Error()
}

func (r *revoker) waitServed(entries int, poll time.Duration) *x509.RevocationList {
	for start := time.Now(); time.Since(start) < harness.Deadline; time.Sleep(poll) {
		crl, err := harness.FetchCRL(r.url)
		harness.Must(r.T, err)
		if len(crl.RevokedCertificateEntries) == entries {
			return crl
		}
	}
	r.T.Fatalf("the served CRL never had %d entries", entries)
	return nil
}

// timeOne counts from before the KMSRevocation is created, so that write is one of the two.
func (r *revoker) timeOne(number int) (float64, *x509.RevocationList) {
	start := time.Now()
	harness.Must(r.T, r.revoke(number))
	crl := r.waitServed(number, 2*time.Millisecond)
	wait := milliseconds(time.Since(start))
	r.WaitReady(fmt.Sprint("kmsrevocation/r", number))
	return wait, crl
}

// timeWrite is how long a bare client takes to store that CRL in a ConfigMap.
func (r *revoker) timeWrite(crl *x509.RevocationList) float64 {
	r.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: bare}}")
	patch := fmt.Appendf(nil, `{"binaryData": {"crl": %q}}`, base64.StdEncoding.EncodeToString(crl.Raw))
	start := time.Now()
	_, err := r.Kube.CoreV1().ConfigMaps(r.Namespace).Patch(context.Background(), "bare", "application/merge-patch+json", patch, metav1.PatchOptions{})
	harness.Must(r.T, err)
	return milliseconds(time.Since(start))
}

func (r *revoker) flood(first, count int) {
	revokeAtOnce(r.T, first, count, r.revoke)
	r.waitServed(first+count-1, 50*time.Millisecond)
}

func revokeAtOnce(t harness.T, first, count int, revoke func(number int) error) {
	var all sync.WaitGroup
	failures := make([]error, revokersAtOnce)
	for worker := range revokersAtOnce {
		all.Go(func() {
			for i := worker; i < count && failures[worker] == nil; i += revokersAtOnce {
				failures[worker] = revoke(first + i)
			}
		})
	}
	all.Wait()
	for _, err := range failures {
		harness.Must(t, err)
	}
}

func judgeRevocation(f figures) []line {
	return []line{{
		"One revocation, until it is served",
		fmt.Sprintf("median %.1f ms, %.2f× (%s of KMS + two writes of %.1f ms)", f["p50_ms"], f["p50_of_floor"], kmsLatency, f["write_ms"]),
		"median within 2×",
		f["p50_of_floor"] <= 2,
	}, {
		fmt.Sprintf("%.0f revocations at once", f["flood"]),
		fmt.Sprintf("%.0f signatures, all served in %.1f s", f["flood_signatures"], f["flood_s"]),
		"at most 20 signatures",
		f["flood_signatures"] <= 20,
	}}
}
