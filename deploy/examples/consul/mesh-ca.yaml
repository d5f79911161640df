# A CA for the mesh's own certificates, under a root in KMS. Give it to Consul with mesh-ca.tmpl.
#
# The root is not the agents' root. Under that one, every service's certificate would pass the
# agents' verify_incoming, and whoever read this CA's key from Consul could sign a server's.
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: consul-mesh
spec:
  aliasName: alias/kms-issuer/consul-mesh
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: [consul]
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSIssuer
metadata:
  name: consul-mesh
  namespace: consul
spec:
  keyId: alias/kms-issuer/consul-mesh
  commonName: Example Mesh Root CA
  duration: 87600h
  policy:
    allowCA: true
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: consul-mesh-ca
  namespace: consul
spec:
  secretName: consul-mesh-ca
  isCA: true
  commonName: Example Mesh CA 1
  duration: 26280h
  usages: [digital signature, cert sign, crl sign]
  privateKey:
    algorithm: ECDSA
    # A new key under the same name would cut off the proxies that still trust the old one.
    rotationPolicy: Never
  issuerRef:
    group: cert-manager.skyscanner.net
    kind: KMSIssuer
    name: consul-mesh
