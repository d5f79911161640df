---
# Generated from src/api by: UPDATE_GENERATED=1 cargo test api::
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kmsrevocations.cert-manager.skyscanner.net
spec:
  group: cert-manager.skyscanner.net
  names:
    categories:
    - cert-manager
    kind: KMSRevocation
    plural: kmsrevocations
    singular: kmsrevocation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.issuerRef.name
      name: Issuer
      type: string
    - jsonPath: ..serialNumber
      name: Serial
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Puts one certificate on its issuer's revocation list, for good.
        properties:
          spec:
            description: >-
              Which certificate is revoked, and why. It cannot be edited, and deleting it
              undoes nothing.
            properties:
              certificate:
                description: >-
                  The certificate as PEM, in place of `serialNumber` and under the same rules.
                  One of the issuer's CAs must have signed it, or another cluster's CA under one of
                  its roots, whose certificate then follows it. It carries the key and the expiry,
                  so it means the same in every cluster. If it is a CA's, this cluster's other
                  certificates of that key are revoked too.
                maxLength: 65536
                minLength: 1
                type: string
              issuerRef:
                description: >-
                  The issuer that signed the certificate. For an intermediate's own certificate,
                  that is its parent.
                properties:
                  group:
                    description: Optional, so that a Certificate's `issuerRef` can be copied as it is.
                    enum:
                    - cert-manager.skyscanner.net
                    type: string
                  kind:
                    default: KMSIssuer
                    description: "`KMSIssuer` (in this namespace) or `KMSClusterIssuer`."
                    enum:
                    - KMSIssuer
                    - KMSClusterIssuer
                    type: string
                  name:
                    description: The issuer's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              reason:
                default: unspecified
                description: >-
                  Why. After `keyCompromise` or `cACompromise`, the issuer does not certify that
                  key again.
                enum:
                - unspecified
                - keyCompromise
                - cACompromise
                - affiliationChanged
                - superseded
                - cessationOfOperation
                - privilegeWithdrawn
                type: string
              serialNumber:
                description: "The certificate's serial number in hex: either case, with or without colons, spaces or leading zeros. In the issuer's namespace (the cluster resource namespace, for a KMSClusterIssuer) it may be any; elsewhere, only that of a certificate issued to this namespace."
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: "must be a serial number: 1 to 40 hex digits, not all zero, as `openssl x509 -noout -serial` prints them"
                  rule: >-
                    self.matches(r'(?i)^[\s\x{200e}]*(serial=)?(0x)?[\s:0]*[1-9a-f]([\s:]*[0-9a-f]){0,39}[\s:]*$')
            required:
            - issuerRef
            type: object
            x-kubernetes-validations:
            - message: a revocation cannot be edited; create another
              rule: self == oldSelf
            - message: give either certificate or serialNumber
              rule: has(self.serialNumber) != has(self.certificate)
          status:
            default:
              observedGeneration: -1
            description: Whether the revocation is published.
            properties:
              conditions:
                description: "`Ready` is true once the published CRL lists the certificate, or with the reason `OtherCA` if only another cluster can tell. While it is false, the reason `Pending` passes by itself, and any other is a refusal."
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that this describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause in one word.
                      type: string
                    status:
                      description: "`True` or `False`."
                      type: string
                    type:
                      description: "`Ready`; and while the object is not what its spec asks for, `Reconciling` if it is on its way there, or `Stalled` if someone has to act."
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              notAfter:
                description: >-
                  When the certificate expires, or its CA if the certificate is neither in the
                  spec nor in this cluster. Its entry leaves the CRL after that.
                format: date-time
                type: string
              observedGeneration:
                description: >-
                  The `metadata.generation` that the conditions describe, or -1 until there are
                  any.
                format: int64
                type: integer
              revokedAt:
                description: When the certificate was revoked.
                format: date-time
                type: string
              serialNumber:
                description: The serial number of `spec.certificate`, once its signature has been checked.
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: spec is required
          optionalOldSelf: true
          rule: has(self.spec) || (oldSelf.hasValue() && !has(oldSelf.value().spec))
    served: true
    storage: true
    subresources:
      status: {}
