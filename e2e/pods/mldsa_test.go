package pods

import (
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// It runs in TestPodCertificates. The pod's own key is classical, since this API server takes no other.
func mlDSASignsForAPod(env *harness.Env) {
	key := env.Key(localkms.KeyOptions{Spec: localkms.MLDSA65})
	issuer := env.WaitReady(env.Issuer("ca", key.ARN, forPods).Ref())
	env.RequestForPod("web", harness.PodRequest{Signer: harness.SignerNameOf(issuer)})
	harness.Verify(env.T, env.WaitPodIssued("web"), issuer.Certs("status.trustBundle"))
}
