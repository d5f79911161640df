package pods

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/consul"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These run in TestPodCertificates.

func fromKubelet(issuer harness.Object) consul.Annotations {
	return consul.Annotations{"source": "pod-certificate", "issuer": issuer.GetName(), "issuer-kind": issuer.GetKind(), "containers": "app"}
}

// expectConsulPodRefused tries until it is, since the webhook admits a pod when its lookups take too long.
func expectConsulPodRefused(env *harness.Env, annotations consul.Annotations, cause string) {
	env.T.Helper()
	harness.Eventually(env.T, "the pod to be refused with: "+cause, func() error {
		_, _, err := consul.Admit(env, consul.NewPod("web", annotations), metav1.DryRunAll)
		if err == nil {
			return errors.New("it was admitted")
		}
		if strings.Contains(err.Error(), consul.Prefix+"source") && strings.Contains(err.Error(), cause) {
			return nil
		}
		return err
	})
}

func consulPodsUsePodCertificates(env *harness.Env) {
	t, key := env.T, env.Key()
	issuer := env.Issuer("kmsclusterissuer/$NS", key.ARN)
	expectConsulPodRefused(env, fromKubelet(issuer), "set podCertificates: {}")
	env.Issuer(issuer.Ref(), key.ARN, forPods)
	expectConsulPodRefused(env, fromKubelet(issuer), "set trustBundle.clusterTrustBundle: true")
	for spec, cause := range map[string]string{
		"policy: {childrenOnly: true}":      "policy.childrenOnly is set",
		"policy: {maxDuration: 30m}":        "policy.maxDuration is under 1h",
		"policy: {allowedKeys: [RSA_2048]}": "policy.allowedKeys lacks ECC_NIST_P256",
	} {
		env.Issuer(issuer.Ref(), key.ARN, forPods, withClusterBundle, spec)
		expectConsulPodRefused(env, fromKubelet(issuer), cause)
	}
	env.Issuer(issuer.Ref(), key.ARN, forPods, withClusterBundle)

	pod := consul.Create(env, consul.NewPod("web", fromKubelet(issuer)))
	harness.ExpectEqual(t, "the label that asks for a Certificate", pod.Labels[consul.CertificateLabel], "")
	asked := projected(t, pod, "kms-issuer-consul-client").PodCertificate
	env.RequestForPod("web", harness.PodRequest{Signer: asked.SignerName})
	harness.Verify(t, env.WaitPodIssued("web"), env.WaitForClusterBundle(issuer, key))
	harness.ExpectEqual(t, "the bundle", "clustertrustbundle/"+*projected(t, pod, "kms-issuer-consul-ca").ClusterTrustBundle.Name, harness.ClusterBundleOf(issuer))

	copied := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "copy", Annotations: pod.Annotations}, Spec: pod.Spec}
	if again := consul.Create(env, copied); !equality.Semantic.DeepEqual(again.Spec, pod.Spec) {
		t.Errorf("a second run changed the pod: %v", again.Spec)
	}

	own, _ := env.ReadyIssuer("own", forPods)
	expectConsulPodRefused(env, fromKubelet(own), "set "+consul.Prefix+"ca-configmap")
	annotations := consul.Annotations{"ca-configmap": "roots"}
	maps.Copy(annotations, fromKubelet(own))
	pod = consul.Create(env, consul.NewPod("web", annotations))
	harness.ExpectEqual(t, "the signer", projected(t, pod, "kms-issuer-consul-client").PodCertificate.SignerName, harness.SignerNameOf(own))

	annotations["issuer"] = "later"
	harness.Eventually(t, "a warning of the missing issuer", func() error {
		_, warnings, err := consul.Admit(env, consul.NewPod("web", annotations), metav1.DryRunAll)
		harness.Must(t, err)
		if !strings.Contains(fmt.Sprint(warnings), "later does not exist") {
			return fmt.Errorf("the warnings are %q", warnings)
		}
		return nil
	})
}

// projected gives the one source of a volume that every user may read.
func projected(t harness.T, pod *corev1.Pod, name string) corev1.VolumeProjection {
	t.Helper()
	for _, volume := range pod.Spec.Volumes {
		if volume.Name == name && volume.Projected != nil && len(volume.Projected.Sources) == 1 && *volume.Projected.DefaultMode == 0o444 {
			return volume.Projected.Sources[0]
		}
	}
	t.Fatalf("expected a projected volume %s with one source and the mode 0444: %v", name, pod.Spec.Volumes)
	return corev1.VolumeProjection{}
}
