# An intermediate under a CA outside the cluster. It publishes status.csr, and waits for externalCA.chain.
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: corporate
spec:
  aliasName: alias/kms-issuer/corporate
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: [] # closed to KMSIssuers
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSClusterIssuer
metadata:
  name: corporate
spec:
  keyId: alias/kms-issuer/corporate
  commonName: Example Kubernetes CA
  subject:
    organizations: [Example]
  externalCA: {}
  # All of the company trusts what this signs. Unlike the default list, this one also binds Kubernetes CSRs.
  policy:
    allowedDNSNames: ["**.{namespace}.svc.cluster.local"]
    allowedUsages: [digital signature, key encipherment, server auth, client auth]
    maxDuration: 2160h
