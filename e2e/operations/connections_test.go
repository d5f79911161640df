package operations

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// holdOpen makes connections that send this much and then nothing. With trust, they speak TLS.
func holdOpen(t harness.T, address string, trust *tls.Config, count int, start string) (held []net.Conn) {
	t.Helper()
	for range count {
		connection, err := net.Dial("tcp", address)
		harness.Must(t, err)
		t.Cleanup(func() { _ = connection.Close() })
		harness.Must(t, connection.SetDeadline(time.Now().Add(harness.Deadline)))
		if trust != nil {
			connection = tls.Client(connection, trust)
		}
		_, err = io.WriteString(connection, start)
		harness.Must(t, err)
		held = append(held, connection)
	}
	return held
}

// lastWords returns what the server sends before it ends the connection.
func lastWords(t harness.T, connection net.Conn) string {
	t.Helper()
	words, err := io.ReadAll(connection)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the connection stayed open after %q", words)
	}
	return string(words)
}

func TestOpenConnectionsAreBoundedAndKeepNobodyOut(t *testing.T) {
	harness.Timed(t, harness.Options{Helm: consul.HelmArgs, NoController: true}, func(t harness.T, env *harness.Env) {
		webhook := consul.StartWebhook(env)
		env.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
		admit := func(edit func(*corev1.PodSpec)) error {
			pod := consul.NewPod("web", consul.Annotations{"secret": "own", "containers": "app"})
			edit(&pod.Spec)
			admitted, _, err := consul.Admit(env, pod, metav1.DryRunAll)
			if err == nil {
				harness.ExpectContains(t, fmt.Sprint(admitted.Spec.Containers[0].VolumeMounts), "/consul/kms-issuer/client")
			}
			return err
		}
		large := func(spec *corev1.PodSpec) { spec.Containers[0].Args = []string{strings.Repeat("a", 1<<20)} }

		trust := &tls.Config{RootCAs: harness.Pool(harness.ParseCerts(t, env.TLSCertPEM)...), ServerName: "127.0.0.1"}
		unfinished := "POST /mutate-consul HTTP/1.1\r\nContent-Length: 4194304\r\n\r\n" + strings.Repeat(" ", 4_000_000)
		bodies := holdOpen(t, webhook.Address, trust, 8, unfinished)
		harness.Must(t, admit(large))
		harness.ExpectContains(t, lastWords(t, bodies[0]), "503", "limit of 16 MiB")

		oldest := []net.Conn{holdOpen(t, webhook.Address, nil, 300, "\x16\x03")[0]}
		// The API server's open connection was older, so it must make a new one.
		harness.Must(t, admit(large))
		for _, url := range []string{webhook.ProbeURL + "/healthz", webhook.MetricsURL + "/metrics"} {
			oldest = append(oldest, holdOpen(t, strings.Split(url, "/")[2], nil, 100, "GET / HTTP/1.1\r\nA: b")[0])
			_, err := harness.HTTPGet(url)
			harness.Must(t, err)
		}
		for _, connection := range oldest {
			harness.ExpectEqual(t, "what the oldest connection got", lastWords(t, connection), "")
		}
		harness.ExpectContains(t, webhook.Logs(), "limit of 64 connections")

		withVariables := func(count int) func(*corev1.PodSpec) {
			return func(spec *corev1.PodSpec) {
				for i := range count {
					spec.Containers[0].Env = append(spec.Containers[0].Env, corev1.EnvVar{Name: fmt.Sprint("V", i), Value: "a"})
				}
			}
		}
		harness.Must(t, admit(withVariables(2000)))
		harness.ExpectContains(t, fmt.Sprint(admit(withVariables(11_000))), "denied the request", "more than 50000 keys and values")
		harness.ExpectContains(t, fmt.Sprint(admit(func(spec *corev1.PodSpec) {
			for i := range 256 {
				spec.Containers = append(spec.Containers, corev1.Container{Name: fmt.Sprint("c", i), Image: "c"})
			}
		})), "denied the request", "more than 256 containers")
	})
}
