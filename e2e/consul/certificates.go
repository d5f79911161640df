package consul

import (
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
)

func PodOf(env *harness.Env, account, issuer string) *corev1.Pod {
	pod := Service{Name: account, Generation: V0_49}.Pod(env, Annotations{"issuer": issuer})
	pod.GenerateName = "pod-"
	return pod
}

// CreateWithCertificate creates a pod, and returns it with the name of its Certificate and Secret.
func CreateWithCertificate(env *harness.Env, account, issuer string) (pod *corev1.Pod, certificate string) {
	env.T.Helper()
	pod = Create(env, PodOf(env, account, issuer))
	return pod, pod.Labels[CertificateLabel]
}
