package consul_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
)

const (
	consulInjector = "sidecar-injector"
	// As in the chart, the program is a child of the shell.
	consulRunsOnce = "consul-k8s-control-plane inject-connect\ntrue"
	// This shell outlives the signal, as process 1 of a container does, so the container is never restarted.
	consulRunsAgain = "trap : TERM\nwhile :; do consul-k8s-control-plane inject-connect || true; done"
)

// consulReplica is one pod of the injector of consul-k8s 0.49, which registers services itself.
type consulReplica struct {
	*consul.Pod
	process *harness.Process
}

func consulStartReplica(env *harness.Env, node *consul.Agent, policy corev1.RestartPolicy, script string) *consulReplica {
	pod := consul.NewPod("injector", consul.Annotations{"issuer": "consul", "server-name": "client.dc1.consul"})
	pod.Labels = map[string]string{"chart": "consul-helm"}
	pod.Spec.RestartPolicy = policy
	pod.Spec.Containers = []corev1.Container{{
		Name: consulInjector, Image: "stand-in",
		Command: []string{"/bin/sh", "-ec", script},
		Env:     []corev1.EnvVar{{Name: "CONSUL_HTTP_ADDR", Value: node.IP}, {Name: "CONSUL_HTTP_TOKEN", Value: node.Token()}},
	}}
	replica := &consulReplica{Pod: consul.Schedule(env, pod, node)}
	replica.process = replica.Start(consulInjector)
	replica.waitForLog(env.T, "injector started")
	return replica
}

// sync does a kubelet's periodic work.
func (r *consulReplica) sync() {
	r.SyncVolumes()
	if !r.process.Running() {
		r.process = r.Start(consulInjector)
	}
}

func (r *consulReplica) waitForLog(t harness.T, pattern string) (match []string) {
	t.Helper()
	harness.Eventually(t, "the injector to log "+pattern, func() error {
		if match = regexp.MustCompile(pattern).FindStringSubmatch(r.process.Logs()); match == nil {
			return fmt.Errorf("it logged:\n%s", r.process.Logs())
		}
		return nil
	})
	return match
}

func (r *consulReplica) askToRegister(t harness.T, service string) {
	t.Helper()
	_, err := r.Exec(consulInjector, "touch", service+".service")
	harness.Must(t, err)
}

func TestConsulGoesOnRegisteringServicesThroughRenewals(t *testing.T) {
	env, _ := consulStack(t)
	env.DisableValidation() // cert-manager's least duration is an hour
	mesh := consul.StartMeshWithIssuer(env)
	node := mesh.StartClient(nil)

	// The first renewal, of a certificate with 90 days left, shows how the restarts are spread.
	var spread []*consulReplica
	for range 3 {
		spread = append(spread, consulStartReplica(env, node, corev1.RestartPolicyAlways, consulRunsOnce))
	}
	certificates := []string{spread[0].Labels[consul.CertificateLabel], consul.ServerCertificate, consul.ClientCertificate}
	for _, name := range certificates {
		env.Patch("certificate/"+name, "spec: {duration: 60s}")
		if end := env.RenewCertificate(name).Leaf.NotAfter; time.Until(end) > time.Minute {
			t.Fatalf("%s lasts until %s", name, end)
		}
	}
	var delays []int
	for _, replica := range spread {
		replica.SyncVolumes()
	}
	for _, replica := range spread {
		delay, err := strconv.Atoi(replica.waitForLog(t, `restarts in (\d+)s`)[1])
		harness.Must(t, err)
		delays = append(delays, delay)
	}
	// Three draws from six hours lie this close once in a hundred million runs.
	if slices.Max(delays)-slices.Min(delays) < 2 || slices.Max(delays) >= 6*60*60 {
		t.Errorf("expected the replicas to restart apart and within six hours, got %v seconds", delays)
	}

	replicas := []*consulReplica{
		consulStartReplica(env, node, corev1.RestartPolicyAlways, consulRunsOnce),
		consulStartReplica(env, node, corev1.RestartPolicyAlways, consulRunsAgain),
	}
	neverRestarted := consulStartReplica(env, node, corev1.RestartPolicyNever, consulRunsOnce)
	syncUntil := func(what string, check func() error) {
		t.Helper()
		harness.Eventually(t, what, func() error {
			time.Sleep(time.Second) // spares the CPU
			mesh.Server.ReloadIfRenewed()
			node.ReloadIfRenewed()
			for _, replica := range replicas {
				replica.sync()
			}
			return check()
		})
	}

	for renewal := range 3 {
		var lastEnd time.Time
		for _, name := range certificates {
			if end := env.TLSSecret(name).Leaf.NotAfter; end.After(lastEnd) {
				lastEnd = end
			}
		}
		syncUntil("every certificate in use to expire", func() error {
			if left := time.Until(lastEnd); left > -time.Second {
				return fmt.Errorf("one has %s left", left)
			}
			return nil
		})
		for i, replica := range replicas {
			service := fmt.Sprintf("service-%d-%d", renewal, i)
			replica.askToRegister(t, service)
			syncUntil(service+" to be registered", func() error {
				services, err := mesh.Server.Consul("catalog", "services")
				if err == nil && !slices.Contains(strings.Fields(services), service) {
					err = fmt.Errorf("the catalog has %q, and the injector logged:\n%s", services, replica.process.Logs())
				}
				return err
			})
		}
	}

	neverRestarted.SyncVolumes()
	neverRestarted.askToRegister(t, "too-late")
	syncUntil("the agent to refuse an injector that kept its first certificate", func() error {
		if log := neverRestarted.process.Logs(); !strings.Contains(log, "tls: bad certificate") {
			return fmt.Errorf("it logged:\n%s", log)
		}
		return nil
	})
}
