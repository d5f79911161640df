package pods

import (
	"bytes"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	certificatesv1beta1 "k8s.io/api/certificates/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const certificatesAPI = "/apis/certificates.k8s.io"

// laterRelease makes the real API server of 1.34 look like one of 1.37 that still serves v1beta1. It renames
// versions, and shows each request in the Go type of 1.36. Storage and validation stay those of 1.34.
type laterRelease struct {
	real *harness.Proxy
	// stubs holds the key of a newer kubelet, by its request's name. Other requests are from an older one.
	stubs map[string][]byte
	isOn  atomic.Bool
}

func (l *laterRelease) answer(reply http.ResponseWriter, call *http.Request) bool {
	rest, isOurs := strings.CutPrefix(call.URL.Path, certificatesAPI)
	if !isOurs || !l.isOn.Load() || strings.Contains(rest, "certificatesigningrequests") {
		return false
	}
	version, resource, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	reply.Header().Set("Content-Type", "application/json")
	switch {
	case version == "":
		_ = json.NewEncoder(reply).Encode(metav1.APIGroup{Name: "certificates.k8s.io", Versions: []metav1.GroupVersionForDiscovery{
			{GroupVersion: "certificates.k8s.io/v1", Version: "v1"}, {GroupVersion: "certificates.k8s.io/v1beta1", Version: "v1beta1"},
		}})
	case version == "v1" && resource == "":
		_ = json.NewEncoder(reply).Encode(metav1.APIResourceList{GroupVersion: "certificates.k8s.io/v1", APIResources: []metav1.APIResource{
			{Name: "podcertificaterequests", Verbs: []string{"list"}}, {Name: "clustertrustbundles", Verbs: []string{"list"}},
		}})
	case version == "v1alpha1" || (version == "v1beta1" && strings.Contains(resource, "clustertrustbundles")):
		reply.WriteHeader(http.StatusNotFound)
		_ = json.NewEncoder(reply).Encode(metav1.Status{Status: "Failure", Reason: metav1.StatusReasonNotFound, Code: http.StatusNotFound})
	case strings.Contains(resource, "podcertificaterequests"):
		l.forward(reply, call, version, "v1alpha1", resource)
	default:
		l.forward(reply, call, version, "v1beta1", resource)
	}
	return true
}

func (l *laterRelease) forward(reply http.ResponseWriter, call *http.Request, shown, stored, resource string) {
	body, _ := io.ReadAll(call.Body) // the API server refuses a part of one
	body = bytes.ReplaceAll(body, []byte(`certificates.k8s.io/`+shown+`"`), []byte(`certificates.k8s.io/`+stored+`"`))
	url := l.real.URL + certificatesAPI + "/" + stored + "/" + resource + "?" + call.URL.RawQuery
	onward, _ := http.NewRequestWithContext(call.Context(), call.Method, url, bytes.NewReader(body))
	onward.Header.Set("Content-Type", call.Header.Get("Content-Type"))
	answer, err := http.DefaultClient.Do(onward)
	if err != nil {
		http.Error(reply, err.Error(), http.StatusBadGateway)
		return
	}
	defer answer.Body.Close()
	reply.WriteHeader(answer.StatusCode)
	for documents := json.NewDecoder(answer.Body); ; {
		_ = http.NewResponseController(reply).Flush()
		var document map[string]any
		if documents.Decode(&document) != nil {
			return
		}
		listed, _ := document["items"].([]any)
		for _, object := range append(listed, document["object"]) {
			l.reshape(object, shown)
		}
		_ = json.NewEncoder(reply).Encode(document)
	}
}

func (l *laterRelease) reshape(value any, version string) {
	var request certificatesv1beta1.PodCertificateRequest
	text, _ := json.Marshal(value)
	if json.Unmarshal(text, &request) != nil || request.Spec.PodName == "" {
		return
	}
	request.Spec.StubPKCS10Request = l.stubs[request.Name]
	if version == "v1" || request.Spec.StubPKCS10Request != nil {
		request.Spec.PKIXPublicKey, request.Spec.ProofOfPossession = nil, nil
	}
	value.(map[string]any)["spec"] = request.Spec
}

// It runs in TestPodCertificates.
func laterPodAPIsAreFollowed(env *harness.Env) {
	t, podKey := env.T, harness.NewKey(env.T)
	stub, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{DNSNames: []string{"not.copied.test"}}, podKey)
	harness.Must(t, err)
	later := &laterRelease{real: env.StartProxy(func(*http.Request) {}), stubs: map[string][]byte{"new-kubelet": stub}}
	proxy := env.StartAnsweringProxy(later.answer)
	env.Controller.Stop()
	env.StartController(harness.ControllerOptions{Kubeconfig: proxy.Kubeconfig, Flags: env.Controller.Options.Flags})
	issuer, key := env.ReadyIssuer("kmsclusterissuer/$NS", forPods, withClusterBundle)
	expectPodSignedBy(env, "before", issuer, key)

	later.isOn.Store(true)
	proxy.CloseClientConnections()
	env.RequestForPod("new-kubelet", harness.PodRequest{Signer: harness.SignerNameOf(issuer), Key: podKey})
	harness.ExpectEqual(t, "the names taken from the stub", env.WaitPodIssued("new-kubelet")[0].DNSNames, "[]")
	expectPodSignedBy(env, "old-kubelet", issuer, key)

	next := env.Key()
	env.StageRotation(issuer.Ref(), next)
	env.WaitForClusterBundle(issuer, key, next)
	env.Delete(harness.ClusterBundleOf(issuer))
	env.WaitForClusterBundle(issuer, key, next)
}
