apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: example-ca
spec:
  aliasName: alias/example-ca
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: [default] # no other namespace can sign with this key
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSIssuer
metadata:
  name: example-ca
  namespace: default
spec:
  keyId: alias/example-ca
  commonName: Example Root CA
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: web
  namespace: default
spec:
  secretName: web-tls
  dnsNames: [web.example.com]
  usages: [digital signature, server auth, client auth]
  issuerRef:
    group: cert-manager.skyscanner.net
    kind: KMSIssuer
    name: example-ca
