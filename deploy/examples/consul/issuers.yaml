# One root, two issuers. They share a key and a name, so they make the same root and each side
# trusts the other; only their policies differ. Edit keyId and commonName in both or in neither.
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
  # No other namespace can name this key in a KMSIssuer of its own, and so escape the policies below.
  allowedNamespaces: [consul]
---
# For the agents, in Consul's namespace alone.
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
  trustBundle:
    configMapName: consul-roots
---
# For pods in any namespace. Whoever holds a certificate for server.<dc>.consul can join as a
# server and read every ACL token, so this issuer gives a namespace the URIs of its own service
# accounts, for clients, and nothing else.
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSClusterIssuer
metadata:
  name: consul
spec:
  keyId: alias/kms-issuer/consul
  commonName: Example Consul CA
  policy:
    allowedURIs: ["spiffe://cluster.local/ns/{namespace}/sa/*"]
    allowedUsages: [digital signature, key encipherment, client auth]
    maxDuration: 2160h
    # Deny wins, so this still holds if someone adds allowedDNSNames later.
    deniedDNSNames: ["server.*.consul", "**.server.*.consul", "client.*.consul"]
