# A long-lived root, and under it an intermediate that signs for workloads: each namespace gets only its own names.
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: company-root
spec:
  aliasName: alias/kms-issuer/company-root
  customerMasterKeySpec: ECC_NIST_P384
  allowedNamespaces: [] # closed to KMSIssuers, before and after this CA uses it
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSClusterIssuer
metadata:
  name: company-root
spec:
  keyId: alias/kms-issuer/company-root
  commonName: Example Root CA
  duration: 175200h # 20 years
  maxPathLen: 1
  policy:
    allowedChildren: [workloads] # and so it signs no request itself
  trustBundle:
    configMapName: company-roots
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: workloads
spec:
  aliasName: alias/kms-issuer/workloads
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: []
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSClusterIssuer
metadata:
  name: workloads
spec:
  keyId: alias/kms-issuer/workloads
  commonName: Example Workloads CA
  duration: 8760h
  parentRef:
    name: company-root
  maxPathLen: 0
  nameConstraints:
    permitted:
      dnsDomains: [cluster.local, internal.example.com]
  policy:
    allowedDNSNames:
      - "**.{namespace}.svc.cluster.local"
      - "**.{namespace}.internal.example.com"
    allowedURIs: ["spiffe://cluster.local/ns/{namespace}/sa/*"]
    allowedUsages: [digital signature, key encipherment, server auth, client auth]
    maxDuration: 2160h
