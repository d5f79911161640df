- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:46Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:46Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:46Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:47Z"
    name: deleted-1
    uid: 91168053-a36d-4f5d-bf42-0dfee30fc728
  spec:
    aliasName: alias/deleted-1
    allowedNamespaces: []
    customerMasterKeySpec: ECC_NIST_P256
    description: deleted-1
  status:
    aliases:
    - alias/deleted-1
    applied:
      descriptionSHA256: a1086dc10427bcbedd76ea5e1bf0465ebf60120d5770e3ff8b6905e841055f88
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:46Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/7bd344af-ddf5-4c63-b3a2-ec49a5235a7a
    keyId: 7bd344af-ddf5-4c63-b3a2-ec49a5235a7a
    observedGeneration: 1
    origin: Created
    publicKeySHA256: d8f644aaf4d35880efe9a45386ef11cc4af8e7e2ba1197fce0eec9dbb6805084
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:47Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:47Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:47Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:47Z"
    name: deleted-2
    uid: d1042dc3-b21c-4693-9320-62d3e97ed6cf
  spec:
    aliasName: alias/deleted-2
    allowedNamespaces: []
    customerMasterKeySpec: ECC_NIST_P256
    description: deleted-2
  status:
    aliases:
    - alias/deleted-2
    applied:
      descriptionSHA256: 4eb9066b5e81df1f69b495200e7cafffa200f43fde05546868a46c578a7e3dc3
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:47Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/c6cacf48-ff1f-4110-9235-8b8e21d8d4ac
    keyId: c6cacf48-ff1f-4110-9235-8b8e21d8d4ac
    observedGeneration: 1
    origin: Created
    publicKeySHA256: bcfe34d107fac5cfbc57eeea1a89ab551b2b57d28d6a3ebcf4ca9507910c3737
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:47Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:47Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:47Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:47Z"
    name: deleted-3
    uid: 213c49d4-ad15-426e-a95a-3e1112362287
  spec:
    aliasName: alias/deleted-3
    allowedNamespaces: []
    customerMasterKeySpec: ECC_NIST_P256
    description: deleted-3
  status:
    aliases:
    - alias/deleted-3
    applied:
      descriptionSHA256: c874cdb3721f97963a6b324b4bfb528acae04000655e48f6d0bfc5e03beb48ad
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:47Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/30fa107c-9cb4-4146-bd98-0ce34df3b02f
    keyId: 30fa107c-9cb4-4146-bd98-0ce34df3b02f
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 9d4798ccbc47ef15adcb77ab4e630abac2d0c284b1585c433e0dc4379046b8f4
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:45Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    name: gone-1
    uid: e45fde66-70ad-4f68-b9a2-4eaead287a12
  spec:
    aliasName: alias/gone-1
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: gone-1
  status:
    aliases:
    - alias/gone-1
    applied:
      descriptionSHA256: c95031142f680a7273616a8f48d170c5a95719b3b3baae78fd181f85ae10abe4
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:45Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/cd216513-0ce5-4eba-be4e-34d9e980de48
    keyId: cd216513-0ce5-4eba-be4e-34d9e980de48
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 6d99a2cd3ca2d2c19543fcf8f960eac6ca14568b151c12ac8c36352aaf3fe46e
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:46Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:46Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:46Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:46Z"
    name: gone-2
    uid: a82d7f60-438d-487b-93d1-2d108bf6b27e
  spec:
    aliasName: alias/gone-2
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: gone-2
  status:
    aliases:
    - alias/gone-2
    applied:
      descriptionSHA256: 736c8feabc2bfff3e15ac6a6361d632fdb4aa2c0dad4522567ad94c377d32e8a
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:46Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/585fe11a-d58a-4462-af43-748ac5b2efcc
    keyId: 585fe11a-d58a-4462-af43-748ac5b2efcc
    observedGeneration: 1
    origin: Created
    publicKeySHA256: ded508c6973adaf884b8d42ccd959cc01a61e8efd91a0c749e2f399a963a9e29
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:46Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:46Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:46Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:46Z"
    name: gone-3
    uid: c5539b35-c715-4579-965e-5f001f8f3e07
  spec:
    aliasName: alias/gone-3
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: gone-3
  status:
    aliases:
    - alias/gone-3
    applied:
      descriptionSHA256: a9b56c0595cf1678ce7e56aa4d0f1b56cb6ff27c13c5cb35e2ed88e09b4afb74
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:46Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/efe31b62-6a8a-4f8b-aba8-12d813ddc5bb
    keyId: efe31b62-6a8a-4f8b-aba8-12d813ddc5bb
    observedGeneration: 1
    origin: Created
    publicKeySHA256: f293b2284cb210601b35effb00a662ea379dccf3b5245fc5656a662efede74fb
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:41Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:41Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:41Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:41Z"
    name: open
    uid: 36425fc3-4bb8-4908-a44d-7367ce8181f7
  spec:
    aliasName: alias/open
    allowedNamespaces: []
    customerMasterKeySpec: ECC_NIST_P256
    description: open
  status:
    aliases:
    - alias/open
    applied:
      descriptionSHA256: 2348f998744212575d85959674f9607ab26f67708a917157472832386337c904
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:41Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/feeb3212-edc7-4a2a-bdd1-94bdab6ea0db
    keyId: feeb3212-edc7-4a2a-bdd1-94bdab6ea0db
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 1bace2e2643eba9e93bbc02a5ca072392ff10dc2d5b3bc94263daad7dacfd4f1
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    name: outside
    uid: 44587c26-2be1-4948-a8b9-278ae5815e6d
  spec:
    aliasName: alias/outside
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: outside
  status:
    aliases:
    - alias/outside
    applied:
      descriptionSHA256: 31207a2065f46a5b948fce6fe5c13e85abaf5631e2f894b47dcd4fce14f6c57b
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/f32d99df-f7c2-4a85-b7ef-a853002b8419
    keyId: f32d99df-f7c2-4a85-b7ef-a853002b8419
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 15ca8d70863146db0b19c2d5f1857b622ccfdac39d46efb6dd95be7b4ed8acf0
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    name: rotating-1
    uid: 98613536-3de4-4b87-be8b-e0f54363bc8f
  spec:
    aliasName: alias/rotating-1
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: rotating-1
  status:
    aliases:
    - alias/rotating-1
    applied:
      descriptionSHA256: 48ad33b13b9e641118f03c0f5f488392b44276b2ba35d0598c46b5e50ec996f6
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/fd2cd81a-9cfa-42bf-94dc-8ed0c8701a54
    keyId: fd2cd81a-9cfa-42bf-94dc-8ed0c8701a54
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 4df053445f53691ee3e4bab0600990a803f7fe3557fd3ec7dbc0491aa829eeda
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:45Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    name: rotating-2
    uid: ff36111e-88f7-46b0-a156-1a1071a95c1e
  spec:
    aliasName: alias/rotating-2
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: rotating-2
  status:
    aliases:
    - alias/rotating-2
    applied:
      descriptionSHA256: ae643e961c6e46ce8b9f6759394215c3340a235afbdee8ba22ad038404d92e66
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:45Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/f2ef362e-7f62-4f66-8fde-66e1d67d3342
    keyId: f2ef362e-7f62-4f66-8fde-66e1d67d3342
    observedGeneration: 1
    origin: Created
    publicKeySHA256: f7102a21af9cb13f2132a23e235c80052bb6995113aabb7ad83e0c31ea83e163
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:45Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    name: rotating-3
    uid: ac7eb910-9639-444a-92cf-c2902335f945
  spec:
    aliasName: alias/rotating-3
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: rotating-3
  status:
    aliases:
    - alias/rotating-3
    applied:
      descriptionSHA256: e50e44032418f8e52e65cbca5c0e7e774533cea9d5c7d1fe07c4022a9071bc5e
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:45Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/dce9308c-6c26-4b7f-9871-54db01689035
    keyId: dce9308c-6c26-4b7f-9871-54db01689035
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 2891b06585770c16045194f9cbc6f49a98523cf538398dac6a89177f171d243f
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSKey
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    finalizers:
    - kms-issuer.finalizers.cert-manager.skyscanner.net
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:aliasName: {}
          f:allowedNamespaces: {}
          f:customerMasterKeySpec: {}
          f:description: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"kms-issuer.finalizers.cert-manager.skyscanner.net": {}
      manager: kms-issuer
      operation: Update
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:aliases: {}
          f:applied:
            .: {}
            f:descriptionSHA256: {}
          f:conditions: {}
          f:keyArn: {}
          f:keyId: {}
          f:observedGeneration: {}
          f:origin: {}
          f:publicKeySHA256: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    name: tenant
    uid: d2424c1c-f805-4ffe-91fe-12274ac611ae
  spec:
    aliasName: alias/tenant
    allowedNamespaces:
    - team
    customerMasterKeySpec: ECC_NIST_P256
    description: tenant
  status:
    aliases:
    - alias/tenant
    applied:
      descriptionSHA256: e9da86d351cf9a7642d8c50195c3f466220911a15c177809bd1161a51e8c5f24
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: the key is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/e93da1c1-454f-4818-8799-cfb19fc9d788
    keyId: e93da1c1-454f-4818-8799-cfb19fc9d788
    observedGeneration: 1
    origin: Created
    publicKeySHA256: 91ebfda1e0b97215a78514f1deff50ee79d7f29d3b557db7cc092ced92bafc9d
