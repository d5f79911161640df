---
# Generated from src/api by: UPDATE_GENERATED=1 cargo test api::
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kmskeys.cert-manager.skyscanner.net
spec:
  group: cert-manager.skyscanner.net
  names:
    categories:
    - cert-manager
    kind: KMSKey
    plural: kmskeys
    singular: kmskey
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.aliasName
      name: Alias
      type: string
    - jsonPath: .status.keyId
      name: Key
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
        description: A signing key in AWS KMS, and its alias.
        properties:
          spec:
            description: The key to make or adopt, and what becomes of it.
            properties:
              aliasName:
                description: The key's alias, such as `alias/my-ca`. A key that already has it is adopted.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: must be alias/ followed by letters, digits, /, _ or -, such as alias/my-ca
                  optionalOldSelf: true
                  rule: >-
                    (self.matches('^alias/[a-zA-Z0-9/_-]+$')) || (oldSelf.hasValue() &&
                    oldSelf.value() == self)
                - message: must not start with alias/aws/, which AWS reserves
                  optionalOldSelf: true
                  rule: >-
                    (!self.startsWith('alias/aws/')) || (oldSelf.hasValue() && oldSelf.value() ==
                    self)
              allowedNamespaces:
                description: >-
                  The namespaces whose KMSIssuers may use the key on the controller's identity.
                  Without it none may, unless the controller has `--issuer-ambient-credentials=true`.
                items:
                  type: string
                type: array
              customerMasterKeySpec:
                default: RSA_2048
                description: The kind of key. It cannot change.
                enum:
                - RSA_2048
                - RSA_3072
                - RSA_4096
                - ECC_NIST_P256
                - ECC_NIST_P384
                - ECC_NIST_P521
                - ECC_NIST_EDWARDS25519
                - ML_DSA_44
                - ML_DSA_65
                - ML_DSA_87
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: customerMasterKeySpec is immutable; make another KMSKey and rotate to it
                  rule: >-
                    self == oldSelf || !(oldSelf in ["RSA_2048", "RSA_3072", "RSA_4096",
                    "ECC_NIST_P256", "ECC_NIST_P384", "ECC_NIST_P521", "ECC_NIST_EDWARDS25519", "ML_DSA_44",
                    "ML_DSA_65", "ML_DSA_87"])
              deletionPendingWindowInDays:
                description: "Days from deleting this object to KMS destroying the key: 7 to 30. Default 30."
                format: int64
                type: integer
                x-kubernetes-validations:
                - message: must be from 7 to 30 days; leave it out for 30
                  optionalOldSelf: true
                  rule: (self >= 7 && self <= 30) || (oldSelf.hasValue() && oldSelf.value() == self)
              deletionPolicy:
                description: "`Retain` (default) leaves KMS untouched when this object is deleted. `Delete` schedules the key's deletion and frees its alias, unless the key was adopted."
                enum:
                - Retain
                - Delete
                type: string
              description:
                description: The key's description. Sent at creation and when edited.
                maxLength: 8192
                type: string
              policy:
                description: >-
                  The key policy, as JSON in Latin-1. Sent at creation and when edited; removing
                  it leaves the key's policy as it is.
                maxLength: 32768
                pattern: ^[\t\n\r\x20-\xFF]*$
                type: string
              region:
                description: "The key's AWS region. Default: the controller's. It cannot change."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be an AWS region, such as eu-west-1
                  rule: self.matches('^([a-z]+(-[a-z]+)+-[0-9]+)?$')
              replicaRegions:
                description: >-
                  Makes a multi-Region key, with a replica in each of these regions. A key that
                  was made without it cannot get replicas. A region that is taken off the list keeps
                  its replica.
                items:
                  maxLength: 64
                  type: string
                maxItems: 50
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: each must be an AWS region, such as eu-west-1
                  rule: self.all(r, r.matches('^[a-z]+(-[a-z]+)+-[0-9]+$'))
              roleArn:
                description: An IAM role to assume for managing the key.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be a role's ARN, such as arn:aws:iam::111122223333:role/signer
                  rule: self.matches('^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)?$')
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                description: Up to 50 tags. Sent at creation and when edited; tags that others set stay.
                maxProperties: 50
                type: object
                x-kubernetes-validations:
                - message: tag keys must have 1 to 128 characters
                  optionalOldSelf: true
                  rule: >-
                    (self.all(k, size(k) >= 1 && size(k) <= 128)) || (oldSelf.hasValue() &&
                    oldSelf.value() == self)
                - message: "the tag prefix aws: and the tag cert-manager.skyscanner.net/uid are reserved"
                  optionalOldSelf: true
                  rule: >-
                    (self.all(k, !k.startsWith('aws:') && !k.startsWith('AWS:') && k !=
                    'cert-manager.skyscanner.net/uid')) || (oldSelf.hasValue() && oldSelf.value() == self)
            required:
            - aliasName
            type: object
            x-kubernetes-validations:
            - fieldPath: .region
              message: region is immutable, since a key cannot move; make another KMSKey
              rule: "(has(self.region) ? self.region : '') == (has(oldSelf.region) ? oldSelf.region : '')"
            - fieldPath: .replicaRegions
              message: must not hold the key's own region; take it out
              rule: "!has(self.region) || !has(self.replicaRegions) || !(self.region in self.replicaRegions)"
          status:
            default:
              observedGeneration: -1
            description: The key that this object stands for.
            properties:
              aliasTarget:
                description: >-
                  The key that the alias names, when that is not the key above.
                  `allowedNamespaces` closes it to other namespaces too.
                properties:
                  keyId:
                    description: The key's id.
                    type: string
                  publicKeySHA256:
                    description: Hex SHA-256 of the public key (SPKI).
                    type: string
                type: object
              aliases:
                description: >-
                  The aliases that this object has had for the key. `Delete` frees those that
                  still name it.
                items:
                  type: string
                type: array
              applied:
                description: The settings last seen, so that only edits are sent to KMS.
                properties:
                  descriptionSHA256:
                    description: Hex SHA-256 of the description.
                    type: string
                  policySHA256:
                    description: Hex SHA-256 of the policy, less its formatting.
                    type: string
                  tags:
                    additionalProperties:
                      type: string
                    description: The tags.
                    type: object
                type: object
              conditions:
                description: "`Ready` is true while the key is enabled and its alias names it."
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
              creation:
                description: A call to create the key whose outcome is not known yet.
                properties:
                  attemptedAt:
                    description: When the call was about to be made.
                    format: date-time
                    type: string
                  tagged:
                    description: Whether the key would carry this object's UID as a tag.
                    type: boolean
                required:
                - attemptedAt
                - tagged
                type: object
              imported:
                description: True if the key's material was imported, and not made by KMS.
                type: boolean
              keyArn:
                description: The key's ARN.
                type: string
              keyId:
                description: The key's id.
                type: string
              observedGeneration:
                description: >-
                  The `metadata.generation` that the conditions describe, or -1 until there are
                  any.
                format: int64
                type: integer
              origin:
                description: "`Created` by this object, `Adopted` through its alias, or `Inherited` from the Go issuer. An adopted key is never deleted."
                enum:
                - Created
                - Adopted
                - Inherited
                type: string
              publicKeySHA256:
                description: Hex SHA-256 of the public key (SPKI).
                type: string
              replicas:
                description: >-
                  The replicas in `replicaRegions`, and those that this object made in regions
                  since taken off it.
                items:
                  properties:
                    aliases:
                      description: The aliases that this object has had for it.
                      items:
                        type: string
                      type: array
                    applied:
                      description: The settings last seen, so that only edits are sent to it.
                      properties:
                        descriptionSHA256:
                          description: Hex SHA-256 of the description.
                          type: string
                        policySHA256:
                          description: Hex SHA-256 of the policy, less its formatting.
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: The tags.
                          type: object
                      type: object
                    creation:
                      description: The call to make it, until it is first ready.
                      properties:
                        attemptedAt:
                          description: When the call was about to be made.
                          format: date-time
                          type: string
                        tagged:
                          description: Whether the key would carry this object's UID as a tag.
                          type: boolean
                      required:
                      - attemptedAt
                      - tagged
                      type: object
                    keyArn:
                      description: The ARN that it has, or will have.
                      type: string
                    message:
                      description: The cause, and what to do about it.
                      type: string
                    origin:
                      description: "`Created` by this object, or `Adopted`. An adopted replica is never deleted."
                      enum:
                      - Created
                      - Adopted
                      - Inherited
                      type: string
                    ready:
                      description: Whether it is enabled, and has the alias and every edit.
                      type: boolean
                    reason:
                      description: The cause in one word.
                      type: string
                    region:
                      description: The replica's region.
                      type: string
                  required:
                  - keyArn
                  - ready
                  - region
                  type: object
                type: array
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
