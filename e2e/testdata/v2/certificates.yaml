- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    name: internal
    namespace: shop
    uid: fec15d22-6d78-4950-80e1-e2f0a631f601
  spec:
    dnsNames:
    - web.shop.svc
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: internal
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:42Z"
    notBefore: "2026-12-31T10:42:42Z"
    renewalTime: "2106-08-11T02:42:42Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:41Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
          f:subject:
            f:organizations: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:41Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:41Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:41Z"
    name: public
    namespace: shop
    uid: c19069b3-b7b5-487a-927a-11a71b67e4fd
  spec:
    commonName: shop.example.com
    dnsNames:
    - shop.example.com
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: public
    subject:
      organizations:
      - Shop
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:41Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:41Z"
    notBefore: "2026-12-31T10:42:41Z"
    renewalTime: "2106-08-11T02:42:41Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    name: ambient
    namespace: team
    uid: 032a5536-4507-4478-b5ec-94926b1ef56b
  spec:
    dnsNames:
    - ambient.test
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: ambient
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: ambient
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:44Z"
    notBefore: "2026-12-31T10:42:44Z"
    renewalTime: "2106-08-11T02:42:44Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    name: below
    namespace: team
    uid: 1bf90bf9-7a16-4470-a6bf-a6208bd30b92
  spec:
    dnsNames:
    - below.test
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: tenant
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: below
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:43Z"
    notBefore: "2026-12-31T10:42:43Z"
    renewalTime: "2106-08-11T02:42:43Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    name: direct
    namespace: team
    uid: 3e13be6d-3850-45cf-8812-f0d76597e3b0
  spec:
    dnsNames:
    - direct.test
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: company
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: direct
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:43Z"
    notBefore: "2026-12-31T10:42:43Z"
    renewalTime: "2106-08-11T02:42:43Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    name: prefixed
    namespace: team
    uid: 005b7bf1-e7c6-453b-a462-b16d7ba1292e
  spec:
    commonName: team-api
    dnsNames:
    - api.team.svc
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: prefixed
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: prefixed
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:43Z"
    notBefore: "2026-12-31T10:42:43Z"
    renewalTime: "2106-08-11T02:42:43Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:45Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    name: rotating
    namespace: team
    uid: 36eb2619-a98b-49be-a1df-f6586f34accb
  spec:
    dnsNames:
    - rotating.test
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: rotating
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: rotating
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:45Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:45Z"
    notBefore: "2026-12-31T10:42:45Z"
    renewalTime: "2106-08-11T02:42:45Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
          f:subject:
            f:organizationalUnits: {}
            f:organizations: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    name: subject
    namespace: team
    uid: e6def6ef-f876-48a1-95aa-5f61bd9f58ad
  spec:
    commonName: Billing service
    dnsNames:
    - billing.team.svc
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: listed
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: subject
    subject:
      organizationalUnits:
      - Finance
      organizations:
      - Example
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:42Z"
    notBefore: "2026-12-31T10:42:42Z"
    renewalTime: "2106-08-11T02:42:42Z"
    revision: 1
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:dnsNames: {}
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:privateKey:
            f:algorithm: {}
          f:renewBefore: {}
          f:secretName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:revision: {}
      manager: cert-manager-certificates-issuing
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:notAfter: {}
          f:notBefore: {}
          f:renewalTime: {}
      manager: cert-manager-certificates-readiness
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
      manager: cert-manager-certificates-trigger
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    name: unconstrained
    namespace: team
    uid: cd7fe44c-1f4b-4435-a12d-448a06e792f8
  spec:
    dnsNames:
    - elsewhere.test
    duration: 700000h
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: outside
    privateKey:
      algorithm: ECDSA
    renewBefore: 2160h
    secretName: unconstrained
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: Certificate is up to date and has not expired
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    notAfter: "2106-11-09T02:42:44Z"
    notBefore: "2026-12-31T10:42:44Z"
    renewalTime: "2106-08-11T02:42:44Z"
    revision: 1
