# A CA for pods, and a pod that uses it. See docs/how-to/pod-certificates.md for the feature gates.
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSKey
metadata:
  name: pods
spec:
  aliasName: alias/kms-issuer/pods
  customerMasterKeySpec: ECC_NIST_P256
  allowedNamespaces: []
---
apiVersion: cert-manager.skyscanner.net/v1alpha1
kind: KMSClusterIssuer
metadata:
  name: pods
spec:
  keyId: alias/kms-issuer/pods
  commonName: Example Pod CA
  podCertificates:
    dnsNames: ["{serviceAccount}.{namespace}.svc.cluster.local"]
  trustBundle:
    clusterTrustBundle: true
  # Any namespace can also send this issuer a CertificateRequest. These rules give it only the
  # names of the account that asks.
  policy:
    allowedURIs: ["spiffe://cluster.local/ns/{namespace}/sa/{serviceAccount}"]
    allowedDNSNames: ["{serviceAccount}.{namespace}.svc.cluster.local"]
    allowedUsages: [digital signature, server auth, client auth]
    maxDuration: 24h
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  serviceAccountName: web
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: web
      image: busybox:1.37
      command: [sleep, infinity]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: tls, mountPath: /tls, readOnly: true}
  volumes:
    - name: tls
      projected:
        sources:
          - podCertificate:
              signerName: kmsclusterissuers.cert-manager.skyscanner.net/pods
              keyType: ECDSAP256
              credentialBundlePath: identity.pem
          - clusterTrustBundle:
              name: kmsclusterissuers.cert-manager.skyscanner.net:pods:roots
              path: ca.crt
