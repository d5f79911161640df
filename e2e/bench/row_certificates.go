package main

import (
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

func init() {
	addRow(row{name: "certificates", start: onBench((*bench).certificates), judge: judgeCertificates, once: true})
}

const (
	// No cert-manager runs, so these are the statuses that it would write.
	beingIssued = `status: {conditions: [{type: Ready, status: "False"}, {type: Issuing, status: "True"}]}`
	issuedOnce  = `status: {revision: 1, notAfter: "2100-01-01T00:00:00Z", conditions: [{type: Ready, status: "True"}]}`
)

// storeCertificates stores Certificates with that status, and for each a copy of request as its first.
func (b *bench) storeCertificates(status string, request harness.Object, count int) (certificates, requests *batch) {
	template := b.Patch(b.Certificate("sample", "ca", "dnsNames: [web.default.svc.cluster.local]").Ref(), status, "status")
	b.Delete(template.Ref())
	var uids []types.UID
	certificates = b.store(template, count, func(_ int, certificate harness.Object) {
		uids = append(uids, certificate.GetUID())
		harness.Must(b.T, unstructured.SetNestedField(certificate.Object, certificate.GetName(), "spec", "secretName"))
	})
	requests = b.store(request, count, func(index int, request harness.Object) {
		name := certificates.names[index]
		request.SetAnnotations(map[string]string{"cert-manager.io/certificate-name": name, "cert-manager.io/certificate-revision": "1"})
		request.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Name: name, UID: uids[index]}})
	})
	return certificates, requests
}

func (b *bench) certificates() figures {
	const ca = "kmsissuer/ca"
	count, added := b.scaled(10000), b.scaled(200)
	certificates, requests := b.storeCertificates(issuedOnce, b.approved, count)
	// Copies of one certificate count once, so an earlier run of the controller signs each.
	b.startController()
	b.waitIssued(requests, count)
	waitForWritesToEnd(b.Env)
	b.Controller.Stop()
	b.startController()
	b.WaitForCounts(ca, harness.Counts{Total: count})
	waitForWritesToEnd(b.Env)

	idleCalls := b.RecordAPICalls()
	time.Sleep(2 * harness.CountInterval)
	f := figures{"certificates": float64(count), "idle_writes": float64(countWrites(idleCalls()))}

	b.KMS.ResetCalls()
	apiCalls := b.RecordAPICalls()
	newCertificates, newRequests := b.storeCertificates(beingIssued, b.approved, added)
	b.waitIssued(newRequests, added)
	for _, name := range newCertificates.names {
		b.Patch("certificate/"+name, issuedOnce, "status")
	}
	b.WaitForCounts(ca, harness.Counts{Total: count + added})
	waitForWritesToEnd(b.Env)
	f["peak_mib"] = peakMiB(b.T, b.Controller.Process)
	b.Controller.Stop()
	f.addCost(b.KMS.Count(localkms.Match{}), apiCalls(), added)
	b.remove(certificates, requests, newCertificates, newRequests)
	return f
}

func judgeCertificates(f figures) []line {
	cost := judgeCost(f)[0]
	cost.Work = fmt.Sprintf("Cost of one more among %.0f Certificates", f["certificates"])
	return []line{{
		fmt.Sprintf("%.0f Certificates with their requests", f["certificates"]),
		fmt.Sprintf("peak %.1f MiB; %.0f writes while idle", f["peak_mib"], f["idle_writes"]),
		fmt.Sprintf("at most %d MiB; no writes", backlogTargetMiB),
		f["peak_mib"] <= backlogTargetMiB && f["idle_writes"] == 0,
	}, cost}
}
