package main

import (
	"context"
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func init() {
	addRow(row{name: "stored-revocations", start: startStoredRevocations, judge: judgeStoredRevocations, once: true})
}

// storedRevocations revokes at a cluster issuer, which takes any serial from its own namespace and refuses a tenant's.
type storedRevocations struct {
	tenant, home *harness.Env
	last         int
}

func startStoredRevocations(t harness.T, chosen settings) func() figures {
	env := startStack(t)
	env.ReadyIssuer("kmsclusterissuer/ca", "crl: {configMapName: crls}")
	s := &storedRevocations{tenant: env, home: env.In(harness.ControllerNamespace)}
	return func() figures {
		refused, listed := chosen.scaled(8000), chosen.scaled(2000)
		f := figures{"stored": float64(refused + listed), "listed": float64(listed)}
		f["refused_first_ms"], f["listed_first_ms"] = s.costOfOne(s.tenant, "NotAllowed"), s.costOfOne(s.home, "Revoked")
		s.store(s.tenant, refused)
		s.store(s.home, listed)
		f["refused_ms"], f["listed_ms"] = s.costOfOne(s.tenant, "NotAllowed"), s.costOfOne(s.home, "Revoked")
		f["refused_growth"] = f["refused_ms"] / f["refused_first_ms"]
		return f
	}
}

func createRevocation(env *harness.Env, number int) error {
	body := fmt.Sprintf(`{"apiVersion": "%s/v1alpha1", "kind": "KMSRevocation", "metadata": {"name": "r%d"},
		"spec": {"issuerRef": {"kind": "KMSClusterIssuer", "name": "ca"}, "serialNumber": "4%039x"}}`, harness.Group, number, number)
	request := env.Kube.CoreV1().RESTClient().Post().AbsPath("/apis", harness.Group, "v1alpha1/namespaces", env.Namespace, "kmsrevocations")
	return request.SetHeader("Content-Type", "application/json").Body([]byte(body)).Do(context.Background()).Error()
}

// costOfOne is the controller's processor time in milliseconds for each of some that come one at a time.
func (s *storedRevocations) costOfOne(env *harness.Env, reason string) float64 {
	const count = 50
	before := cpuTime(env.T, env.Controller.Process)
	for range count {
		s.last++
		harness.Must(env.T, createRevocation(env, s.last))
		env.WaitFor(fmt.Sprint("kmsrevocation/r", s.last), "to be "+reason, func(revocation harness.Object) error {
			if got := revocation.Condition("Ready").Reason; got != reason {
				return fmt.Errorf("it is %q", got)
			}
			return nil
		})
	}
	time.Sleep(time.Second) // for any work that comes after the status
	return milliseconds(cpuTime(env.T, env.Controller.Process)-before) / count
}

func (s *storedRevocations) store(env *harness.Env, count int) {
	revokeAtOnce(env.T, s.last+1, count, func(number int) error { return createRevocation(env, number) })
	s.last += count
	env.WaitFor(fmt.Sprint("kmsrevocation/r", s.last), "to have a status", func(revocation harness.Object) error {
		if revocation.Condition("Ready").Reason == "" {
			return fmt.Errorf("it has none")
		}
		return nil
	})
	waitForWritesToEnd(env)
}

func judgeStoredRevocations(f figures) []line {
	return []line{{
		fmt.Sprintf("One more KMSRevocation beside %.0f", f["stored"]),
		fmt.Sprintf("%.1f ms of CPU if refused, against %.1f at first; %.1f ms with a new CRL of %.0f entries, against %.1f",
			f["refused_ms"], f["refused_first_ms"], f["listed_ms"], f["listed"], f["listed_first_ms"]),
		"a refused one within 1.5×",
		f["refused_growth"] <= 1.5,
	}}
}
