package consul_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

// consulCertificateName learns the name from a dry run.
func consulCertificateName(env *harness.Env, account, issuer string) string {
	env.T.Helper()
	pod, _, err := consul.Admit(env, consul.PodOf(env, account, issuer), metav1.DryRunAll)
	harness.Must(env.T, err)
	return pod.Labels[consul.CertificateLabel]
}

func consulExpectCertificates(env *harness.Env, expected ...string) {
	env.T.Helper()
	var names []string
	for _, certificate := range env.List("certificates") {
		names = append(names, certificate.GetName())
	}
	if slices.Sort(expected); !slices.Equal(names, expected) {
		env.T.Errorf("expected the Certificates %q, got %q", expected, names)
	}
}

func consulWaitForOwner(env *harness.Env, ref, account string) {
	env.T.Helper()
	uid := env.Get("serviceaccount/" + account).GetUID()
	env.WaitFor(ref, "to belong to its account", func(object harness.Object) error {
		if owners := object.GetOwnerReferences(); len(owners) != 1 || owners[0].UID != uid {
			return fmt.Errorf("its owners are %v", owners)
		}
		return nil
	})
}

func TestConsulCertificatesFollowPodsAndAccounts(t *testing.T) {
	stack, webhook := consulStack(t)
	startGarbageCollector(stack)
	run := func(name string, body func(t *testing.T, env *harness.Env)) {
		t.Run(name, func(t *testing.T) {
			env := stack.For(t).NewNamespace()
			env.ReadyIssuer("ca")
			body(t, env)
		})
	}

	run("an account gets one certificate that names only itself", func(t *testing.T, env *harness.Env) {
		long := strings.Repeat("a", 252)
		var names []string
		for _, account := range []string{"server.dc1.consul", long + "1", long + "2"} {
			_, name := consul.CreateWithCertificate(env, account, "ca")
			consul.CreateWithCertificate(env, account, "ca")
			issued := env.WaitCertificate(name)
			harness.Must(t, harness.GoVerify(issued.Chain, issued.Roots))
			leaf := issued.Leaf
			if uri := "[spiffe://cluster.local/ns/" + env.Namespace + "/sa/" + account + "]"; fmt.Sprint(leaf.URIs) != uri {
				t.Errorf("expected the URIs %s, got %s", uri, leaf.URIs)
			}
			if leaf.Subject.String() != "" || len(leaf.DNSNames) != 0 || !slices.Equal(leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}) {
				t.Errorf("got subject %q, DNS names %q and usages %v", leaf.Subject, leaf.DNSNames, leaf.ExtKeyUsage)
			}
			names = append(names, name)
		}
		consulExpectCertificates(env, names...)
	})

	run("reissue moves it off a stolen key", func(t *testing.T, env *harness.Env) {
		_, stolen := env.ReadyIssuer("moving", "reissue: {}")
		_, name := consul.CreateWithCertificate(env, "web", "moving")
		env.WaitCertificate(name)
		next := env.Key()
		env.ReplaceStolenKey("kmsissuer/moving", stolen, next)
		env.WaitForLeaves(next, name)
	})

	run("a dry run or a refused pod creates nothing", func(t *testing.T, env *harness.Env) {
		consulCertificateName(env, "dry", "ca")
		invalid := consul.PodOf(env, "invalid", "ca")
		invalid.Spec.Containers[0].Image = ""
		_, _, err := consul.Admit(env, invalid)
		consulExpectError(t, err, "image: Required value")

		_, later := consul.CreateWithCertificate(env, "later", "ca")
		env.WaitCertificate(later)
		consulExpectCertificates(env, later)
	})

	run("an edit is undone, but not one of the lifetime", func(t *testing.T, env *harness.Env) {
		_, name := consul.CreateWithCertificate(env, "web", "ca")
		env.WaitCertificate(name)
		env.Patch("certificate/"+name, "spec: {duration: 24h, dnsNames: [server.dc1.consul]}")
		restored := env.WaitFor("certificate/"+name, "to be restored", func(certificate harness.Object) error {
			if certificate.Field("spec.dnsNames") != nil {
				return errors.New("it has a DNS name")
			}
			return nil
		})
		harness.ExpectContains(t, restored.Str("spec.duration"), "24h")
	})

	run("a deleted Certificate or Secret comes back, also after a restart", func(t *testing.T, env *harness.Env) {
		_, name := consul.CreateWithCertificate(env, "web", "ca")
		env.WaitCertificate(name)
		env.Delete("secret/" + name)
		consulWaitForOwner(env, "secret/"+name, "web")
		env.Delete("certificate/" + name)
		env.WaitCertificate(name)

		webhook.Stop()
		env.Delete("certificate/" + name)
		webhook.Start()
		webhook.Register(env, env.TLSCertPEM)
		env.WaitCertificate(name)
	})

	run("two issuers serve one account until the old one's pods are gone", func(t *testing.T, env *harness.Env) {
		env.ReadyIssuer("next")
		oldPod, oldName := consul.CreateWithCertificate(env, "web", "ca")
		before := env.WaitCertificate(oldName).Leaf
		_, newName := consul.CreateWithCertificate(env, "web", "next")
		if issuer := env.WaitCertificate(newName).Leaf.Issuer.CommonName; issuer != "next" {
			t.Errorf("the new pod's certificate is from %s", issuer)
		}
		if !env.WaitCertificate(oldName).Leaf.Equal(before) {
			t.Errorf("the old pod's certificate changed")
		}
		env.Delete("pod/" + oldPod.Name)
		env.WaitGone("certificate/" + oldName)
		consulExpectCertificates(env, newName)
	})

	run("someone else's Certificate or Secret refuses the pod", func(t *testing.T, env *harness.Env) {
		certificate, secret := consulCertificateName(env, "a", "ca"), consulCertificateName(env, "b", "ca")
		env.Certificate(certificate, "ca", "{secretName: elsewhere, dnsNames: [a.test]}")
		env.Applyf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: mine}}", secret)
		for account, taken := range map[string]string{"a": "Certificate " + certificate, "b": "Secret " + secret} {
			_, _, err := consul.Admit(env, consul.PodOf(env, account, "ca"))
			consulExpectError(t, err, consul.Prefix+"issuer", taken+" exists and is not kms-issuer's")
		}
	})

	run("a Secret that takes the name later is left alone", func(t *testing.T, env *harness.Env) {
		_, name := consul.CreateWithCertificate(env, "web", "ca")
		env.WaitCertificate(name)
		webhook.Stop()
		env.Delete("certificate/" + name)
		env.Delete("secret/" + name)
		theirs := env.Applyf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: mine}}", name)
		webhook.Start()
		webhook.Register(env, env.TLSCertPEM)

		env.WaitEvent("serviceaccount/web", "ConsulCertificateFailed", "Secret "+name+" exists")
		consulExpectCertificates(env)
		if now := env.Get("secret/" + name); now.GetResourceVersion() != theirs.GetResourceVersion() {
			t.Errorf("the Secret was changed:\n%s", now)
		}
		env.Delete("secret/" + name)
		env.WaitCertificate(name)
	})

	run("the chart lets the controller change no other Secret, and no Secret's data", func(t *testing.T, env *harness.Env) {
		_, ours := consul.CreateWithCertificate(env, "web", "ca")
		env.WaitCertificate(ours)
		env.Apply("{apiVersion: v1, kind: Secret, metadata: {name: theirs}}")
		// Impersonated, so that these calls do not count among the controller's own.
		config := harness.RESTConfig(t, env.Kubeconfig)
		config.Impersonate.UserName = "system:serviceaccount:" + harness.ControllerNamespace + ":" + env.ServiceAccount()
		secrets := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(env.Namespace)
		for name, patch := range map[string]string{"theirs": `{"metadata":{"labels":{"a":"b"}}}`, ours: `{"data":{"ca.crt":""}}`} {
			_, err := secrets.Patch(context.Background(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
			consulExpectError(t, err, "may change only the metadata")
		}
	})

	run("the Certificate and its Secret go with the account", func(t *testing.T, env *harness.Env) {
		pod, name := consul.CreateWithCertificate(env, "web", "ca")
		_, neighbour := consul.CreateWithCertificate(env, "api", "ca")
		consulWaitForOwner(env, "certificate/"+name, "web")
		consulWaitForOwner(env, "secret/"+name, "web")
		env.WaitCertificate(name)
		kept := env.WaitCertificate(neighbour).Leaf

		env.Delete("pod/" + pod.Name)
		env.Delete("serviceaccount/web")
		env.WaitGone("certificate/" + name)
		env.WaitGone("secret/" + name)
		if !env.WaitCertificate(neighbour).Leaf.Equal(kept) {
			t.Errorf("another account's certificate changed")
		}
	})
}
