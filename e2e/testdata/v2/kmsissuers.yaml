- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:duration: {}
          f:keyId: {}
          f:renewBefore: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:certificate: {}
          f:certificates:
            .: {}
            f:outdated: {}
            f:total: {}
          f:conditions: {}
          f:keyArn: {}
          f:keySHA256: {}
          f:notAfter: {}
          f:observedGeneration: {}
          f:publicKeySHA256: {}
          f:trustBundle: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:49Z"
    name: ambient
    namespace: team
    uid: 7d44fd42-e79e-40f9-b382-9132b92323f0
  spec:
    commonName: ambient
    duration: 1752000h
    keyId: alias/ambient
    renewBefore: 876000h
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhVENDQVJDZ0F3SUJBZ0lVY0VFelpJeHJvWElqOUNMdS9HU1dnc1FyWEdzd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFlXMWlhV1Z1ZERBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZVzFpYVdWdWREQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCTjU1OGV6bFJROURVWDdqc2hMUHV1SVRzQ3psY2dndzh0MWtQcEdOdktoRVAyTm9GSkEvc3hUdmI0bG8KMzdXQlBSQ2RMcEI5aytqZG9DcnJzRUNXdU5xalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRvellmYlVGQWlGa2hXeTB3ZUhFU2dlV1Y2WGpBS0JnZ3Foa2pPClBRUURBZ05IQURCRUFpQTlJaTNmVkF6SEZsK3JkM1BqRUdTU3cvbXJjTmFGa0E1ZjRpbmJTQW4wOEFJZ00wUmoKZjJYSDFyQkVJZUpHYWRnQ2w0b09qdFF6WndkTnlJNDBkYnJPcnBvPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    certificates:
      outdated: 0
      total: 1
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the CA is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/bcc8ce0d-d20f-40fb-8610-ea795d454e91
    keySHA256: 02b1049d2fdf5b718abdd84918dddf9c9c43addc168c5a1d177f860fc36b78cf
    notAfter: "2199-07-17T00:00:00Z"
    observedGeneration: 1
    publicKeySHA256: 02b1049d2fdf5b718abdd84918dddf9c9c43addc168c5a1d177f860fc36b78cf
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhVENDQVJDZ0F3SUJBZ0lVY0VFelpJeHJvWElqOUNMdS9HU1dnc1FyWEdzd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFlXMWlhV1Z1ZERBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZVzFpYVdWdWREQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCTjU1OGV6bFJROURVWDdqc2hMUHV1SVRzQ3psY2dndzh0MWtQcEdOdktoRVAyTm9GSkEvc3hUdmI0bG8KMzdXQlBSQ2RMcEI5aytqZG9DcnJzRUNXdU5xalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRvellmYlVGQWlGa2hXeTB3ZUhFU2dlV1Y2WGpBS0JnZ3Foa2pPClBRUURBZ05IQURCRUFpQTlJaTNmVkF6SEZsK3JkM1BqRUdTU3cvbXJjTmFGa0E1ZjRpbmJTQW4wOEFJZ00wUmoKZjJYSDFyQkVJZUpHYWRnQ2w0b09qdFF6WndkTnlJNDBkYnJPcnBvPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:externalCA:
            f:chain: {}
          f:keyId: {}
          f:nameConstraints:
            f:permitted:
              f:dnsDomains: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:certificate: {}
          f:certificates:
            .: {}
            f:outdated: {}
            f:total: {}
          f:chain: {}
          f:conditions: {}
          f:csr: {}
          f:keyArn: {}
          f:keySHA256: {}
          f:notAfter: {}
          f:observedGeneration: {}
          f:publicKeySHA256: {}
          f:trustBundle: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:49Z"
    name: outside
    namespace: team
    uid: 5d4a6db7-10b4-490b-898b-70ba6bdcabc2
  spec:
    commonName: outside
    externalCA:
      chain: |
        -----BEGIN CERTIFICATE-----
        MIIBjDCCATOgAwIBAgIUYUdkGAB5RCeBWLAkZ/Etob3MWIswCgYIKoZIzj0EAwIw
        FDESMBAGA1UEAxMJY29ycG9yYXRlMCAXDTI2MTIzMTA5NDI0NFoYDzIxNzYxMjMx
        MTA0MjQ0WjASMRAwDgYDVQQDEwdvdXRzaWRlMFkwEwYHKoZIzj0CAQYIKoZIzj0D
        AQcDQgAEYWDDiQ+No6QsjGXWjjn1EoG32RpBouZKy4CLehbAgYetGKmHJSICdiIQ
        dEGG++nUgTPA4s5eQHmjAfbN5CyfhqNjMGEwDgYDVR0PAQH/BAQDAgEGMA8GA1Ud
        EwEB/wQFMAMBAf8wHQYDVR0OBBYEFL1OWfQOG7cZtkns05NX3CnZRWgiMB8GA1Ud
        IwQYMBaAFKMD64+m/90u4sCTxVt05g3rDe2HMAoGCCqGSM49BAMCA0cAMEQCIGVu
        a+UieoKyw8zXZZesd0S2LVQnuk8H92HNxekQPDqlAiBi+oqFUzErElUCOOcTjDm6
        JEdAsk4K0Vhvdb88Ih+qKw==
        -----END CERTIFICATE-----
        -----BEGIN CERTIFICATE-----
        MIIBbzCCARSgAwIBAgIUa3N/zuU8jyHB5IxxDyZLVraUq5kwCgYIKoZIzj0EAwIw
        FDESMBAGA1UEAxMJY29ycG9yYXRlMCAXDTI2MTIzMTA5NDI0NFoYDzIxNzYxMjMx
        MTA0MjQ0WjAUMRIwEAYDVQQDEwljb3Jwb3JhdGUwWTATBgcqhkjOPQIBBggqhkjO
        PQMBBwNCAAT4C5YqZ77wA3igesYfizUXU0MgXh9bE+om5pTDIkrni6lH+FGqhr5A
        W7eppGHgkMprIJYeINOHFuZUrdiI+fauo0IwQDAOBgNVHQ8BAf8EBAMCAQYwDwYD
        VR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUowPrj6b/3S7iwJPFW3TmDesN7YcwCgYI
        KoZIzj0EAwIDSQAwRgIhAJfpHETUp0CR3XfrAHRpBBzEvslL41QSe+G/eYVc9YTz
        AiEAtMBcj8kzGptZPOW3XyyGlTKGfSXOzkI3Jh9+551blxw=
        -----END CERTIFICATE-----
    keyId: alias/outside
    nameConstraints:
      permitted:
        dnsDomains:
        - inside.test
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJqRENDQVRPZ0F3SUJBZ0lVWVVka0dBQjVSQ2VCV0xBa1ovRXRvYjNNV0lzd0NnWUlLb1pJemowRUF3SXcKRkRFU01CQUdBMVVFQXhNSlkyOXljRzl5WVhSbE1DQVhEVEkyTVRJek1UQTVOREkwTkZvWUR6SXhOell4TWpNeApNVEEwTWpRMFdqQVNNUkF3RGdZRFZRUURFd2R2ZFhSemFXUmxNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFWVdERGlRK05vNlFzakdYV2pqbjFFb0czMlJwQm91Wkt5NENMZWhiQWdZZXRHS21ISlNJQ2RpSVEKZEVHRysrblVnVFBBNHM1ZVFIbWpBZmJONUN5ZmhxTmpNR0V3RGdZRFZSMFBBUUgvQkFRREFnRUdNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkwxT1dmUU9HN2NadGtuczA1TlgzQ25aUldnaU1COEdBMVVkCkl3UVlNQmFBRktNRDY0K20vOTB1NHNDVHhWdDA1ZzNyRGUySE1Bb0dDQ3FHU000OUJBTUNBMGNBTUVRQ0lHVnUKYStVaWVvS3l3OHpYWlplc2QwUzJMVlFudWs4SDkySE54ZWtRUERxbEFpQmkrb3FGVXpFckVsVUNPT2NUakRtNgpKRWRBc2s0SzBWaHZkYjg4SWgrcUt3PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificates:
      outdated: 0
      total: 1
    chain: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiekNDQVJTZ0F3SUJBZ0lVYTNOL3p1VThqeUhCNUl4eER5WkxWcmFVcTVrd0NnWUlLb1pJemowRUF3SXcKRkRFU01CQUdBMVVFQXhNSlkyOXljRzl5WVhSbE1DQVhEVEkyTVRJek1UQTVOREkwTkZvWUR6SXhOell4TWpNeApNVEEwTWpRMFdqQVVNUkl3RUFZRFZRUURFd2xqYjNKd2IzSmhkR1V3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPClBRTUJCd05DQUFUNEM1WXFaNzd3QTNpZ2VzWWZpelVYVTBNZ1hoOWJFK29tNXBURElrcm5pNmxIK0ZHcWhyNUEKVzdlcHBHSGdrTXBySUpZZUlOT0hGdVpVcmRpSStmYXVvMEl3UURBT0JnTlZIUThCQWY4RUJBTUNBUVl3RHdZRApWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVW93UHJqNmIvM1M3aXdKUEZXM1RtRGVzTjdZY3dDZ1lJCktvWkl6ajBFQXdJRFNRQXdSZ0loQUpmcEhFVFVwMENSM1hmckFIUnBCQnpFdnNsTDQxUVNlK0cvZVlWYzlZVHoKQWlFQXRNQmNqOGt6R3B0WlBPVzNYeXlHbFRLR2ZTWE96a0kzSmg5KzU1MWJseHc9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: the CA is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    csr: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQlBEQ0I1QUlCQURBU01SQXdEZ1lEVlFRREV3ZHZkWFJ6YVdSbE1Ga3dFd1lIS29aSXpqMENBUVlJS29aSQp6ajBEQVFjRFFnQUVZV0REaVErTm82UXNqR1hXampuMUVvRzMyUnBCb3VaS3k0Q0xlaGJBZ1lldEdLbUhKU0lDCmRpSVFkRUdHKytuVWdUUEE0czVlUUhtakFmYk41Q3lmaHFCd01HNEdDU3FHU0liM0RRRUpEakZoTUY4d0RnWUQKVlIwUEFRSC9CQVFEQWdHR01BOEdBMVVkRXdFQi93UUZNQU1CQWY4d0hRWURWUjBPQkJZRUZMMU9XZlFPRzdjWgp0a25zMDVOWDNDblpSV2dpTUIwR0ExVWRIZ0VCL3dRVE1CR2dEekFOZ2d0cGJuTnBaR1V1ZEdWemREQUtCZ2dxCmhrak9QUVFEQWdOSEFEQkVBaUFaUXZmSEppR2tlUnVxZE1MVGZXVldYa1BnbU5tKzZGWmhBN08vQXBJRFhBSWcKQkRaN3NDMUJOTFgzeXpzMkt1QllmOUpaMDJweWU4ZGdqWVc2RXJMNUpvZz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/f32d99df-f7c2-4a85-b7ef-a853002b8419
    keySHA256: 15ca8d70863146db0b19c2d5f1857b622ccfdac39d46efb6dd95be7b4ed8acf0
    notAfter: "2176-12-31T10:42:44Z"
    observedGeneration: 1
    publicKeySHA256: 15ca8d70863146db0b19c2d5f1857b622ccfdac39d46efb6dd95be7b4ed8acf0
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiekNDQVJTZ0F3SUJBZ0lVYTNOL3p1VThqeUhCNUl4eER5WkxWcmFVcTVrd0NnWUlLb1pJemowRUF3SXcKRkRFU01CQUdBMVVFQXhNSlkyOXljRzl5WVhSbE1DQVhEVEkyTVRJek1UQTVOREkwTkZvWUR6SXhOell4TWpNeApNVEEwTWpRMFdqQVVNUkl3RUFZRFZRUURFd2xqYjNKd2IzSmhkR1V3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPClBRTUJCd05DQUFUNEM1WXFaNzd3QTNpZ2VzWWZpelVYVTBNZ1hoOWJFK29tNXBURElrcm5pNmxIK0ZHcWhyNUEKVzdlcHBHSGdrTXBySUpZZUlOT0hGdVpVcmRpSStmYXVvMEl3UURBT0JnTlZIUThCQWY4RUJBTUNBUVl3RHdZRApWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVW93UHJqNmIvM1M3aXdKUEZXM1RtRGVzTjdZY3dDZ1lJCktvWkl6ajBFQXdJRFNRQXdSZ0loQUpmcEhFVFVwMENSM1hmckFIUnBCQnpFdnNsTDQxUVNlK0cvZVlWYzlZVHoKQWlFQXRNQmNqOGt6R3B0WlBPVzNYeXlHbFRLR2ZTWE96a0kzSmg5KzU1MWJseHc9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    generation: 6
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:crl: {}
          f:duration: {}
          f:renewBefore: {}
          f:trustBundle:
            f:configMapName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:keyId: {}
          f:rotation:
            .: {}
            f:retireAfter: {}
            f:signAfter: {}
      manager: e2e
      operation: Update
      time: "2026-12-31T10:42:45Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:certificate: {}
          f:certificates:
            .: {}
            f:outdated: {}
            f:total: {}
          f:conditions: {}
          f:keyArn: {}
          f:keySHA256: {}
          f:notAfter: {}
          f:observedGeneration: {}
          f:publicKeySHA256: {}
          f:retired: {}
          f:rotation:
            .: {}
            f:certificate: {}
            f:keyArn: {}
            f:keySHA256: {}
            f:signsAt: {}
            f:stagedAt: {}
          f:trustBundle: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:49Z"
    name: rotating
    namespace: team
    uid: 419ba047-9821-4d5b-9b36-84340962c7e8
  spec:
    commonName: rotating
    crl: {}
    duration: 1752000h
    keyId: arn:aws:kms:eu-west-1:111122223333:key/dce9308c-6c26-4b7f-9871-54db01689035
    renewBefore: 876000h
    rotation:
      retireAfter: 700000h
      signAfter: "2099-01-01T00:00:00Z"
    trustBundle:
      configMapName: rotating
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVWGdLOVVsQ2Y4NUU5SDdQRTZnOEszbWtaTjEwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFaFN2R2xEOE52R1JheHdlMUxBc3BxM055VUllSEhVbjdiWEV0d0c3YWpJUDJVWFZyakxCbzdPdWwKamdxM1lKN3p6b2Y4SkdZU24wTUloYVE2V1krYW9hTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk1JWldRNi83YTJzTVhVbzMyYjUvdExjRjlnTU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJRUw4Mms3a09PUDM1a0FmbWpEbVBhcTRWYUZ2R2xZWTZqUVpjK0FnUEl3cUFpQisKR3owUkNBdXdKekRXSTdvTmZxeXZJaWNhYU83akE2b1JHazBtSWdRZDhBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificates:
      outdated: 1
      total: 1
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:44Z"
      message: 'the old CA still signs; a new root is in the trust bundle and signs
        from 2099-01-01T00:00:00Z; to switch now, remove rotation.signAfter and set
        rotation.overlap: 0s. Note: an old root leaves the bundle at 2106-11-09T02:42:45Z,
        or when no certificate chains to it after that. Note: 1 of 1 certificates
        are outdated; they stay so until they are renewed; to have that done now,
        set reissue: {}'
      observedGeneration: 6
      reason: Rotating
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/f2ef362e-7f62-4f66-8fde-66e1d67d3342
    keySHA256: f7102a21af9cb13f2132a23e235c80052bb6995113aabb7ad83e0c31ea83e163
    notAfter: "2199-07-17T00:00:00Z"
    observedGeneration: 6
    publicKeySHA256: 2891b06585770c16045194f9cbc6f49a98523cf538398dac6a89177f171d243f
    retired:
    - certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWjFzSThWYUF4czVmYjh0VlZNZjVNRW5ScVYwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFK0pTWG1BdjJTeHZXSUcrOUdWa1RUcm5jZmo5VnJ3UFRERWFMOWFTY2FzME9ncjhyaVl0Z3I5cUsKTmw3ejJLTEk2Y2xld3BuMUJiSWkySHUraCt2VENxTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhYU3Y4Q1haNFY3L2c5MDNtT3ZYbG94ODI2Y01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUUN3cG5ldmFkS09EbFZyRjU0U1ZvS3JRZUtTUWppWXZPVGZBYklqb0gzMzJRSWcKVk0zd3J0NVV6c1NEa0dXQ2dObFRsMjNyRk1TUmFTYnlDaFNiSDRwYndrUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      keyArn: arn:aws:kms:eu-west-1:111122223333:key/fd2cd81a-9cfa-42bf-94dc-8ed0c8701a54
      keySHA256: 4df053445f53691ee3e4bab0600990a803f7fe3557fd3ec7dbc0491aa829eeda
      retiredAt: "2026-12-31T10:42:45Z"
      root: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWjFzSThWYUF4czVmYjh0VlZNZjVNRW5ScVYwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFK0pTWG1BdjJTeHZXSUcrOUdWa1RUcm5jZmo5VnJ3UFRERWFMOWFTY2FzME9ncjhyaVl0Z3I5cUsKTmw3ejJLTEk2Y2xld3BuMUJiSWkySHUraCt2VENxTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhYU3Y4Q1haNFY3L2c5MDNtT3ZYbG94ODI2Y01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUUN3cG5ldmFkS09EbFZyRjU0U1ZvS3JRZUtTUWppWXZPVGZBYklqb0gzMzJRSWcKVk0zd3J0NVV6c1NEa0dXQ2dObFRsMjNyRk1TUmFTYnlDaFNiSDRwYndrUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      signed: true
    rotation:
      certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWFlZbVZxNFlkLzdOUnBTRy9VZm8rYlFmZVRRd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFWERGZFRRa2JTeGdYdzYyUUo4bFEyemx2MlFoWXl4WGpoQjNRNS8zVnplK3IvMnN6NC9WVHl6WGgKUEpqNGpwcXY2Nm04eTV3cXp4OHlvekV6S3dhNkY2TkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkJMZHNzZDlUamc3MUFjNjZyQVp2VmEvUkYzY01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUURiaXhSdWZHbzV2SjdaQVBIeS95NmhIcWxTcHltbldLOG10TWxVZzBCTkhBSWcKWW01S2RnWWJzbU9ZMGhZaXNxZWx6RkNPNW5tcVQ1ZFpjOWFlVnR2UERWYz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      keyArn: arn:aws:kms:eu-west-1:111122223333:key/dce9308c-6c26-4b7f-9871-54db01689035
      keySHA256: 2891b06585770c16045194f9cbc6f49a98523cf538398dac6a89177f171d243f
      signsAt: "2099-01-01T00:00:00Z"
      stagedAt: "2026-12-31T10:42:45Z"
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVWGdLOVVsQ2Y4NUU5SDdQRTZnOEszbWtaTjEwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFaFN2R2xEOE52R1JheHdlMUxBc3BxM055VUllSEhVbjdiWEV0d0c3YWpJUDJVWFZyakxCbzdPdWwKamdxM1lKN3p6b2Y4SkdZU24wTUloYVE2V1krYW9hTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk1JWldRNi83YTJzTVhVbzMyYjUvdExjRjlnTU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJRUw4Mms3a09PUDM1a0FmbWpEbVBhcTRWYUZ2R2xZWTZqUVpjK0FnUEl3cUFpQisKR3owUkNBdXdKekRXSTdvTmZxeXZJaWNhYU83akE2b1JHazBtSWdRZDhBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQotLS0tLUJFR0lOIENFUlRJRklDQVRFLS0tLS0KTUlJQmJEQ0NBUktnQXdJQkFnSVVYWVltVnE0WWQvN05ScFNHL1VmbytiUWZlVFF3Q2dZSUtvWkl6ajBFQXdJdwpFekVSTUE4R0ExVUVBeE1JY205MFlYUnBibWN3SUJjTk9Ua3dPVEEwTURBd01EQXdXaGdQTWpFNU9UQTNNVGN3Ck1EQXdNREJhTUJNeEVUQVBCZ05WQkFNVENISnZkR0YwYVc1bk1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMEQKQVFjRFFnQUVYREZkVFFrYlN4Z1h3NjJRSjhsUTJ6bHYyUWhZeXhYamhCM1E1LzNWemUrci8yc3o0L1ZUeXpYaApQSmo0anBxdjY2bTh5NXdxeng4eW96RXpLd2E2RjZOQ01FQXdEZ1lEVlIwUEFRSC9CQVFEQWdHR01BOEdBMVVkCkV3RUIvd1FGTUFNQkFmOHdIUVlEVlIwT0JCWUVGQkxkc3NkOVRqZzcxQWM2NnJBWnZWYS9SRjNjTUFvR0NDcUcKU000OUJBTUNBMGdBTUVVQ0lRRGJpeFJ1ZkdvNXZKN1pBUEh5L3k2aEhxbFNweW1uV0s4bXRNbFVnMEJOSEFJZwpZbTVLZGdZYnNtT1kwaFlpc3FlbHpGQ081bm1xVDVkWmM5YWVWdHZQRFZjPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCi0tLS0tQkVHSU4gQ0VSVElGSUNBVEUtLS0tLQpNSUlCYkRDQ0FSS2dBd0lCQWdJVVoxc0k4VmFBeHM1ZmI4dFZWTWY1TUVuUnFWMHdDZ1lJS29aSXpqMEVBd0l3CkV6RVJNQThHQTFVRUF4TUljbTkwWVhScGJtY3dJQmNOT1Rrd09UQTBNREF3TURBd1doZ1BNakU1T1RBM01UY3cKTURBd01EQmFNQk14RVRBUEJnTlZCQU1UQ0hKdmRHRjBhVzVuTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowRApBUWNEUWdBRStKU1htQXYyU3h2V0lHKzlHVmtUVHJuY2ZqOVZyd1BUREVhTDlhU2NhczBPZ3I4cmlZdGdyOXFLCk5sN3oyS0xJNmNsZXdwbjFCYklpMkh1K2grdlRDcU5DTUVBd0RnWURWUjBQQVFIL0JBUURBZ0dHTUE4R0ExVWQKRXdFQi93UUZNQU1CQWY4d0hRWURWUjBPQkJZRUZIWFN2OENYWjRWNy9nOTAzbU92WGxveDgyNmNNQW9HQ0NxRwpTTTQ5QkFNQ0EwZ0FNRVVDSVFDd3BuZXZhZEtPRGxWckY1NFNWb0tyUWVLU1FqaVl2T1RmQWJJam9IMzMyUUlnClZNM3dydDVVenNTRGtHV0NnTmxUbDIzckZNU1JhU2J5Q2hTYkg0cGJ3a1E9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:crl:
            f:configMapName: {}
          f:duration: {}
          f:keyId: {}
          f:parentRef:
            f:kind: {}
            f:name: {}
          f:reissue: {}
          f:renewBefore: {}
          f:trustBundle:
            f:configMapName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:ancestors: {}
          f:certificate: {}
          f:certificates:
            .: {}
            f:outdated: {}
            f:total: {}
          f:chain: {}
          f:conditions: {}
          f:keyArn: {}
          f:keySHA256: {}
          f:notAfter: {}
          f:observedGeneration: {}
          f:publicKeySHA256: {}
          f:trustBundle: {}
      manager: kms-issuer
      operation: Update
      subresource: status
      time: "2026-12-31T10:42:48Z"
    name: tenant
    namespace: team
    uid: e5c77bda-b267-4d40-84a9-df2ff398eb81
  spec:
    commonName: tenant
    crl:
      configMapName: tenant
    duration: 1314000h
    keyId: alias/tenant
    parentRef:
      kind: KMSClusterIssuer
      name: company
    reissue: {}
    renewBefore: 438000h
    trustBundle:
      configMapName: tenant
  status:
    ancestors:
    - kind: KMSClusterIssuer
      name: company
      uid: 257e0d26-e81f-466a-839f-65233875b8f0
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJpakNDQVRDZ0F3SUJBZ0lVV2RmVDZVdjR3U050MjZFblpLd2JwZEF6ZXpnd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MHlOakV5TXpFeE1EUXlORE5hR0E4eU1UYzJNVEV5TkRFdwpOREkwTTFvd0VURVBNQTBHQTFVRUF4TUdkR1Z1WVc1ME1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEClFnQUVBNFIxTkxVWDZHM1B0YlBudllJd1lDaVZpS0d2MXhXY2JDc1lkcWZ4TlBRTG1LSFhUQ3NaQmFicVEyVlQKbkxXdy9ocm1jWUNTU3BXeFFyTWpWUWc3MXFOak1HRXdEZ1lEVlIwUEFRSC9CQVFEQWdHR01BOEdBMVVkRXdFQgovd1FGTUFNQkFmOHdIUVlEVlIwT0JCWUVGSGZLUzhlNm1RVUlmTitCSzh5dG44OGlaL0JMTUI4R0ExVWRJd1FZCk1CYUFGTXJQZ2wvTUdQbHJCdHhzZDF3cm9EOExXdVljTUFvR0NDcUdTTTQ5QkFNQ0EwZ0FNRVVDSUZGUVFhZ2gKZGZwL0FaK0RyTnVFUTAwdHc1TGNKOXlXU2VwQ1B0UFIwKzdOQWlFQXlLalFaM0VTYTZhdk0yOWRxbDlpaHoyQwpYUEVrdmJUYStqa2kyOUM2UnVVPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    certificates:
      outdated: 1
      total: 2
    chain: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: 'the CA is ready to sign. Note: 1 of 2 certificates are outdated; reissue
        has their Certificates issued again'
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/e93da1c1-454f-4818-8799-cfb19fc9d788
    keySHA256: 91ebfda1e0b97215a78514f1deff50ee79d7f29d3b557db7cc092ced92bafc9d
    notAfter: "2176-11-24T10:42:43Z"
    observedGeneration: 1
    publicKeySHA256: 91ebfda1e0b97215a78514f1deff50ee79d7f29d3b557db7cc092ced92bafc9d
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
