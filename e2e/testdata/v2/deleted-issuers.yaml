- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSIssuer
  metadata:
    name: gone
    namespace: team
  spec:
    commonName: gone
    crl: {}
    duration: 1752000h
    keyId: arn:aws:kms:eu-west-1:111122223333:key/efe31b62-6a8a-4f8b-aba8-12d813ddc5bb
    renewBefore: 876000h
    rotation:
      retireAfter: 700000h
      signAfter: "2099-01-01T00:00:00Z"
    trustBundle:
      configMapName: gone
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSClusterIssuer
  metadata:
    name: deleted
  spec:
    commonName: deleted
    crl: {}
    duration: 1752000h
    keyId: arn:aws:kms:eu-west-1:111122223333:key/30fa107c-9cb4-4146-bd98-0ce34df3b02f
    renewBefore: 876000h
    rotation:
      retireAfter: 700000h
      signAfter: "2099-01-01T00:00:00Z"
    trustBundle:
      configMapName: deleted
