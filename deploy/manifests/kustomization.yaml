# Apply the CRDs and the namespace first:
#   kubectl apply --server-side -f crds/ -f deploy/manifests/namespace.yaml
# They are left out so that `kubectl delete -k` can never delete them. Every KMSKey would go with
# the CRDs, and the stored revocation lists and keyrings with the namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - controller.yaml
# No image is published yet: build one with hack/build-image, push it, and name it here.
images:
  - name: kms-issuer
    newName: kms-issuer
