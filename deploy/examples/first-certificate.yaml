# A certificate from the KMSClusterIssuer that deploy/terraform/cluster prints.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: first
  namespace: default
spec:
  secretName: first-tls
  dnsNames: [first.default.svc] # by default, a namespace gets only its own Services' names
  issuerRef:
    group: cert-manager.skyscanner.net
    kind: KMSClusterIssuer
    name: ca
