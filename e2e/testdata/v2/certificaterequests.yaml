- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels: {}
        f:spec:
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    name: forgotten
    namespace: shop
    uid: 8c85429a-fec8-4d04-81bd-dd380e600eb3
  spec:
    duration: 700000h
    groups:
    - system:masters
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIck1JR1NBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRbHFkeVFxQTE2a25sUgp0K1RJL3dZMkp3SVdlYnhlWm81TlpINTRWek0rOHEwY3JnUC9EMzVGajJEeXVtcHFFdzZyNWRCS1VtWHV3aE8xCkVWbE0xTEpZb0RBd0xnWUpLb1pJaHZjTkFRa09NU0V3SHpBZEJnTlZIUkVFRmpBVWdoSm1iM0puYjNSMFpXNHUKYzJodmNDNXpkbU13Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnQ2F6WjNxS3grMWdQKzZrNFk1Mjkrc1FEbEUrNwpUb2FOZE9FdzNhRmloQkFDSVFDeWpSOEg3SHptakZlQ0oraS8zbTViWnRVQUVYTjVBYXFOZU5WL1l4Y0JJdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
    uid: admin
    username: admin
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI2VENDQVpDZ0F3SUJBZ0lVVkJZUEZXTmZjdnFUdHlTQWRHSGN4VURhTFhzd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncweU5qRXlNekV4TURReU5ESmFHQTh5TVRBMk1URXdPVEF5TkRJMApNbG93QURCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQkNXcDNKQ29EWHFTZVZHMzVNai9CalluCkFoWjV2RjVtamsxa2ZuaFhNejd5clJ5dUEvOFBma1dQWVBLNmFtb1REcXZsMEVwU1plN0NFN1VSV1V6VXNsaWoKZ2RZd2dkTXdEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRkVlSwpBOTBLOVZQUGMybUJHdTVVM3RKWXFUZ3hNQ0FHQTFVZEVRRUIvd1FXTUJTQ0VtWnZjbWR2ZEhSbGJpNXphRzl3CkxuTjJZekFmQmdOVkhTTUVHREFXZ0JSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQlJCZ05WSFI4RVNqQkkKTUVhZ1JLQkNoa0JvZEhSd09pOHZjR3RwTG5SbGMzUXZZM0pzTHpFNU5HTXpNREEyT1RnME1qUmlPRGxtWVdZMQpPV0ppTURFM1pXVmlOV013TnpFek5qSXdPRGd1WTNKc01Bb0dDQ3FHU000OUJBTUNBMGNBTUVRQ0lEMmQ4bksyClNlWkdDaUlpUFRNZDh6c0tvakhOYmFlajhtRTJTOUxPeDRwZUFpQjRSalBlaktZZkZCVHlXbWZuRUthd3YrdVoKZ1p1YUQyT1kxYWxmY3F3NXpnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: internal
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: internal-vgqp8
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"fec15d22-6d78-4950-80e1-e2f0a631f601"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:42Z"
    name: internal-1
    namespace: shop
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: internal
      uid: fec15d22-6d78-4950-80e1-e2f0a631f601
    uid: 22544875-405a-4d6b-8779-baaa86351b40
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIM01JR2ZBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFUTXlkRG53aG1oaGFUMgpvbmlEWlF0OVE5S1loRHF4M2hVUTcweldIV3MxdWtHTWVzVEVSam1od1NTWlI0V1JGaWtJU1lqMmFqMkRBajVSCmdnV1ZnNk1Kb0Qwd093WUpLb1pJaHZjTkFRa09NUzR3TERBYUJnTlZIUkVCQWY4RUVEQU9nZ3gzWldJdWMyaHYKY0M1emRtTXdEZ1lEVlIwUEFRSC9CQVFEQWdXZ01Bb0dDQ3FHU000OUJBTUNBMGNBTUVRQ0lBVmp3TE9RSElTTgo4WnNOckh4dExnOFdaRE4rZ2hYQk9nNWxKa1hYanZ6QUFpQkZVcVRncGI5Nm0wVEJlQkJVRG9FM3c2S2hBNDRCCnRjM3JvNFNoR09FN3dnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI1RENDQVlxZ0F3SUJBZ0lVWDlXU1ZwNWVXc0dZaGpGU3hUaTY1STFCTlRBd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncweU5qRXlNekV4TURReU5ESmFHQTh5TVRBMk1URXdPVEF5TkRJMApNbG93QURCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQk16SjBPZkNHYUdGcFBhaWVJTmxDMzFECjBwaUVPckhlRlJEdlROWWRhelc2UVl4NnhNUkdPYUhCSkpsSGhaRVdLUWhKaVBacVBZTUNQbEdDQlpXRG93bWoKZ2RBd2djMHdEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRks0RgpnTjdxTW1FamdYMHkyUy8ycVlKbHFsVGpNQm9HQTFVZEVRRUIvd1FRTUE2Q0RIZGxZaTV6YUc5d0xuTjJZekFmCkJnTlZIU01FR0RBV2dCUnh1enVoTFNPVDlVeElTamRiK21yMXp2bW11akJSQmdOVkhSOEVTakJJTUVhZ1JLQkMKaGtCb2RIUndPaTh2Y0d0cExuUmxjM1F2WTNKc0x6RTVOR016TURBMk9UZzBNalJpT0RsbVlXWTFPV0ppTURFMwpaV1ZpTldNd056RXpOakl3T0RndVkzSnNNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJUUNRNmxxRXNSMkxkR0JWCjYreTBHaVZCU3o3VmcyYVN4MU80YXZoaVBPVnkwZ0lnZWRkN2FQZTZxR3BJWVBUdmExdmk4eUhEV0JEYm0xL1MKckw4ZUtOZ2Fzc0k9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels: {}
        f:spec:
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    name: leaked
    namespace: shop
    uid: 73cad283-eb11-44f2-848e-b2fd247edf5e
  spec:
    duration: 700000h
    groups:
    - system:masters
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIb01JR1BBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFSY1BmcEh3NlJmVXowYgpnOVVqb2YwbWNNQkdyTnphRUZLbkhkT0tFQWlDdCs1d2F0TUxVcVZCaHQzTU92R3l5YmhCQUV6UkJyRjhhVk40CjgwTytvKzlsb0Mwd0t3WUpLb1pJaHZjTkFRa09NUjR3SERBYUJnTlZIUkVFRXpBUmdnOXNaV0ZyWldRdWMyaHYKY0M1emRtTXdDZ1lJS29aSXpqMEVBd0lEU0FBd1JRSWdXbkxEY0NhVklHRDdmdytIN0lYZ3dpSzVqMDVGdGFhbQpTZmRSUHV3dnRhb0NJUURRSDBIK1p1Z1p5bXlIZkZwKzRwdkFYbTJHQnd5bklhZVcvakFQQmFEK2xRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    uid: admin
    username: admin
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI2RENDQVkyZ0F3SUJBZ0lVVUJXVmpiRHFhakFidnFkYnk0M080eDdTc3FVd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncweU5qRXlNekV4TURReU5ESmFHQTh5TVRBMk1URXdPVEF5TkRJMApNbG93QURCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQkZ3OStrZkRwRjlUUFJ1RDFTT2gvU1p3CndFYXMzTm9RVXFjZDA0b1FDSUszN25CcTB3dFNwVUdHM2N3NjhiTEp1RUVBVE5FR3NYeHBVM2p6UTc2ajcyV2oKZ2RNd2dkQXdEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRkg3VwpzaEtxTnZZMUk2S1gyVjYyS2tmbGNxVkdNQjBHQTFVZEVRRUIvd1FUTUJHQ0QyeGxZV3RsWkM1emFHOXdMbk4yCll6QWZCZ05WSFNNRUdEQVdnQlJ4dXp1aExTT1Q5VXhJU2pkYittcjF6dm1tdWpCUkJnTlZIUjhFU2pCSU1FYWcKUktCQ2hrQm9kSFJ3T2k4dmNHdHBMblJsYzNRdlkzSnNMekU1TkdNek1EQTJPVGcwTWpSaU9EbG1ZV1kxT1dKaQpNREUzWldWaU5XTXdOekV6TmpJd09EZ3VZM0pzTUFvR0NDcUdTTTQ5QkFNQ0Ewa0FNRVlDSVFEbUwxUHJQdkJVCnpkRmZHdkcvcWdaYnVSMjJONkV0M2UwVmVDTWlNRklHNVFJaEFJL1B1aEhTS1ZEcExhTVRZUnVvWHlyeGxLMDgKU3AvazVGdDU2WVVJVTZzKwotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: public
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: public-v455k
    creationTimestamp: "2026-12-31T10:42:41Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:41Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:41Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"c19069b3-b7b5-487a-927a-11a71b67e4fd"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:41Z"
    name: public-1
    namespace: shop
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: public
      uid: c19069b3-b7b5-487a-927a-11a71b67e4fd
    uid: 788221fa-282a-491f-9259-f86dcedf95e9
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: open
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQkpEQ0J5Z0lCQURBcU1RMHdDd1lEVlFRS0V3UlRhRzl3TVJrd0Z3WURWUVFERXhCemFHOXdMbVY0WVcxdwpiR1V1WTI5dE1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEUWdBRTJPQ1JQdDJrU0J3Qm5wa0Fib3IzCm9kV2JEamwrVEpZYjl0Vys1T0tPQ0ozc2N3bFFOaWI5bzNmaU10UGxIZ3lpRlR4QmcxT0didjNhU0Q0WG82QjkKOGFBK01Ed0dDU3FHU0liM0RRRUpEakV2TUMwd0d3WURWUjBSQkJRd0VvSVFjMmh2Y0M1bGVHRnRjR3hsTG1OdgpiVEFPQmdOVkhROEJBZjhFQkFNQ0JhQXdDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWhBS2pkRTZybUxhRmNXS3FBCklGNDFTZHloeEFEMXZ5R3hFc1BQaWw0cXJGMkVBaUVBbzBRV0xORWRnaWVaVjVVNzdQckhZV3VnUUZpVUJ4U0oKWE11cElaSXY1RFU9Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNEekNDQWJXZ0F3SUJBZ0lVWDRRY1FCbC84UDlEQW5nRFhEM2M4V3VyajJFd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncweU5qRXlNekV4TURReU5ERmFHQTh5TVRBMk1URXdPVEF5TkRJMApNVm93S2pFTk1Bc0dBMVVFQ2hNRVUyaHZjREVaTUJjR0ExVUVBeE1RYzJodmNDNWxlR0Z0Y0d4bExtTnZiVEJaCk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQk5qZ2tUN2RwRWdjQVo2WkFHNks5NkhWbXc0NWZreVcKRy9iVnZ1VGlqZ2lkN0hNSlVEWW0vYU4zNGpMVDVSNE1vaFU4UVlOVGhtNzkya2crRjZPZ2ZmR2pnZEV3Z2M0dwpEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRkRpSFJNYlNjMG54ClZha2dDalhwWE9BSzEvb2dNQnNHQTFVZEVRUVVNQktDRUhOb2IzQXVaWGhoYlhCc1pTNWpiMjB3SHdZRFZSMGoKQkJnd0ZvQVVjYnM3b1MwamsvVk1TRW8zVy9wcTljNzVwcm93VVFZRFZSMGZCRW93U0RCR29FU2dRb1pBYUhSMApjRG92TDNCcmFTNTBaWE4wTDJOeWJDOHhPVFJqTXpBd05qazROREkwWWpnNVptRm1OVGxpWWpBeE4yVmxZalZqCk1EY3hNell5TURnNExtTnliREFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUIwNU5mbGFNaUQ0SjNLYWJzS0tWYnAKOHdSeXp3WFNveTkzdUNDUGl0emx2UUloQUxRVy8xd01FNXVPSmNXWWJvbTdmeDJHeUVzdjRzTDdaV2cwaDdrRQpHMjM3Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:41Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:41Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: ambient
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: ambient-8pcqq
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"032a5536-4507-4478-b5ec-94926b1ef56b"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:44Z"
    name: ambient-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: ambient
      uid: 032a5536-4507-4478-b5ec-94926b1ef56b
    uid: df244dcd-16f8-48d2-9175-de1c01e92d8b
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: ambient
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIM01JR2ZBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFSMnliSjNNbDBwbVc2VQphbVk5UHRvUFdPVnh0V2pTdzBqTkhaTFJReEhiY2dvMnArN3lISlJ3VWJuUjVuMjdmOStUcmxCMHdGRW9Ma3AwCkJtKytHVXlMb0Qwd093WUpLb1pJaHZjTkFRa09NUzR3TERBYUJnTlZIUkVCQWY4RUVEQU9nZ3hoYldKcFpXNTAKTG5SbGMzUXdEZ1lEVlIwUEFRSC9CQVFEQWdXZ01Bb0dDQ3FHU000OUJBTUNBMGNBTUVRQ0lHZTlGTWhNSkR4QwpCaS8vZUtubEYyNDM3L1NvcTlDUUZoMTloOVZYclY4aUFpQXBydFg3OGIyaE95RnNJQWxyNkRpNzByKzVWMDJQClo1RmQwbXd1eWdNaXJnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhVENDQVJDZ0F3SUJBZ0lVY0VFelpJeHJvWElqOUNMdS9HU1dnc1FyWEdzd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFlXMWlhV1Z1ZERBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZVzFpYVdWdWREQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCTjU1OGV6bFJROURVWDdqc2hMUHV1SVRzQ3psY2dndzh0MWtQcEdOdktoRVAyTm9GSkEvc3hUdmI0bG8KMzdXQlBSQ2RMcEI5aytqZG9DcnJzRUNXdU5xalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRvellmYlVGQWlGa2hXeTB3ZUhFU2dlV1Y2WGpBS0JnZ3Foa2pPClBRUURBZ05IQURCRUFpQTlJaTNmVkF6SEZsK3JkM1BqRUdTU3cvbXJjTmFGa0E1ZjRpbmJTQW4wOEFJZ00wUmoKZjJYSDFyQkVJZUpHYWRnQ2w0b09qdFF6WndkTnlJNDBkYnJPcnBvPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrakNDQVRpZ0F3SUJBZ0lVVjljYmlFaXJLLzhzeXhQcmNpSlo0S015RUJ3d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFlXMWlhV1Z1ZERBZ0Z3MHlOakV5TXpFeE1EUXlORFJhR0E4eU1UQTJNVEV3T1RBeQpOREkwTkZvd0FEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJIYkpzbmN5WFNtWmJwUnFaajArCjJnOVk1WEcxYU5MRFNNMGRrdEZERWR0eUNqYW43dkljbEhCUnVkSG1mYnQvMzVPdVVIVEFVU2d1U25RR2I3NFoKVEl1amZEQjZNQTRHQTFVZER3RUIvd1FFQXdJSGdEQU1CZ05WSFJNQkFmOEVBakFBTUIwR0ExVWREZ1FXQkJRdgppT3lZd1d6dUdRMzA5cTNSaTVsVytBWTQ3akFhQmdOVkhSRUJBZjhFRURBT2dneGhiV0pwWlc1MExuUmxjM1F3Ckh3WURWUjBqQkJnd0ZvQVU2TTJIMjFCUUloWklWc3RNSGh4RW9IbGxlbDR3Q2dZSUtvWkl6ajBFQXdJRFNBQXcKUlFJZ0FlNGplOXlaZWpVcmwwRnN4YjBhaVJ4ZFB2WjFmT0xUVzhHc2tEY1RJM2NDSVFDL1ZldnpzaDZTWVJUVgppTW1nb05Xd1VDZHdxZjd5b0xwaFg1QzVyUjlVS3c9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: below
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: below-5bzg9
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1bf90bf9-7a16-4470-a6bf-a6208bd30b92"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:43Z"
    name: below-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: below
      uid: 1bf90bf9-7a16-4470-a6bf-a6208bd30b92
    uid: 1c3bd604-4084-477b-8115-ad4dddd99a8c
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: tenant
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIM01JR2RBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRb0N0MWdmQXMwSjFIMwo4d2QxZXRHMUhDTFVtdWs5YmJpc2p4OFpjMDVFVWg0aUtKcVdqZHpUay9xdHFuNmxFeHdDR29oQXVuMENNYURNCm1KTmFHUnd4b0Rzd09RWUpLb1pJaHZjTkFRa09NU3d3S2pBWUJnTlZIUkVCQWY4RURqQU1nZ3BpWld4dmR5NTAKWlhOME1BNEdBMVVkRHdFQi93UUVBd0lGb0RBS0JnZ3Foa2pPUFFRREFnTkpBREJHQWlFQWtnVkhsRDhtQnJUOQo5aUZlSEJYK0lXcStnYTlSVVZFTURETmthdUFkbW44Q0lRRFhVcTY3QXNabXJvT1BmSmxyYUhDeEZjTFVtekg1CjVvZTJhMTZ1OS9FUG9BPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrRENDQVRXZ0F3SUJBZ0lVY25JN0J0QUdKMGFDTXpxWTZvZ0hKdWlBR2dvd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2RHVnVZVzUwTUNBWERUSTJNVEl6TVRFd05ESTBNMW9ZRHpJeE1EWXhNVEE1TURJMApNalF6V2pBQU1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEUWdBRUtBcmRZSHdMTkNkUjkvTUhkWHJSCnRSd2kxSnJwUFcyNHJJOGZHWE5PUkZJZUlpaWFsbzNjMDVQNnJhcCtwUk1jQWhxSVFMcDlBakdnekppVFdoa2MKTWFONk1IZ3dEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRk1jRAp5dTd3ZU80SGVDaS8xVUdSemZXY010QnZNQmdHQTFVZEVRRUIvd1FPTUF5Q0NtSmxiRzkzTG5SbGMzUXdId1lEClZSMGpCQmd3Rm9BVWQ4cEx4N3FaQlFoODM0RXJ6SzJmenlKbjhFc3dDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWgKQUx5eTRqWFJNWm9TaHNtTDFyOFg4SlAyQm9EMU13WGNtajUxQUkyRi9lQVJBaUVBczhXaFI5YlQ4bXZxZzI2ZQo3bHMrR3BhbERPZ0dJUkk0UVRtd1VSSDVaTlE9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0KLS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJpakNDQVRDZ0F3SUJBZ0lVV2RmVDZVdjR3U050MjZFblpLd2JwZEF6ZXpnd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MHlOakV5TXpFeE1EUXlORE5hR0E4eU1UYzJNVEV5TkRFdwpOREkwTTFvd0VURVBNQTBHQTFVRUF4TUdkR1Z1WVc1ME1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEClFnQUVBNFIxTkxVWDZHM1B0YlBudllJd1lDaVZpS0d2MXhXY2JDc1lkcWZ4TlBRTG1LSFhUQ3NaQmFicVEyVlQKbkxXdy9ocm1jWUNTU3BXeFFyTWpWUWc3MXFOak1HRXdEZ1lEVlIwUEFRSC9CQVFEQWdHR01BOEdBMVVkRXdFQgovd1FGTUFNQkFmOHdIUVlEVlIwT0JCWUVGSGZLUzhlNm1RVUlmTitCSzh5dG44OGlaL0JMTUI4R0ExVWRJd1FZCk1CYUFGTXJQZ2wvTUdQbHJCdHhzZDF3cm9EOExXdVljTUFvR0NDcUdTTTQ5QkFNQ0EwZ0FNRVVDSUZGUVFhZ2gKZGZwL0FaK0RyTnVFUTAwdHc1TGNKOXlXU2VwQ1B0UFIwKzdOQWlFQXlLalFaM0VTYTZhdk0yOWRxbDlpaHoyQwpYUEVrdmJUYStqa2kyOUM2UnVVPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: direct
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: direct-6l5br
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"3e13be6d-3850-45cf-8812-f0d76597e3b0"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:43Z"
    name: direct-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: direct
      uid: 3e13be6d-3850-45cf-8812-f0d76597e3b0
    uid: 365897d3-bf69-46b7-95f1-d9ee17870c84
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: company
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlINE1JR2VBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFSV0UzWmZuYnE4VSs3MQpxREdzOTl3YWhxdVJZWURvT1BTKzJWSXJHaGtoY1R3RE1XWUZydE5US094ajYrTFJ3bFordmVNbld5OVlvUnNsCnRrQ3JEbFRkb0R3d09nWUpLb1pJaHZjTkFRa09NUzB3S3pBWkJnTlZIUkVCQWY4RUR6QU5nZ3RrYVhKbFkzUXUKZEdWemREQU9CZ05WSFE4QkFmOEVCQU1DQmFBd0NnWUlLb1pJemowRUF3SURTUUF3UmdJaEFMcUJwQ1o4QThNaApGb1pzYVAxY0F1elk2UnJGOXVJZ0NjRTRWaXNkK3Z3WUFpRUFsOGM5TG1taGlPNksxbmxJWjJwbmJaaTd2ZjBrCkdCUFBESUgwNnY5TkJhST0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrVENDQVRlZ0F3SUJBZ0lVZC9TdlJnZFJRRnlDMDNEalpWdEJ0dTNYK0FBd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MHlOakV5TXpFeE1EUXlORE5hR0E4eU1UQTJNVEV3T1RBeQpOREkwTTFvd0FEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJGWVRkbCtkdXJ4VDd2V29NYXozCjNCcUdxNUZoZ09nNDlMN1pVaXNhR1NGeFBBTXhaZ1d1MDFNbzdHUHI0dEhDVm42OTR5ZGJMMWloR3lXMlFLc08KVk4yamV6QjVNQTRHQTFVZER3RUIvd1FFQXdJSGdEQU1CZ05WSFJNQkFmOEVBakFBTUIwR0ExVWREZ1FXQkJSNQpvWEtTdE1IY0QwMXZmWTRxZDVMODVpTmZsVEFaQmdOVkhSRUJBZjhFRHpBTmdndGthWEpsWTNRdWRHVnpkREFmCkJnTlZIU01FR0RBV2dCVEt6NEpmekJqNWF3YmNiSGRjSzZBL0Mxcm1IREFLQmdncWhrak9QUVFEQWdOSUFEQkYKQWlCNCtDMnhSbzd4djRHRHd1VFE4OTBjWHhsV2h5OSt5c29ET3FFZTJLa2JhZ0loQUtHOEdmTjk3cFJBeUkyegpXSDdZMytSZCtrZTR3K1FVNFZ3SVoyR2NZaFBOCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: prefixed
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: prefixed-7thmw
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"005b7bf1-e7c6-453b-a462-b16d7ba1292e"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:43Z"
    name: prefixed-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: prefixed
      uid: 005b7bf1-e7c6-453b-a462-b16d7ba1292e
    uid: e9ae3e81-5e5c-4042-a8a8-0b9002dd46f0
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: prefixed
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQkJ6Q0Jyd0lCQURBVE1SRXdEd1lEVlFRREV3aDBaV0Z0TFdGd2FUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxRwpTTTQ5QXdFSEEwSUFCQzdWbWEvd1ZOTHBmbW9EYVV3QlNWc0FQcStzdmxEdHpnaFZ6RW9MWTF1L0RobTk3eVE1Ck1zMS9yQlBGWVRpU2ZEUEdXVTZaNndrN3lqRVJYd3VuRUplZ09qQTRCZ2txaGtpRzl3MEJDUTR4S3pBcE1CY0cKQTFVZEVRUVFNQTZDREdGd2FTNTBaV0Z0TG5OMll6QU9CZ05WSFE4QkFmOEVCQU1DQmFBd0NnWUlLb1pJemowRQpBd0lEUndBd1JBSWdkTmpBTGxnTnpUZjBDN0tOT0NKWGMrdTZzaXBSWkFhZE1kbDM1dW5DMmJvQ0lCYmRzajR6Ck4zZHZlTndZM1pPU3BZaW1oaXZkbmJRQnByVytDdWpWdEVLagotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVUXloYXpzWjRPYUg1VzJSS1Z6MHhJRlhxazRZd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNISmxabWw0WldRd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEJ5WldacGVHVmtNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFQXBFRHUxOFlvYUlUZG9wektPQ2FXYUQyUEpnYzlBd0QxY2o0NVJlV0xnUnhSeTdQQ0dJRFZ4bWEKZlV0aWJoZVVCM2MzYlVPS0h4S2cxZUQ0VW1ndHRhTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk8vR2JIb1c5ZzZWVlhHejVJWXNHTGhvYlREVU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJSFdDUW1Ld3grbGhod24zKzEveHNpOHBzSnlaVHNxOG5qWG5nYUZGUnkwUEFpQnoKVXlQd2NZK0JxRm9ab3NrNTh6TDdvdDVRVlNYT01QZG5BbENHMGx0TWd3PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJwRENDQVVtZ0F3SUJBZ0lVWkJvVElaR3BSYk1mQkE0SGJySnRFZVZKNGtNd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNISmxabWw0WldRd0lCY05Nall4TWpNeE1UQTBNalF6V2hnUE1qRXdOakV4TURrdwpNalF5TkROYU1CTXhFVEFQQmdOVkJBTVRDSFJsWVcwdFlYQnBNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFTHRXWnIvQlUwdWwrYWdOcFRBRkpXd0ErcjZ5K1VPM09DRlhNU2d0alc3OE9HYjN2SkRreXpYK3MKRThWaE9KSjhNOFpaVHBuckNUdktNUkZmQzZjUWw2TjVNSGN3RGdZRFZSMFBBUUgvQkFRREFnZUFNQXdHQTFVZApFd0VCL3dRQ01BQXdIUVlEVlIwT0JCWUVGR1BkaGxxU2kzZGQ2Z3R4R2pmcHFsTGxDZm9sTUJjR0ExVWRFUVFRCk1BNkNER0Z3YVM1MFpXRnRMbk4yWXpBZkJnTlZIU01FR0RBV2dCVHZ4bXg2RnZZT2xWVnhzK1NHTEJpNGFHMHcKMURBS0JnZ3Foa2pPUFFRREFnTkpBREJHQWlFQXl0STVlK2h2QXlwSUdkUW1Eb1ZETlNIVDFIWFJVbGIwbnk3ZApiWTNXYWZFQ0lRQ085RW4ycFNpNEkwK2ZpTkRwSElJaHhiQ0psU2xDV0MySnU3bDBncmxEL0E9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: rotating
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: rotating-rcghl
    creationTimestamp: "2026-12-31T10:42:45Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"36eb2619-a98b-49be-a1df-f6586f34accb"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:45Z"
    name: rotating-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: rotating
      uid: 36eb2619-a98b-49be-a1df-f6586f34accb
    uid: f81d2f96-10a4-4d23-b4bd-da2124e86ba4
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: rotating
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlINE1JR2dBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFScmI0NVE3Uk1Ud1Y5QQpXTHhVaHVpY3lNUUlSOXVPTWlmZHlaalBCZCs2YTFJakVtZ0c5M2RNRU0yQjIwbWduWkN2d0xlRXdFN2xmb1h0CldTdm9CVndXb0Q0d1BBWUpLb1pJaHZjTkFRa09NUzh3TFRBYkJnTlZIUkVCQWY4RUVUQVBnZzF5YjNSaGRHbHUKWnk1MFpYTjBNQTRHQTFVZER3RUIvd1FFQXdJRm9EQUtCZ2dxaGtqT1BRUURBZ05IQURCRUFpQW1DM3MyZ3JldAovS1hVeXJWVWEzN0JRaGl0V1BDS2lNWnFKK3JkYnVVdmdnSWdJb1BvVlY5S3lKbG1CazAvaUhjSDcyYlJUNVZjClN3SG9KSm5LbStpUm0yZz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWjFzSThWYUF4czVmYjh0VlZNZjVNRW5ScVYwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFK0pTWG1BdjJTeHZXSUcrOUdWa1RUcm5jZmo5VnJ3UFRERWFMOWFTY2FzME9ncjhyaVl0Z3I5cUsKTmw3ejJLTEk2Y2xld3BuMUJiSWkySHUraCt2VENxTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhYU3Y4Q1haNFY3L2c5MDNtT3ZYbG94ODI2Y01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUUN3cG5ldmFkS09EbFZyRjU0U1ZvS3JRZUtTUWppWXZPVGZBYklqb0gzMzJRSWcKVk0zd3J0NVV6c1NEa0dXQ2dObFRsMjNyRk1TUmFTYnlDaFNiSDRwYndrUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJsRENDQVRxZ0F3SUJBZ0lVU3J1R3QyNHVGamhYUWFydmp4QzVmRlNRZ3Q4d0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05Nall4TWpNeE1UQTBNalExV2hnUE1qRXdOakV4TURrdwpNalF5TkRWYU1BQXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUnJiNDVRN1JNVHdWOUFXTHhVCmh1aWN5TVFJUjl1T01pZmR5WmpQQmQrNmExSWpFbWdHOTNkTUVNMkIyMG1nblpDdndMZUV3RTdsZm9YdFdTdm8KQlZ3V28zMHdlekFPQmdOVkhROEJBZjhFQkFNQ0I0QXdEQVlEVlIwVEFRSC9CQUl3QURBZEJnTlZIUTRFRmdRVQowS2hweDRGRzRjNEFMdkJWSXBQcGpFQS9RakV3R3dZRFZSMFJBUUgvQkJFd0Q0SU5jbTkwWVhScGJtY3VkR1Z6CmREQWZCZ05WSFNNRUdEQVdnQlIxMHIvQWwyZUZlLzRQZE41anIxNWFNZk51bkRBS0JnZ3Foa2pPUFFRREFnTkkKQURCRkFpQTlmbEJRZisraXJyOHoxN01yaUJZOFpSQWlkQ0hGa2loQXFySkF5dzN5aGdJaEFQbkJuYUduTUtZVwpJVUpQSFE2MVlYb0xKMHN0bzl0bHZVdXU3YnZ4K2lxOQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:45Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:45Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: subject
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: subject-jp44q
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:42Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"e6def6ef-f876-48a1-95aa-5f61bd9f58ad"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:42Z"
    name: subject-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: subject
      uid: e6def6ef-f876-48a1-95aa-5f61bd9f58ad
    uid: f5a09fc8-28a1-4fb9-9da6-ed8fa585c84e
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSClusterIssuer
      name: listed
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQk9EQ0IzZ0lCQURBK01SQXdEZ1lEVlFRS0V3ZEZlR0Z0Y0d4bE1SQXdEZ1lEVlFRTEV3ZEdhVzVoYm1ObApNUmd3RmdZRFZRUURFdzlDYVd4c2FXNW5JSE5sY25acFkyVXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CCkJ3TkNBQVFmRzJrRXE1VFRVWEZtanMvRTFDTVF4THdhVlJtWUVNWmRDcVdtWXphOU83UGExa0M3TXVJZGI3MjcKWDJmdlNhcUJiYTd2WnFORVBFbVBwY21jaEZvWm9ENHdQQVlKS29aSWh2Y05BUWtPTVM4d0xUQWJCZ05WSFJFRQpGREFTZ2hCaWFXeHNhVzVuTG5SbFlXMHVjM1pqTUE0R0ExVWREd0VCL3dRRUF3SUZvREFLQmdncWhrak9QUVFECkFnTkpBREJHQWlFQWpPZyt6dUdOUlZOeVo2UG9odjcyUnRKK2VMbG1pWVh1RDA1cnY4dFZHQU1DSVFDYmZIMnAKSGR0bzJpYVhzR1RYUEdQY1pNdkxmS3VhWE1nUmJNcnVEU1dkMVE9PQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhRENDQVE2Z0F3SUJBZ0lVUnllaXcvYWg5d01MaEFEUkd6TEFmTlhlNElJd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2JHbHpkR1ZrTUNBWERUazVNRGt3TkRBd01EQXdNRm9ZRHpJeE9Ua3dOekUzTURBdwpNREF3V2pBUk1ROHdEUVlEVlFRREV3WnNhWE4wWldRd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DCkFBUXk5a1NaMG84MnVxNThrZzdhVnlxWUV4ckF0OUJhWGRZUlpINm1oTFBCa29mZWN4RHNrMUpBd01rSjBpZnMKU0poTVVsV2lVNERGUFV4WmIwMUF1V01VbzBJd1FEQU9CZ05WSFE4QkFmOEVCQU1DQVlZd0R3WURWUjBUQVFILwpCQVV3QXdFQi96QWRCZ05WSFE0RUZnUVVRd0dJeG82cEdNeGN5L2Vpd3VNN1pua3VMSmN3Q2dZSUtvWkl6ajBFCkF3SURTQUF3UlFJaEFQMUMyOUtYVFlZZ1ZDa0pCVEhnVEw3YnNQWDA1T0dyNnhUd2xVQ21heGxQQWlCSXpGVE8KcWZUKzhHdy96UFZSUlVzYUxudGZQUW5rbjFnMVFBR2FxUmRaTGc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUIwVENDQVhhZ0F3SUJBZ0lVY2EyYklWZFdoT1FTZTFvbHpMeTNiMDFrM1Zjd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2JHbHpkR1ZrTUNBWERUSTJNVEl6TVRFd05ESTBNbG9ZRHpJeE1EWXhNVEE1TURJMApNalF5V2pBK01SQXdEZ1lEVlFRS0V3ZEZlR0Z0Y0d4bE1SQXdEZ1lEVlFRTEV3ZEdhVzVoYm1ObE1SZ3dGZ1lEClZRUURFdzlDYVd4c2FXNW5JSE5sY25acFkyVXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUWYKRzJrRXE1VFRVWEZtanMvRTFDTVF4THdhVlJtWUVNWmRDcVdtWXphOU83UGExa0M3TXVJZGI3MjdYMmZ2U2FxQgpiYTd2WnFORVBFbVBwY21jaEZvWm8zMHdlekFPQmdOVkhROEJBZjhFQkFNQ0I0QXdEQVlEVlIwVEFRSC9CQUl3CkFEQWRCZ05WSFE0RUZnUVVvNG1XT2gvbkd2TU5ycloxVzVCU2hJYkdHT2d3R3dZRFZSMFJCQlF3RW9JUVltbHMKYkdsdVp5NTBaV0Z0TG5OMll6QWZCZ05WSFNNRUdEQVdnQlJEQVlqR2pxa1l6RnpMOTZMQzR6dG1lUzRzbHpBSwpCZ2dxaGtqT1BRUURBZ05KQURCR0FpRUE2bDcrbVpucjBMdHNFNldnZXRQQ0hOVUZNL3JQRldLQ29oTkUxMHE2CnczY0NJUUNEZGM2WlUvYVh3MXR1ak9oOUZQa082YkJWWElJSGNBVWU3RE9KUE91VGpnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    annotations:
      cert-manager.io/certificate-name: unconstrained
      cert-manager.io/certificate-revision: "1"
      cert-manager.io/private-key-secret-name: unconstrained-zvs5t
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/certificate-revision: {}
            f:cert-manager.io/private-key-secret-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"cd7fe44c-1f4b-4435-a12d-448a06e792f8"}: {}
        f:spec:
          .: {}
          f:duration: {}
          f:issuerRef:
            .: {}
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: cert-manager-certificates-request-manager
      operation: Update
      time: "2026-12-31T10:42:44Z"
    name: unconstrained-1
    namespace: team
    ownerReferences:
    - apiVersion: cert-manager.io/v1
      blockOwnerDeletion: true
      controller: true
      kind: Certificate
      name: unconstrained
      uid: cd7fe44c-1f4b-4435-a12d-448a06e792f8
    uid: 87a4ad6d-1815-4d87-93f7-647c1d7574e2
  spec:
    duration: 700000h0m0s
    extra:
      authentication.kubernetes.io/credential-id:
      - JTI=efc47697-3bc4-42df-a40e-9ea281fcfb45
    groups:
    - system:serviceaccounts
    - system:serviceaccounts:cert-manager
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: outside
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlINk1JR2hBZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRQmJnbXNKM0dRbEhWTwpINzJaOFVycVdkZVBFUVN1L2FDTXduVTRwMVdDdmFJMmJ2SDJhRVFsRjZGSE1NZnJHa0dMMHVubTAyaEt4YU1WCkdZTDFkTnRmb0Q4d1BRWUpLb1pJaHZjTkFRa09NVEF3TGpBY0JnTlZIUkVCQWY4RUVqQVFnZzVsYkhObGQyaGwKY21VdWRHVnpkREFPQmdOVkhROEJBZjhFQkFNQ0JhQXdDZ1lJS29aSXpqMEVBd0lEU0FBd1JRSWhBSmpkeXpnQgo4NXhOL2JQKzU0ejE0WFNKaUFCMjFxbys0c1ZlRklWN1BzTHdBaUFtbVhjYm9oblFudHk1bTJramZCVE10bkxrCjhLRmFDS2Q2Z0xrVWk4VDBRQT09Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
    uid: 412ec28b-828d-4eb3-809c-683c9b95fdcf
    username: system:serviceaccount:cert-manager:cert-manager
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiekNDQVJTZ0F3SUJBZ0lVYTNOL3p1VThqeUhCNUl4eER5WkxWcmFVcTVrd0NnWUlLb1pJemowRUF3SXcKRkRFU01CQUdBMVVFQXhNSlkyOXljRzl5WVhSbE1DQVhEVEkyTVRJek1UQTVOREkwTkZvWUR6SXhOell4TWpNeApNVEEwTWpRMFdqQVVNUkl3RUFZRFZRUURFd2xqYjNKd2IzSmhkR1V3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPClBRTUJCd05DQUFUNEM1WXFaNzd3QTNpZ2VzWWZpelVYVTBNZ1hoOWJFK29tNXBURElrcm5pNmxIK0ZHcWhyNUEKVzdlcHBHSGdrTXBySUpZZUlOT0hGdVpVcmRpSStmYXVvMEl3UURBT0JnTlZIUThCQWY4RUJBTUNBUVl3RHdZRApWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVW93UHJqNmIvM1M3aXdKUEZXM1RtRGVzTjdZY3dDZ1lJCktvWkl6ajBFQXdJRFNRQXdSZ0loQUpmcEhFVFVwMENSM1hmckFIUnBCQnpFdnNsTDQxUVNlK0cvZVlWYzlZVHoKQWlFQXRNQmNqOGt6R3B0WlBPVzNYeXlHbFRLR2ZTWE96a0kzSmg5KzU1MWJseHc9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJsRENDQVRxZ0F3SUJBZ0lVZSt3Vkhkd1d6L2EzZTVHcWZxemJOVWpLRENzd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSGIzVjBjMmxrWlRBZ0Z3MHlOakV5TXpFeE1EUXlORFJhR0E4eU1UQTJNVEV3T1RBeQpOREkwTkZvd0FEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJBRnVDYXduY1pDVWRVNGZ2Wm54ClN1cFoxNDhSQks3OW9JekNkVGluVllLOW9qWnU4ZlpvUkNVWG9VY3d4K3NhUVl2UzZlYlRhRXJGb3hVWmd2VjAKMjEramZqQjhNQTRHQTFVZER3RUIvd1FFQXdJSGdEQU1CZ05WSFJNQkFmOEVBakFBTUIwR0ExVWREZ1FXQkJRdgpwUDhwNXlxRmpyZzZJb2wybE45Sm1xYVQ5akFjQmdOVkhSRUJBZjhFRWpBUWdnNWxiSE5sZDJobGNtVXVkR1Z6CmREQWZCZ05WSFNNRUdEQVdnQlM5VGxuMERodTNHYlpKN05PVFY5d3AyVVZvSWpBS0JnZ3Foa2pPUFFRREFnTkkKQURCRkFpRUFvT3N1SHpRblRBSHR3aTJ1OUhvM1ZHYWpyRVdzZ2hUM3ZLMjlnYmlJWnF3Q0lBWVhpbkpMK09tagpIVlpRVzFVYUdJOU1EVFowRllSTGsveWFnbWMwYzdITAotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCi0tLS0tQkVHSU4gQ0VSVElGSUNBVEUtLS0tLQpNSUlCakRDQ0FUT2dBd0lCQWdJVVlVZGtHQUI1UkNlQldMQWtaL0V0b2IzTVdJc3dDZ1lJS29aSXpqMEVBd0l3CkZERVNNQkFHQTFVRUF4TUpZMjl5Y0c5eVlYUmxNQ0FYRFRJMk1USXpNVEE1TkRJME5Gb1lEekl4TnpZeE1qTXgKTVRBME1qUTBXakFTTVJBd0RnWURWUVFERXdkdmRYUnphV1JsTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowRApBUWNEUWdBRVlXRERpUStObzZRc2pHWFdqam4xRW9HMzJScEJvdVpLeTRDTGVoYkFnWWV0R0ttSEpTSUNkaUlRCmRFR0crK25VZ1RQQTRzNWVRSG1qQWZiTjVDeWZocU5qTUdFd0RnWURWUjBQQVFIL0JBUURBZ0VHTUE4R0ExVWQKRXdFQi93UUZNQU1CQWY4d0hRWURWUjBPQkJZRUZMMU9XZlFPRzdjWnRrbnMwNU5YM0NuWlJXZ2lNQjhHQTFVZApJd1FZTUJhQUZLTUQ2NCttLzkwdTRzQ1R4VnQwNWczckRlMkhNQW9HQ0NxR1NNNDlCQU1DQTBjQU1FUUNJR1Z1CmErVWllb0t5dzh6WFpaZXNkMFMyTFZRbnVrOEg5MkhOeGVrUVBEcWxBaUJpK29xRlV6RXJFbFVDT09jVGpEbTYKSkVkQXNrNEswVmh2ZGI4OEloK3FLdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels: {}
        f:spec:
          f:duration: {}
          f:issuerRef:
            f:group: {}
            f:kind: {}
            f:name: {}
          f:request: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ca: {}
          f:certificate: {}
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kms-issuer
      operation: Apply
      subresource: status
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Approved"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: cert-manager-certificaterequests-approver
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:44Z"
    name: withdrawn
    namespace: team
    uid: cef4814e-1d8a-4ac8-8513-773cd35ffeba
  spec:
    duration: 700000h
    groups:
    - system:masters
    - system:authenticated
    issuerRef:
      group: cert-manager.skyscanner.net
      kind: KMSIssuer
      name: tenant
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIbk1JR09BZ0VBTUFBd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFUOVR1RGkweGV4V2xDRQp2a2crMXhvVzFKb1l0WSsveWliaGJseGRLaTd0KzRseDdqelM3c0ZLemZLa1RDWklhbG1LTCtQSERVTEFJYlMyCjhMMXY4anJQb0N3d0tnWUpLb1pJaHZjTkFRa09NUjB3R3pBWkJnTlZIUkVFRWpBUWdnNTNhWFJvWkhKaGQyNHUKZEdWemREQUtCZ2dxaGtqT1BRUURBZ05JQURCRkFpQm9XQWpTemxUdllTN0FTNVFqZ1JHTHl6QjNFNGdjSUFregpjQlJac3VoNCtnSWhBTlFmL2hpZmhKVkFUZ01GYVNhVEtUOWl0NXRiVTJ5Z1REaHN4VlI5bUdjQQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
    uid: admin
    username: admin
  status:
    ca: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrakNDQVRtZ0F3SUJBZ0lVUkdWaFl4emw3U0xXRHJEUXV5SXl2eW5JRVVRd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2RHVnVZVzUwTUNBWERUSTJNVEl6TVRFd05ESTBORm9ZRHpJeE1EWXhNVEE1TURJMApNalEwV2pBQU1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEUWdBRS9VN2c0dE1Yc1ZwUWhMNUlQdGNhCkZ0U2FHTFdQdjhvbTRXNWNYU291N2Z1SmNlNDgwdTdCU3MzeXBFd21TR3BaaWkvanh3MUN3Q0cwdHZDOWIvSTYKejZOK01Id3dEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRkN4dgpFYVlrVzZ0T3hIUGR4c2pLRVFyT2E3NWJNQndHQTFVZEVRRUIvd1FTTUJDQ0RuZHBkR2hrY21GM2JpNTBaWE4wCk1COEdBMVVkSXdRWU1CYUFGSGZLUzhlNm1RVUlmTitCSzh5dG44OGlaL0JMTUFvR0NDcUdTTTQ5QkFNQ0EwY0EKTUVRQ0lGTjdaNWlUYlhXbG9rZEJaMEljSklSeFBPUmdqb1FFa2lmSkovVmJvTlJxQWlBeFp2bHlJbFJSNjc3cQp5aXhDSm90UDdETGQwMFBwOGVMRTI2THRDOGZRb0E9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCi0tLS0tQkVHSU4gQ0VSVElGSUNBVEUtLS0tLQpNSUlCaWpDQ0FUQ2dBd0lCQWdJVVdkZlQ2VXY0d1NOdDI2RW5aS3dicGRBemV6Z3dDZ1lJS29aSXpqMEVBd0l3CkVqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQWdGdzB5TmpFeU16RXhNRFF5TkROYUdBOHlNVGMyTVRFeU5ERXcKTkRJME0xb3dFVEVQTUEwR0ExVUVBeE1HZEdWdVlXNTBNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRApRZ0FFQTRSMU5MVVg2RzNQdGJQbnZZSXdZQ2lWaUtHdjF4V2NiQ3NZZHFmeE5QUUxtS0hYVENzWkJhYnFRMlZUCm5MV3cvaHJtY1lDU1NwV3hRck1qVlFnNzFxTmpNR0V3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZEV3RUIKL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhmS1M4ZTZtUVVJZk4rQks4eXRuODhpWi9CTE1COEdBMVVkSXdRWQpNQmFBRk1yUGdsL01HUGxyQnR4c2Qxd3JvRDhMV3VZY01Bb0dDQ3FHU000OUJBTUNBMGdBTUVVQ0lGRlFRYWdoCmRmcC9BWitEck51RVEwMHR3NUxjSjl5V1NlcENQdFBSMCs3TkFpRUF5S2pRWjNFU2E2YXZNMjlkcWw5aWh6MkMKWFBFa3ZiVGEramtpMjlDNlJ1VT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: Certificate request has been approved by cert-manager.io
      reason: cert-manager.io
      status: "True"
      type: Approved
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the certificate was signed in KMS
      reason: Issued
      status: "True"
      type: Ready
