package harness

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MigrationMarker is the ConfigMap that records that the keyrings of earlier releases are migrated.
const MigrationMarker = "kms-issuer-keyrings-migrated"

// SavedKeyring gives the ref of an issuer's saved keyring, which is in ControllerNamespace.
func SavedKeyring(issuer Object) string {
	if issuer.GetNamespace() == "" {
		return "configmap/kms-issuer-cluster-keyring." + issuer.GetName()
	}
	return "configmap/kms-issuer-keyring." + issuer.GetNamespace() + "." + issuer.GetName()
}

// forgetKeyrings leaves a cluster as if no controller had run in it.
func (e *Env) forgetKeyrings() {
	e.T.Helper()
	ctx, configMaps := context.Background(), e.Kube.CoreV1().ConfigMaps(ControllerNamespace)
	// The next start would migrate the trust bundles of deleted cluster issuers.
	for _, selector := range []string{Group + "/saved-keyring", "app.kubernetes.io/managed-by=kms-issuer"} {
		Must(e.T, configMaps.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: selector}))
	}
	if err := configMaps.Delete(ctx, MigrationMarker, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		Must(e.T, err)
	}
}

// DeleteIssuer returns once the controller has seen it go.
func (e *Env) DeleteIssuer(issuer Object) {
	e.T.Helper()
	e.DeleteAndWait(issuer.Ref())
	e.Barrier()
}
