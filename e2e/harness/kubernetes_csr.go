package harness

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	DurationAnnotation = "experimental.cert-manager.io/request-duration"
	IsCAAnnotation     = "experimental.cert-manager.io/request-is-ca"
)

func SignerNameOf(issuer Object) string {
	if issuer.GetNamespace() == "" {
		return "kmsclusterissuers." + Group + "/" + issuer.GetName()
	}
	return "kmsissuers." + Group + "/" + issuer.GetNamespace() + "." + issuer.GetName()
}

// KubeCSR is a CertificateSigningRequest for client auth. By default an administrator asks for a.test.
type KubeCSR struct {
	Signer, Names string
	Seconds       *int32
	Annotations   map[string]string
	User          rest.ImpersonationConfig
}

func (c KubeCSR) Create(env *Env) (name string) {
	env.T.Helper()
	config := rest.CopyConfig(env.Config)
	config.Impersonate = c.User
	client, err := kubernetes.NewForConfig(config)
	Must(env.T, err)
	created, err := client.CertificatesV1().CertificateSigningRequests().Create(context.Background(), &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{GenerateName: env.Namespace + "-", Annotations: c.Annotations},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			SignerName: c.Signer, Request: CSRNaming(env.T, cmp.Or(c.Names, "DNS:a.test")), ExpirationSeconds: c.Seconds,
			Usages: []certificatesv1.KeyUsage{"digital signature", "client auth"},
		},
	}, metav1.CreateOptions{})
	Must(env.T, err)
	env.T.Cleanup(func() { env.Delete("certificatesigningrequest/" + created.Name) })
	return created.Name
}

// Decide creates the request and has kubectl approve or deny it.
func (c KubeCSR) Decide(env *Env, verdict string) (ref string) {
	env.T.Helper()
	name := c.Create(env)
	_, err := env.Kubectl("certificate", verdict, name)
	Must(env.T, err)
	return "certificatesigningrequest/" + name
}

func (e *Env) WaitForKubeCertificate(ref string) []*x509.Certificate {
	e.T.Helper()
	return e.WaitFor(ref, "to be signed", func(request Object) error {
		if failed := request.Condition("Failed"); failed.Status != "" {
			e.T.Fatalf("%s failed: %+v", ref, failed)
		}
		if request.Str("status.certificate") == "" {
			return errors.New("it has no certificate")
		}
		return nil
	}).Certs("status.certificate")
}
