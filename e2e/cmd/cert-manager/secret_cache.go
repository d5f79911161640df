package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/cert-manager/cert-manager/internal/informers"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

// Less than the 30 seconds that the API server gives the webhook.
const longestCacheWait = 20 * time.Second

// secretCache is what cert-manager's controllers know of Secrets, and a way to learn the truth.
type secretCache struct {
	cached informers.SecretLister
	live   kubernetes.Interface
}

// beforeNewRevision holds up the write that ends an issuance until the cache has its Secret. If the Certificate
// got there first, cert-manager would find the Secret missing or old and issue again, and no test could count on
// a revision or a number of signatures.
func (s secretCache) beforeNewRevision(webhook http.Handler) http.Handler {
	return http.HandlerFunc(func(reply http.ResponseWriter, call *http.Request) {
		body, err := io.ReadAll(call.Body)
		if err != nil {
			http.Error(reply, err.Error(), http.StatusBadRequest)
			return
		}
		if certificate := withNewRevision(body); certificate != nil {
			if err := s.catchUp(call.Context(), certificate.Namespace, certificate.Spec.SecretName); err != nil {
				log.Printf("the cache may lack the Secret of %s/%s: %v", certificate.Namespace, certificate.Name, err)
			}
		}
		call.Body = io.NopCloser(bytes.NewReader(body))
		webhook.ServeHTTP(reply, call)
	})
}

// withNewRevision gives the Certificate whose revision an AdmissionReview raises, if any.
func withNewRevision(body []byte) *cmapi.Certificate {
	var review struct {
		Request struct{ Object, OldObject cmapi.Certificate }
	}
	if json.Unmarshal(body, &review) != nil {
		return nil
	}
	now, before := &review.Request.Object, &review.Request.OldObject
	if now.Kind != cmapi.CertificateKind || revision(now) <= revision(before) {
		return nil
	}
	return now
}

func revision(certificate *cmapi.Certificate) int {
	return *cmp.Or(certificate.Status.Revision, new(0))
}

func (s secretCache) catchUp(ctx context.Context, namespace, name string) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, longestCacheWait, true, func(ctx context.Context) (bool, error) {
		stored, err := s.live.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		cached, err := s.cached.Secrets(namespace).Get(name)
		return err == nil && cached.ResourceVersion == stored.ResourceVersion, nil
	})
}
