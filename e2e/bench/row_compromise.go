package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func init() {
	addRow(row{name: "compromise", start: startCompromise, judge: judgeCompromise, once: true})
}

const triggerersAtOnce = 16

// compromise is a cluster in which the real cert-manager keeps many Certificates of one issuer.
type compromise struct {
	*harness.Env
	names []string
	key   *localkms.Key
}

func startCompromise(t harness.T, chosen settings) func() figures {
	c := &compromise{Env: startStack(t)}
	// At its default of 20 calls a second, it would hide any difference, and take half an hour.
	c.StartCertManager("-controllers=certificates,approver", "-qps=100000")
	_, c.key = c.ReadyIssuer("ca")
	for i := range chosen.scaled(1000) {
		c.names = append(c.names, fmt.Sprint("web", i))
	}
	progress("issuing %d Certificates", len(c.names))
	c.untilAllHave(c.key, func() {
		for _, name := range c.names {
			c.Certificate(name, "ca", "dnsNames: [web.default.svc.cluster.local]")
		}
	})
	return func() figures {
		f := figures{"certificates": float64(len(c.names))}
		// At this pace the controller leaves nearly all of them to the bare client.
		f["bare_s"] = c.replaceKey("reissue: {perMinute: 1}", c.triggerAll).Seconds()
		f["reissue_s"] = c.replaceKey("reissue: {perMinute: 100000000}", func() {}).Seconds()
		f["of_bare"] = f["reissue_s"] / f["bare_s"]
		return f
	}
}

func (c *compromise) replaceKey(spec string, then func()) time.Duration {
	stolen := c.key
	c.key = c.Key()
	return c.untilAllHave(c.key, func() {
		c.ReplaceStolenKey("kmsissuer/ca", stolen, c.key, spec)
		then()
	})
}

// triggerAll is the bare client. A trigger before the switch would get the stolen key's signature.
func (c *compromise) triggerAll() {
	c.WaitReady("kmsissuer/ca")
	body := fmt.Sprintf(`{"apiVersion": "cert-manager.io/v1", "kind": "Certificate", "status": {"conditions": [
		{"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "lastTransitionTime": %q}]}}`, time.Now().UTC().Format(time.RFC3339))
	failures := make([]error, triggerersAtOnce)
	var all sync.WaitGroup
	for first := range triggerersAtOnce {
		all.Go(func() {
			for i := first; i < len(c.names) && failures[first] == nil; i += triggerersAtOnce {
				failures[first] = c.Kube.Discovery().RESTClient().Patch(types.ApplyPatchType).
					AbsPath("/apis/cert-manager.io/v1/namespaces", c.Namespace, "certificates", c.names[i], "status").
					Param("fieldManager", "bare").Param("force", "true").Param("fieldValidation", "Ignore").
					Body([]byte(body)).Do(context.Background()).Error()
			}
		})
	}
	all.Wait()
	harness.Must(c.T, errors.Join(failures...))
}

// untilAllHave times from begin until key has signed what every Secret holds, then lets cert-manager come to rest.
func (c *compromise) untilAllHave(key *localkms.Key, begin func()) time.Duration {
	var last time.Time
	start := time.Now()
	begin()
	moved := map[string]bool{}
	for len(moved) < len(c.names) {
		ctx, cancel := context.WithTimeout(context.Background(), harness.Deadline)
		changes, err := c.Kube.CoreV1().Secrets(c.Namespace).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
		harness.Must(c.T, err)
		before := len(moved)
		for event := range changes.ResultChan() {
			secret, isSecret := event.Object.(*corev1.Secret)
			if !isSecret {
				break
			}
			if chain := harness.ParseCerts(c.T, secret.Data["tls.crt"]); len(chain) > 0 && !moved[secret.Name] && harness.SignedWith(chain[0], key) == nil {
				moved[secret.Name], last = true, time.Now()
			}
			if len(moved) == len(c.names) {
				break
			}
		}
		if cancel(); len(moved) == before {
			c.T.Fatalf("no progress in %s: %d of %d Secrets have moved", harness.Deadline, len(moved), len(c.names))
		}
	}
	c.WaitForCounts("kmsissuer/ca", harness.Counts{Total: len(c.names)})
	waitForQuiet(c.T, func() func() []harness.APICall { return c.In("cert-manager").RecordAPICallsOf("cert-manager") })
	return last.Sub(start)
}

func judgeCompromise(f figures) []line {
	return []line{{
		fmt.Sprintf("A stolen key under %.0f Certificates", f["certificates"]),
		fmt.Sprintf("all moved in %.1f s, %.2f× a bare client's time (%.1f s)", f["reissue_s"], f["of_bare"], f["bare_s"]),
		"within 1.2×",
		f["of_bare"] <= 1.2,
	}}
}
