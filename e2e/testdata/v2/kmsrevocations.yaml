- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSRevocation
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:reason: {}
          f:serialNumber: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions: {}
          f:notAfter: {}
          f:observedGeneration: {}
          f:revokedAt: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    name: 5015958db0ea6a301bbea75bcb8dcee31ed2b2a5
    namespace: shop
    uid: b55be8d6-bc50-422a-bd10-3bfa82a50049
  spec:
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    reason: keyCompromise
    serialNumber: 5015958db0ea6a301bbea75bcb8dcee31ed2b2a5
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the published CRL lists 5015958db0ea6a301bbea75bcb8dcee31ed2b2a5
      observedGeneration: 1
      reason: Revoked
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:42Z"
    observedGeneration: 1
    revokedAt: "2026-12-31T10:42:42Z"
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSRevocation
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:reason: {}
          f:serialNumber: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions: {}
          f:notAfter: {}
          f:observedGeneration: {}
          f:revokedAt: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    name: 446561631ce5ed22d60eb0d0bb2232bf29c81144
    namespace: team
    uid: dc52661e-dc6d-454c-a3fc-06a186dd42c3
  spec:
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: tenant
    reason: privilegeWithdrawn
    serialNumber: 446561631ce5ed22d60eb0d0bb2232bf29c81144
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the published CRL lists 446561631ce5ed22d60eb0d0bb2232bf29c81144
      observedGeneration: 1
      reason: Revoked
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:44Z"
    observedGeneration: 1
    revokedAt: "2026-12-31T10:42:44Z"
