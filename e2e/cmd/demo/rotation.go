package main

import (
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// rotationChapter moves two workloads to a new root with one edit, while they go on connecting to each other.
func rotationChapter(env *harness.Env) {
	const issuer = "kmsissuer/example-ca"
	chapter("Rotate to a new root with one edit")
	names := []string{"api", "db"}
	for _, name := range names {
		env.Workload(name, "example-ca")
	}
	next := env.KeyOfKMSKey(env.ApplyKMSKey("example-ca-2", "allowedNamespaces: [default]"))
	for _, name := range names {
		env.WaitCertificate(name)
	}
	say("The workloads api and db each trust only their own Secret's ca.crt, and connect both ways after every change to a Secret.")
	say("A second KMSKey is ready. The overlap and retireAfter are seconds here; yours would be hours or days.")

	describe := func(held harness.Issued) string {
		signer, roots := "old", "both roots"
		if harness.SignedWith(held.Leaf, next) == nil {
			signer = "new"
		}
		if harness.HaveKeys(held.Roots, next) == nil {
			roots = "the new root alone"
		} else if len(held.Roots) == 1 {
			roots = "the old root alone"
		}
		return fmt.Sprintf("signed by the %s CA, and trusts %s", signer, roots)
	}
	start, said := time.Now(), map[string]string{}
	edit := func() {
		kubectl(env, "patch", issuer, "--type=merge", "-p",
			`{"spec":{"keyId":"alias/example-ca-2","reissue":{},"rotation":{"overlap":"5s","retireAfter":"5s"}}}`)
	}
	handshakes := env.HandshakeUntil(names, edit, func(name string, held harness.Issued) bool {
		if state := describe(held); state != said[name] {
			said[name] = state
			say("%4.1f s  %-3s is %s", time.Since(start).Seconds(), name, state)
		}
		return harness.HaveKeys(held.Roots, next) == nil
	})
	say("%d handshakes, and none failed.", handshakes)

	env.WaitForCounts(issuer, harness.Counts{Total: len(names) + 2}) // with web and client, from the first chapters
	kubectl(env, "get", issuer)
	say("$ kms-issuer certificates")
	list, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true}, "certificates"))
	harness.Must(env.T, err)
	say("%s", list)
}
