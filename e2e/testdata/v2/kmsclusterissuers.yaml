- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSClusterIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:crl: {}
          f:duration: {}
          f:keyId: {}
          f:policy:
            f:allowedChildren: {}
            f:allowedDNSNames: {}
          f:renewBefore: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:43Z"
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
      time: "2026-12-31T10:42:48Z"
    name: company
    uid: 257e0d26-e81f-466a-839f-65233875b8f0
  spec:
    commonName: company
    crl: {}
    duration: 1752000h
    keyId: arn:aws:kms:eu-west-1:111122223333:key/1dc3884a-0482-4bac-890e-e9d78f6321e4
    policy:
      allowedChildren:
      - team/tenant
      allowedDNSNames:
      - '**.test'
    renewBefore: 876000h
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificates:
      outdated: 1
      total: 3
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:43Z"
      message: 'the CA is ready to sign. Note: 1 of 3 certificates are outdated; they
        stay so until they are renewed; to have that done now, set reissue: {}'
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/1dc3884a-0482-4bac-890e-e9d78f6321e4
    keySHA256: f937ea381bfbdd1f248757c5dcc6b6c6b1a182364417e9b304c65fdd684920da
    notAfter: "2199-07-17T00:00:00Z"
    observedGeneration: 1
    publicKeySHA256: f937ea381bfbdd1f248757c5dcc6b6c6b1a182364417e9b304c65fdd684920da
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSClusterIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:duration: {}
          f:keyId: {}
          f:policy:
            f:allowedDNSNames: {}
          f:renewBefore: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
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
      time: "2026-12-31T10:42:48Z"
    name: listed
    uid: 8d30fb14-4e70-474d-b38b-d3b5ea18c235
  spec:
    commonName: listed
    duration: 1752000h
    keyId: arn:aws:kms:eu-west-1:111122223333:key/121ec201-8209-42ae-b2fa-30b37083912c
    policy:
      allowedDNSNames:
      - '*.{namespace}.svc'
    renewBefore: 876000h
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhRENDQVE2Z0F3SUJBZ0lVUnllaXcvYWg5d01MaEFEUkd6TEFmTlhlNElJd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2JHbHpkR1ZrTUNBWERUazVNRGt3TkRBd01EQXdNRm9ZRHpJeE9Ua3dOekUzTURBdwpNREF3V2pBUk1ROHdEUVlEVlFRREV3WnNhWE4wWldRd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DCkFBUXk5a1NaMG84MnVxNThrZzdhVnlxWUV4ckF0OUJhWGRZUlpINm1oTFBCa29mZWN4RHNrMUpBd01rSjBpZnMKU0poTVVsV2lVNERGUFV4WmIwMUF1V01VbzBJd1FEQU9CZ05WSFE4QkFmOEVCQU1DQVlZd0R3WURWUjBUQVFILwpCQVV3QXdFQi96QWRCZ05WSFE0RUZnUVVRd0dJeG82cEdNeGN5L2Vpd3VNN1pua3VMSmN3Q2dZSUtvWkl6ajBFCkF3SURTQUF3UlFJaEFQMUMyOUtYVFlZZ1ZDa0pCVEhnVEw3YnNQWDA1T0dyNnhUd2xVQ21heGxQQWlCSXpGVE8KcWZUKzhHdy96UFZSUlVzYUxudGZQUW5rbjFnMVFBR2FxUmRaTGc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    certificates:
      outdated: 0
      total: 1
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the CA is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/121ec201-8209-42ae-b2fa-30b37083912c
    keySHA256: 86641c30fdd17ff3aaa68d7314ccadf817de4dfe308f4642a7e19c91eb3310b1
    notAfter: "2199-07-17T00:00:00Z"
    observedGeneration: 1
    publicKeySHA256: 86641c30fdd17ff3aaa68d7314ccadf817de4dfe308f4642a7e19c91eb3310b1
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhRENDQVE2Z0F3SUJBZ0lVUnllaXcvYWg5d01MaEFEUkd6TEFmTlhlNElJd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2JHbHpkR1ZrTUNBWERUazVNRGt3TkRBd01EQXdNRm9ZRHpJeE9Ua3dOekUzTURBdwpNREF3V2pBUk1ROHdEUVlEVlFRREV3WnNhWE4wWldRd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DCkFBUXk5a1NaMG84MnVxNThrZzdhVnlxWUV4ckF0OUJhWGRZUlpINm1oTFBCa29mZWN4RHNrMUpBd01rSjBpZnMKU0poTVVsV2lVNERGUFV4WmIwMUF1V01VbzBJd1FEQU9CZ05WSFE4QkFmOEVCQU1DQVlZd0R3WURWUjBUQVFILwpCQVV3QXdFQi96QWRCZ05WSFE0RUZnUVVRd0dJeG82cEdNeGN5L2Vpd3VNN1pua3VMSmN3Q2dZSUtvWkl6ajBFCkF3SURTQUF3UlFJaEFQMUMyOUtYVFlZZ1ZDa0pCVEhnVEw3YnNQWDA1T0dyNnhUd2xVQ21heGxQQWlCSXpGVE8KcWZUKzhHdy96UFZSUlVzYUxudGZQUW5rbjFnMVFBR2FxUmRaTGc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSClusterIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:41Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:crl:
            f:configMapName: {}
            f:url: {}
          f:duration: {}
          f:keyId: {}
          f:podCertificates: {}
          f:renewBefore: {}
          f:trustBundle:
            f:configMapName: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:41Z"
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
      time: "2026-12-31T10:42:48Z"
    name: open
    uid: 63e60872-9d47-41db-80da-d3b090fc8134
  spec:
    commonName: open
    crl:
      configMapName: open-crl
      url: http://pki.test
    duration: 1752000h
    keyId: alias/open
    podCertificates: {}
    renewBefore: 876000h
    trustBundle:
      configMapName: open-roots
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificates:
      outdated: 2
      total: 4
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:41Z"
      message: 'the CA is ready to sign. Note: podCertificates has no effect, since
        this cluster does not serve PodCertificateRequests; they need Kubernetes 1.37,
        or from 1.34 the feature gate PodCertificateRequest and their API in --runtime-config.
        Note: 2 of 4 certificates are outdated; they stay so until they are renewed;
        to have that done now, set reissue: {}'
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-31T10:42:41Z"
      message: podCertificates has no effect, since this cluster does not serve PodCertificateRequests;
        they need Kubernetes 1.37, or from 1.34 the feature gate PodCertificateRequest
        and their API in --runtime-config
      observedGeneration: 1
      reason: PodCertificatesUnavailable
      status: "True"
      type: Stalled
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/feeb3212-edc7-4a2a-bdd1-94bdab6ea0db
    keySHA256: 1bace2e2643eba9e93bbc02a5ca072392ff10dc2d5b3bc94263daad7dacfd4f1
    notAfter: "2199-07-17T00:00:00Z"
    observedGeneration: 1
    publicKeySHA256: 1bace2e2643eba9e93bbc02a5ca072392ff10dc2d5b3bc94263daad7dacfd4f1
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
- apiVersion: cert-manager.skyscanner.net/v1alpha1
  kind: KMSClusterIssuer
  metadata:
    creationTimestamp: "2026-12-31T10:42:42Z"
    generation: 1
    managedFields:
    - apiVersion: cert-manager.skyscanner.net/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:commonName: {}
          f:duration: {}
          f:keyId: {}
          f:policy:
            f:allowedCommonNames: {}
            f:allowedDNSNames: {}
          f:renewBefore: {}
      manager: e2e
      operation: Apply
      time: "2026-12-31T10:42:42Z"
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
      time: "2026-12-31T10:42:48Z"
    name: prefixed
    uid: d2a6a4e6-bb54-4099-a60b-5e711d5a8cb6
  spec:
    commonName: prefixed
    duration: 1752000h
    keyId: arn:aws:kms:eu-west-1:111122223333:key/fc2f3972-82f8-474d-8741-312a7e541a12
    policy:
      allowedCommonNames:
      - '{namespace}-*'
      allowedDNSNames:
      - '*.{namespace}.svc'
    renewBefore: 876000h
  status:
    certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVUXloYXpzWjRPYUg1VzJSS1Z6MHhJRlhxazRZd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNISmxabWw0WldRd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEJ5WldacGVHVmtNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFQXBFRHUxOFlvYUlUZG9wektPQ2FXYUQyUEpnYzlBd0QxY2o0NVJlV0xnUnhSeTdQQ0dJRFZ4bWEKZlV0aWJoZVVCM2MzYlVPS0h4S2cxZUQ0VW1ndHRhTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk8vR2JIb1c5ZzZWVlhHejVJWXNHTGhvYlREVU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJSFdDUW1Ld3grbGhod24zKzEveHNpOHBzSnlaVHNxOG5qWG5nYUZGUnkwUEFpQnoKVXlQd2NZK0JxRm9ab3NrNTh6TDdvdDVRVlNYT01QZG5BbENHMGx0TWd3PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    certificates:
      outdated: 0
      total: 1
    conditions:
    - lastTransitionTime: "2026-12-31T10:42:42Z"
      message: the CA is ready to sign
      observedGeneration: 1
      reason: Issued
      status: "True"
      type: Ready
    keyArn: arn:aws:kms:eu-west-1:111122223333:key/fc2f3972-82f8-474d-8741-312a7e541a12
    keySHA256: b0cba7850ead23ba6d610c2dd1ce98df5c3ce5453b1fc7735a879c4f77a7fd63
    notAfter: "2199-07-17T00:00:00Z"
    observedGeneration: 1
    publicKeySHA256: b0cba7850ead23ba6d610c2dd1ce98df5c3ce5453b1fc7735a879c4f77a7fd63
    trustBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVUXloYXpzWjRPYUg1VzJSS1Z6MHhJRlhxazRZd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNISmxabWw0WldRd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEJ5WldacGVHVmtNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFQXBFRHUxOFlvYUlUZG9wektPQ2FXYUQyUEpnYzlBd0QxY2o0NVJlV0xnUnhSeTdQQ0dJRFZ4bWEKZlV0aWJoZVVCM2MzYlVPS0h4S2cxZUQ0VW1ndHRhTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk8vR2JIb1c5ZzZWVlhHejVJWXNHTGhvYlREVU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJSFdDUW1Ld3grbGhod24zKzEveHNpOHBzSnlaVHNxOG5qWG5nYUZGUnkwUEFpQnoKVXlQd2NZK0JxRm9ab3NrNTh6TDdvdDVRVlNYT01QZG5BbENHMGx0TWd3PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
