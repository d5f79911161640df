apiVersion: v1
kind: Namespace
metadata:
  name: kms-issuer-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  # It holds the revocation lists and keyrings, which must outlive the controller.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
