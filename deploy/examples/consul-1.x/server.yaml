# The servers' certificate, for datacenter dc1 and a Consul chart whose global.name is consul.
# Whoever holds any certificate of this root passes the servers' check on RPC, so it signs nothing else.
apiVersion: v1
kind: Namespace
metadata:
  name: consul
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: consul
spec:
  aliasName: alias/kms-issuer/consul
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: [consul]
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSIssuer
metadata:
  name: consul-agents
  namespace: consul
spec:
  keyId: alias/kms-issuer/consul
  commonName: Example Consul CA
  policy:
    allowCA: false
    allowedOrganizations: []
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: consul-server-tls
  namespace: consul
spec:
  secretName: consul-server-tls
  dnsNames:
    - server.dc1.consul
    - "*.server.dc1.consul"
    - consul-server
    - "*.consul-server"
    - consul-server.consul
    - "*.consul-server.consul"
    - consul-server.consul.svc
    - "*.consul-server.consul.svc"
    - localhost
  ipAddresses: [127.0.0.1]
  usages: [digital signature, server auth, client auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    group: cert-manager.skyscanner.net
    kind: KMSIssuer
    name: consul-agents
