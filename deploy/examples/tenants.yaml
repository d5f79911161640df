# The platform team's part: a key that only the namespace payments may use, and a parent that
# admits that team's CA and binds it to the team's names.
apiVersion: v1
kind: Namespace
metadata:
  name: payments
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: payments
spec:
  aliasName: alias/kms-issuer/payments
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: [payments]
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: payments-parent
spec:
  aliasName: alias/kms-issuer/payments-parent
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: []
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSClusterIssuer
metadata:
  name: payments-parent
spec:
  keyId: alias/kms-issuer/payments-parent
  commonName: Example Payments Root CA
  # The team holds a CA's key, and so can get round the policy. Verifiers enforce these.
  # They bind no user or group name: keep this root out of the API server's client CAs.
  maxPathLen: 1
  nameConstraints:
    permitted:
      dnsDomains: [payments.svc.cluster.local]
      uriDomains: [payments.svc.cluster.local]
      emailAddresses: [payments.svc.cluster.local]
    excluded:
      ipRanges: [0.0.0.0/0, "::/0"]
  policy:
    allowedChildren: [payments/ca]
    allowedNamespaces: [payments]
    allowedDNSNames: ["*.payments.svc.cluster.local"]
    allowedUsages: [digital signature, key encipherment, server auth, client auth]
    maxDuration: 2160h
---
# The team's part.
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSIssuer
metadata:
  name: ca
  namespace: payments
spec:
  keyId: alias/kms-issuer/payments
  commonName: Example Payments CA
  duration: 8760h
  parentRef:
    kind: KMSClusterIssuer
    name: payments-parent
