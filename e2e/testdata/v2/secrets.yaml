- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI1RENDQVlxZ0F3SUJBZ0lVWDlXU1ZwNWVXc0dZaGpGU3hUaTY1STFCTlRBd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncweU5qRXlNekV4TURReU5ESmFHQTh5TVRBMk1URXdPVEF5TkRJMApNbG93QURCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQk16SjBPZkNHYUdGcFBhaWVJTmxDMzFECjBwaUVPckhlRlJEdlROWWRhelc2UVl4NnhNUkdPYUhCSkpsSGhaRVdLUWhKaVBacVBZTUNQbEdDQlpXRG93bWoKZ2RBd2djMHdEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRks0RgpnTjdxTW1FamdYMHkyUy8ycVlKbHFsVGpNQm9HQTFVZEVRRUIvd1FRTUE2Q0RIZGxZaTV6YUc5d0xuTjJZekFmCkJnTlZIU01FR0RBV2dCUnh1enVoTFNPVDlVeElTamRiK21yMXp2bW11akJSQmdOVkhSOEVTakJJTUVhZ1JLQkMKaGtCb2RIUndPaTh2Y0d0cExuUmxjM1F2WTNKc0x6RTVOR016TURBMk9UZzBNalJpT0RsbVlXWTFPV0ppTURFMwpaV1ZpTldNd056RXpOakl3T0RndVkzSnNNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJUUNRNmxxRXNSMkxkR0JWCjYreTBHaVZCU3o3VmcyYVN4MU80YXZoaVBPVnkwZ0lnZWRkN2FQZTZxR3BJWVBUdmExdmk4eUhEV0JEYm0xL1MKckw4ZUtOZ2Fzc0k9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSU5aNnBGSE5ud0JkYk9JQWpERWVEbHpwNjJQTkovQTZWQWJvOXpvZTFyeTVvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFek1uUTU4SVpvWVdrOXFKNGcyVUxmVVBTbUlRNnNkNFZFTzlNMWgxck5icEJqSHJFeEVZNQpvY0VrbVVlRmtSWXBDRW1JOW1vOWd3SStVWUlGbFlPakNRPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: web.shop.svc
      cert-manager.io/certificate-name: internal
      cert-manager.io/common-name: ""
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSClusterIssuer
      cert-manager.io/issuer-name: open
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:42Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    name: internal
    namespace: shop
    uid: 0a5ff52a-1dc1-48a4-b208-6c5fcbcc9c24
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNEekNDQWJXZ0F3SUJBZ0lVWDRRY1FCbC84UDlEQW5nRFhEM2M4V3VyajJFd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncweU5qRXlNekV4TURReU5ERmFHQTh5TVRBMk1URXdPVEF5TkRJMApNVm93S2pFTk1Bc0dBMVVFQ2hNRVUyaHZjREVaTUJjR0ExVUVBeE1RYzJodmNDNWxlR0Z0Y0d4bExtTnZiVEJaCk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQk5qZ2tUN2RwRWdjQVo2WkFHNks5NkhWbXc0NWZreVcKRy9iVnZ1VGlqZ2lkN0hNSlVEWW0vYU4zNGpMVDVSNE1vaFU4UVlOVGhtNzkya2crRjZPZ2ZmR2pnZEV3Z2M0dwpEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRkRpSFJNYlNjMG54ClZha2dDalhwWE9BSzEvb2dNQnNHQTFVZEVRUVVNQktDRUhOb2IzQXVaWGhoYlhCc1pTNWpiMjB3SHdZRFZSMGoKQkJnd0ZvQVVjYnM3b1MwamsvVk1TRW8zVy9wcTljNzVwcm93VVFZRFZSMGZCRW93U0RCR29FU2dRb1pBYUhSMApjRG92TDNCcmFTNTBaWE4wTDJOeWJDOHhPVFJqTXpBd05qazROREkwWWpnNVptRm1OVGxpWWpBeE4yVmxZalZqCk1EY3hNell5TURnNExtTnliREFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUIwNU5mbGFNaUQ0SjNLYWJzS0tWYnAKOHdSeXp3WFNveTkzdUNDUGl0emx2UUloQUxRVy8xd01FNXVPSmNXWWJvbTdmeDJHeUVzdjRzTDdaV2cwaDdrRQpHMjM3Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSU1kR29xZXd0alBMRWdFTzhBaHY5Qm1keFRlRWdlV3pZVTN5UTYxR3BhWWxvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFMk9DUlB0MmtTQndCbnBrQWJvcjNvZFdiRGpsK1RKWWI5dFcrNU9LT0NKM3Njd2xRTmliOQpvM2ZpTXRQbEhneWlGVHhCZzFPR2J2M2FTRDRYbzZCOThRPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: shop.example.com
      cert-manager.io/certificate-name: public
      cert-manager.io/common-name: shop.example.com
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSClusterIssuer
      cert-manager.io/issuer-name: open
      cert-manager.io/subject-organizations: Shop
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:41Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/subject-organizations: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:41Z"
    name: public
    namespace: shop
    uid: eb86b66d-5c85-448b-9ae6-a9b672bf687e
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhVENDQVJDZ0F3SUJBZ0lVY0VFelpJeHJvWElqOUNMdS9HU1dnc1FyWEdzd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFlXMWlhV1Z1ZERBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZVzFpYVdWdWREQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCTjU1OGV6bFJROURVWDdqc2hMUHV1SVRzQ3psY2dndzh0MWtQcEdOdktoRVAyTm9GSkEvc3hUdmI0bG8KMzdXQlBSQ2RMcEI5aytqZG9DcnJzRUNXdU5xalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRvellmYlVGQWlGa2hXeTB3ZUhFU2dlV1Y2WGpBS0JnZ3Foa2pPClBRUURBZ05IQURCRUFpQTlJaTNmVkF6SEZsK3JkM1BqRUdTU3cvbXJjTmFGa0E1ZjRpbmJTQW4wOEFJZ00wUmoKZjJYSDFyQkVJZUpHYWRnQ2w0b09qdFF6WndkTnlJNDBkYnJPcnBvPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrakNDQVRpZ0F3SUJBZ0lVVjljYmlFaXJLLzhzeXhQcmNpSlo0S015RUJ3d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFlXMWlhV1Z1ZERBZ0Z3MHlOakV5TXpFeE1EUXlORFJhR0E4eU1UQTJNVEV3T1RBeQpOREkwTkZvd0FEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJIYkpzbmN5WFNtWmJwUnFaajArCjJnOVk1WEcxYU5MRFNNMGRrdEZERWR0eUNqYW43dkljbEhCUnVkSG1mYnQvMzVPdVVIVEFVU2d1U25RR2I3NFoKVEl1amZEQjZNQTRHQTFVZER3RUIvd1FFQXdJSGdEQU1CZ05WSFJNQkFmOEVBakFBTUIwR0ExVWREZ1FXQkJRdgppT3lZd1d6dUdRMzA5cTNSaTVsVytBWTQ3akFhQmdOVkhSRUJBZjhFRURBT2dneGhiV0pwWlc1MExuUmxjM1F3Ckh3WURWUjBqQkJnd0ZvQVU2TTJIMjFCUUloWklWc3RNSGh4RW9IbGxlbDR3Q2dZSUtvWkl6ajBFQXdJRFNBQXcKUlFJZ0FlNGplOXlaZWpVcmwwRnN4YjBhaVJ4ZFB2WjFmT0xUVzhHc2tEY1RJM2NDSVFDL1ZldnpzaDZTWVJUVgppTW1nb05Xd1VDZHdxZjd5b0xwaFg1QzVyUjlVS3c9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUlGTlVvekszbUFyS3dyOEp6T2lIZXlPWW1rN0tLRnN1MVRuUkY5aXgxeUxvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFZHNteWR6SmRLWmx1bEdwbVBUN2FEMWpsY2JWbzBzTkl6UjJTMFVNUjIzSUtOcWZ1OGh5VQpjRkc1MGVaOXUzL2ZrNjVRZE1CUktDNUtkQVp2dmhsTWl3PT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: ambient.test
      cert-manager.io/certificate-name: ambient
      cert-manager.io/common-name: ""
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSIssuer
      cert-manager.io/issuer-name: ambient
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:44Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    name: ambient
    namespace: team
    uid: 4f1f66ed-2895-4dc4-9a38-f9e668b9abba
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrRENDQVRXZ0F3SUJBZ0lVY25JN0J0QUdKMGFDTXpxWTZvZ0hKdWlBR2dvd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2RHVnVZVzUwTUNBWERUSTJNVEl6TVRFd05ESTBNMW9ZRHpJeE1EWXhNVEE1TURJMApNalF6V2pBQU1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEUWdBRUtBcmRZSHdMTkNkUjkvTUhkWHJSCnRSd2kxSnJwUFcyNHJJOGZHWE5PUkZJZUlpaWFsbzNjMDVQNnJhcCtwUk1jQWhxSVFMcDlBakdnekppVFdoa2MKTWFONk1IZ3dEZ1lEVlIwUEFRSC9CQVFEQWdlQU1Bd0dBMVVkRXdFQi93UUNNQUF3SFFZRFZSME9CQllFRk1jRAp5dTd3ZU80SGVDaS8xVUdSemZXY010QnZNQmdHQTFVZEVRRUIvd1FPTUF5Q0NtSmxiRzkzTG5SbGMzUXdId1lEClZSMGpCQmd3Rm9BVWQ4cEx4N3FaQlFoODM0RXJ6SzJmenlKbjhFc3dDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWgKQUx5eTRqWFJNWm9TaHNtTDFyOFg4SlAyQm9EMU13WGNtajUxQUkyRi9lQVJBaUVBczhXaFI5YlQ4bXZxZzI2ZQo3bHMrR3BhbERPZ0dJUkk0UVRtd1VSSDVaTlE9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0KLS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJpakNDQVRDZ0F3SUJBZ0lVV2RmVDZVdjR3U050MjZFblpLd2JwZEF6ZXpnd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MHlOakV5TXpFeE1EUXlORE5hR0E4eU1UYzJNVEV5TkRFdwpOREkwTTFvd0VURVBNQTBHQTFVRUF4TUdkR1Z1WVc1ME1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEClFnQUVBNFIxTkxVWDZHM1B0YlBudllJd1lDaVZpS0d2MXhXY2JDc1lkcWZ4TlBRTG1LSFhUQ3NaQmFicVEyVlQKbkxXdy9ocm1jWUNTU3BXeFFyTWpWUWc3MXFOak1HRXdEZ1lEVlIwUEFRSC9CQVFEQWdHR01BOEdBMVVkRXdFQgovd1FGTUFNQkFmOHdIUVlEVlIwT0JCWUVGSGZLUzhlNm1RVUlmTitCSzh5dG44OGlaL0JMTUI4R0ExVWRJd1FZCk1CYUFGTXJQZ2wvTUdQbHJCdHhzZDF3cm9EOExXdVljTUFvR0NDcUdTTTQ5QkFNQ0EwZ0FNRVVDSUZGUVFhZ2gKZGZwL0FaK0RyTnVFUTAwdHc1TGNKOXlXU2VwQ1B0UFIwKzdOQWlFQXlLalFaM0VTYTZhdk0yOWRxbDlpaHoyQwpYUEVrdmJUYStqa2kyOUM2UnVVPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUZWWnQySEduaWVKR01yZTdHang5NFg1TEJObU40bU5XT1pwV29GM0lXSy9vQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFS0FyZFlId0xOQ2RSOS9NSGRYclJ0UndpMUpycFBXMjRySThmR1hOT1JGSWVJaWlhbG8zYwowNVA2cmFwK3BSTWNBaHFJUUxwOUFqR2d6SmlUV2hrY01RPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: below.test
      cert-manager.io/certificate-name: below
      cert-manager.io/common-name: ""
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSIssuer
      cert-manager.io/issuer-name: tenant
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:43Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    name: below
    namespace: team
    uid: b2187f74-9e9a-4d66-ba53-bb10ac2e0e9a
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJrVENDQVRlZ0F3SUJBZ0lVZC9TdlJnZFJRRnlDMDNEalpWdEJ0dTNYK0FBd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MHlOakV5TXpFeE1EUXlORE5hR0E4eU1UQTJNVEV3T1RBeQpOREkwTTFvd0FEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJGWVRkbCtkdXJ4VDd2V29NYXozCjNCcUdxNUZoZ09nNDlMN1pVaXNhR1NGeFBBTXhaZ1d1MDFNbzdHUHI0dEhDVm42OTR5ZGJMMWloR3lXMlFLc08KVk4yamV6QjVNQTRHQTFVZER3RUIvd1FFQXdJSGdEQU1CZ05WSFJNQkFmOEVBakFBTUIwR0ExVWREZ1FXQkJSNQpvWEtTdE1IY0QwMXZmWTRxZDVMODVpTmZsVEFaQmdOVkhSRUJBZjhFRHpBTmdndGthWEpsWTNRdWRHVnpkREFmCkJnTlZIU01FR0RBV2dCVEt6NEpmekJqNWF3YmNiSGRjSzZBL0Mxcm1IREFLQmdncWhrak9QUVFEQWdOSUFEQkYKQWlCNCtDMnhSbzd4djRHRHd1VFE4OTBjWHhsV2h5OSt5c29ET3FFZTJLa2JhZ0loQUtHOEdmTjk3cFJBeUkyegpXSDdZMytSZCtrZTR3K1FVNFZ3SVoyR2NZaFBOCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUM3YXFHa1lNalJnK05hRnE2cDU5RFJuVFp2ckxLbkpxZ0dLM3Naak56L1BvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFVmhOMlg1MjZ2RlB1OWFneHJQZmNHb2Fya1dHQTZEajB2dGxTS3hvWklYRThBekZtQmE3VApVeWpzWSt2aTBjSldmcjNqSjFzdldLRWJKYlpBcXc1VTNRPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: direct.test
      cert-manager.io/certificate-name: direct
      cert-manager.io/common-name: ""
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSClusterIssuer
      cert-manager.io/issuer-name: company
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:43Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    name: direct
    namespace: team
    uid: 0bc0f769-5678-4f63-878a-a8ed074e19a5
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVUXloYXpzWjRPYUg1VzJSS1Z6MHhJRlhxazRZd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNISmxabWw0WldRd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEJ5WldacGVHVmtNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFQXBFRHUxOFlvYUlUZG9wektPQ2FXYUQyUEpnYzlBd0QxY2o0NVJlV0xnUnhSeTdQQ0dJRFZ4bWEKZlV0aWJoZVVCM2MzYlVPS0h4S2cxZUQ0VW1ndHRhTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk8vR2JIb1c5ZzZWVlhHejVJWXNHTGhvYlREVU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJSFdDUW1Ld3grbGhod24zKzEveHNpOHBzSnlaVHNxOG5qWG5nYUZGUnkwUEFpQnoKVXlQd2NZK0JxRm9ab3NrNTh6TDdvdDVRVlNYT01QZG5BbENHMGx0TWd3PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJwRENDQVVtZ0F3SUJBZ0lVWkJvVElaR3BSYk1mQkE0SGJySnRFZVZKNGtNd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNISmxabWw0WldRd0lCY05Nall4TWpNeE1UQTBNalF6V2hnUE1qRXdOakV4TURrdwpNalF5TkROYU1CTXhFVEFQQmdOVkJBTVRDSFJsWVcwdFlYQnBNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFTHRXWnIvQlUwdWwrYWdOcFRBRkpXd0ErcjZ5K1VPM09DRlhNU2d0alc3OE9HYjN2SkRreXpYK3MKRThWaE9KSjhNOFpaVHBuckNUdktNUkZmQzZjUWw2TjVNSGN3RGdZRFZSMFBBUUgvQkFRREFnZUFNQXdHQTFVZApFd0VCL3dRQ01BQXdIUVlEVlIwT0JCWUVGR1BkaGxxU2kzZGQ2Z3R4R2pmcHFsTGxDZm9sTUJjR0ExVWRFUVFRCk1BNkNER0Z3YVM1MFpXRnRMbk4yWXpBZkJnTlZIU01FR0RBV2dCVHZ4bXg2RnZZT2xWVnhzK1NHTEJpNGFHMHcKMURBS0JnZ3Foa2pPUFFRREFnTkpBREJHQWlFQXl0STVlK2h2QXlwSUdkUW1Eb1ZETlNIVDFIWFJVbGIwbnk3ZApiWTNXYWZFQ0lRQ085RW4ycFNpNEkwK2ZpTkRwSElJaHhiQ0psU2xDV0MySnU3bDBncmxEL0E9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUhKaWNZMVF3b1VzS05TV1hSRXM4OExvS3BsWHFJOWhlMjVaSWVadFd4dk5vQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFTHRXWnIvQlUwdWwrYWdOcFRBRkpXd0ErcjZ5K1VPM09DRlhNU2d0alc3OE9HYjN2SkRreQp6WCtzRThWaE9KSjhNOFpaVHBuckNUdktNUkZmQzZjUWx3PT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: api.team.svc
      cert-manager.io/certificate-name: prefixed
      cert-manager.io/common-name: team-api
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSClusterIssuer
      cert-manager.io/issuer-name: prefixed
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:43Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:43Z"
    name: prefixed
    namespace: team
    uid: 9bc17235-15fd-4da7-a008-3d676e9dd87a
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWjFzSThWYUF4czVmYjh0VlZNZjVNRW5ScVYwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFK0pTWG1BdjJTeHZXSUcrOUdWa1RUcm5jZmo5VnJ3UFRERWFMOWFTY2FzME9ncjhyaVl0Z3I5cUsKTmw3ejJLTEk2Y2xld3BuMUJiSWkySHUraCt2VENxTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhYU3Y4Q1haNFY3L2c5MDNtT3ZYbG94ODI2Y01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUUN3cG5ldmFkS09EbFZyRjU0U1ZvS3JRZUtTUWppWXZPVGZBYklqb0gzMzJRSWcKVk0zd3J0NVV6c1NEa0dXQ2dObFRsMjNyRk1TUmFTYnlDaFNiSDRwYndrUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJsRENDQVRxZ0F3SUJBZ0lVU3J1R3QyNHVGamhYUWFydmp4QzVmRlNRZ3Q4d0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05Nall4TWpNeE1UQTBNalExV2hnUE1qRXdOakV4TURrdwpNalF5TkRWYU1BQXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUnJiNDVRN1JNVHdWOUFXTHhVCmh1aWN5TVFJUjl1T01pZmR5WmpQQmQrNmExSWpFbWdHOTNkTUVNMkIyMG1nblpDdndMZUV3RTdsZm9YdFdTdm8KQlZ3V28zMHdlekFPQmdOVkhROEJBZjhFQkFNQ0I0QXdEQVlEVlIwVEFRSC9CQUl3QURBZEJnTlZIUTRFRmdRVQowS2hweDRGRzRjNEFMdkJWSXBQcGpFQS9RakV3R3dZRFZSMFJBUUgvQkJFd0Q0SU5jbTkwWVhScGJtY3VkR1Z6CmREQWZCZ05WSFNNRUdEQVdnQlIxMHIvQWwyZUZlLzRQZE41anIxNWFNZk51bkRBS0JnZ3Foa2pPUFFRREFnTkkKQURCRkFpQTlmbEJRZisraXJyOHoxN01yaUJZOFpSQWlkQ0hGa2loQXFySkF5dzN5aGdJaEFQbkJuYUduTUtZVwpJVUpQSFE2MVlYb0xKMHN0bzl0bHZVdXU3YnZ4K2lxOQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUpEQkRpb3RTMzlCVHduNVExbDFKK1gxYzh0VHdpc1lPekIxNkl3MkJGQVZvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFYTIrT1VPMFRFOEZmUUZpOFZJYm9uTWpFQ0VmYmpqSW4zY21ZendYZnVtdFNJeEpvQnZkMwpUQkROZ2R0Sm9KMlFyOEMzaE1CTzVYNkY3VmtyNkFWY0ZnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: rotating.test
      cert-manager.io/certificate-name: rotating
      cert-manager.io/common-name: ""
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSIssuer
      cert-manager.io/issuer-name: rotating
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:45Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:45Z"
    name: rotating
    namespace: team
    uid: bd33145e-d237-43f9-8015-c906ccac9446
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhRENDQVE2Z0F3SUJBZ0lVUnllaXcvYWg5d01MaEFEUkd6TEFmTlhlNElJd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2JHbHpkR1ZrTUNBWERUazVNRGt3TkRBd01EQXdNRm9ZRHpJeE9Ua3dOekUzTURBdwpNREF3V2pBUk1ROHdEUVlEVlFRREV3WnNhWE4wWldRd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DCkFBUXk5a1NaMG84MnVxNThrZzdhVnlxWUV4ckF0OUJhWGRZUlpINm1oTFBCa29mZWN4RHNrMUpBd01rSjBpZnMKU0poTVVsV2lVNERGUFV4WmIwMUF1V01VbzBJd1FEQU9CZ05WSFE4QkFmOEVCQU1DQVlZd0R3WURWUjBUQVFILwpCQVV3QXdFQi96QWRCZ05WSFE0RUZnUVVRd0dJeG82cEdNeGN5L2Vpd3VNN1pua3VMSmN3Q2dZSUtvWkl6ajBFCkF3SURTQUF3UlFJaEFQMUMyOUtYVFlZZ1ZDa0pCVEhnVEw3YnNQWDA1T0dyNnhUd2xVQ21heGxQQWlCSXpGVE8KcWZUKzhHdy96UFZSUlVzYUxudGZQUW5rbjFnMVFBR2FxUmRaTGc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUIwVENDQVhhZ0F3SUJBZ0lVY2EyYklWZFdoT1FTZTFvbHpMeTNiMDFrM1Zjd0NnWUlLb1pJemowRUF3SXcKRVRFUE1BMEdBMVVFQXhNR2JHbHpkR1ZrTUNBWERUSTJNVEl6TVRFd05ESTBNbG9ZRHpJeE1EWXhNVEE1TURJMApNalF5V2pBK01SQXdEZ1lEVlFRS0V3ZEZlR0Z0Y0d4bE1SQXdEZ1lEVlFRTEV3ZEdhVzVoYm1ObE1SZ3dGZ1lEClZRUURFdzlDYVd4c2FXNW5JSE5sY25acFkyVXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUWYKRzJrRXE1VFRVWEZtanMvRTFDTVF4THdhVlJtWUVNWmRDcVdtWXphOU83UGExa0M3TXVJZGI3MjdYMmZ2U2FxQgpiYTd2WnFORVBFbVBwY21jaEZvWm8zMHdlekFPQmdOVkhROEJBZjhFQkFNQ0I0QXdEQVlEVlIwVEFRSC9CQUl3CkFEQWRCZ05WSFE0RUZnUVVvNG1XT2gvbkd2TU5ycloxVzVCU2hJYkdHT2d3R3dZRFZSMFJCQlF3RW9JUVltbHMKYkdsdVp5NTBaV0Z0TG5OMll6QWZCZ05WSFNNRUdEQVdnQlJEQVlqR2pxa1l6RnpMOTZMQzR6dG1lUzRzbHpBSwpCZ2dxaGtqT1BRUURBZ05KQURCR0FpRUE2bDcrbVpucjBMdHNFNldnZXRQQ0hOVUZNL3JQRldLQ29oTkUxMHE2CnczY0NJUUNEZGM2WlUvYVh3MXR1ak9oOUZQa082YkJWWElJSGNBVWU3RE9KUE91VGpnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUNBUzNSd0pvNmp5NHQ0OFJEeWE3VE8zZkRWcWRLS2kydHpJQS9LVmdPZWVvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSHh0cEJLdVUwMUZ4Wm83UHhOUWpFTVM4R2xVWm1CREdYUXFscG1NMnZUdXoydFpBdXpMaQpIVys5dTE5bjcwbXFnVzJ1NzJhalJEeEpqNlhKbklSYUdRPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: billing.team.svc
      cert-manager.io/certificate-name: subject
      cert-manager.io/common-name: Billing service
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSClusterIssuer
      cert-manager.io/issuer-name: listed
      cert-manager.io/subject-organizationalunits: Finance
      cert-manager.io/subject-organizations: Example
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:42Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/subject-organizationalunits: {}
            f:cert-manager.io/subject-organizations: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:42Z"
    name: subject
    namespace: team
    uid: 0cdf4f88-d318-4bc2-b9f5-5d14867ea647
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiekNDQVJTZ0F3SUJBZ0lVYTNOL3p1VThqeUhCNUl4eER5WkxWcmFVcTVrd0NnWUlLb1pJemowRUF3SXcKRkRFU01CQUdBMVVFQXhNSlkyOXljRzl5WVhSbE1DQVhEVEkyTVRJek1UQTVOREkwTkZvWUR6SXhOell4TWpNeApNVEEwTWpRMFdqQVVNUkl3RUFZRFZRUURFd2xqYjNKd2IzSmhkR1V3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPClBRTUJCd05DQUFUNEM1WXFaNzd3QTNpZ2VzWWZpelVYVTBNZ1hoOWJFK29tNXBURElrcm5pNmxIK0ZHcWhyNUEKVzdlcHBHSGdrTXBySUpZZUlOT0hGdVpVcmRpSStmYXVvMEl3UURBT0JnTlZIUThCQWY4RUJBTUNBUVl3RHdZRApWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVW93UHJqNmIvM1M3aXdKUEZXM1RtRGVzTjdZY3dDZ1lJCktvWkl6ajBFQXdJRFNRQXdSZ0loQUpmcEhFVFVwMENSM1hmckFIUnBCQnpFdnNsTDQxUVNlK0cvZVlWYzlZVHoKQWlFQXRNQmNqOGt6R3B0WlBPVzNYeXlHbFRLR2ZTWE96a0kzSmg5KzU1MWJseHc9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJsRENDQVRxZ0F3SUJBZ0lVZSt3Vkhkd1d6L2EzZTVHcWZxemJOVWpLRENzd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSGIzVjBjMmxrWlRBZ0Z3MHlOakV5TXpFeE1EUXlORFJhR0E4eU1UQTJNVEV3T1RBeQpOREkwTkZvd0FEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJBRnVDYXduY1pDVWRVNGZ2Wm54ClN1cFoxNDhSQks3OW9JekNkVGluVllLOW9qWnU4ZlpvUkNVWG9VY3d4K3NhUVl2UzZlYlRhRXJGb3hVWmd2VjAKMjEramZqQjhNQTRHQTFVZER3RUIvd1FFQXdJSGdEQU1CZ05WSFJNQkFmOEVBakFBTUIwR0ExVWREZ1FXQkJRdgpwUDhwNXlxRmpyZzZJb2wybE45Sm1xYVQ5akFjQmdOVkhSRUJBZjhFRWpBUWdnNWxiSE5sZDJobGNtVXVkR1Z6CmREQWZCZ05WSFNNRUdEQVdnQlM5VGxuMERodTNHYlpKN05PVFY5d3AyVVZvSWpBS0JnZ3Foa2pPUFFRREFnTkkKQURCRkFpRUFvT3N1SHpRblRBSHR3aTJ1OUhvM1ZHYWpyRVdzZ2hUM3ZLMjlnYmlJWnF3Q0lBWVhpbkpMK09tagpIVlpRVzFVYUdJOU1EVFowRllSTGsveWFnbWMwYzdITAotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCi0tLS0tQkVHSU4gQ0VSVElGSUNBVEUtLS0tLQpNSUlCakRDQ0FUT2dBd0lCQWdJVVlVZGtHQUI1UkNlQldMQWtaL0V0b2IzTVdJc3dDZ1lJS29aSXpqMEVBd0l3CkZERVNNQkFHQTFVRUF4TUpZMjl5Y0c5eVlYUmxNQ0FYRFRJMk1USXpNVEE1TkRJME5Gb1lEekl4TnpZeE1qTXgKTVRBME1qUTBXakFTTVJBd0RnWURWUVFERXdkdmRYUnphV1JsTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowRApBUWNEUWdBRVlXRERpUStObzZRc2pHWFdqam4xRW9HMzJScEJvdVpLeTRDTGVoYkFnWWV0R0ttSEpTSUNkaUlRCmRFR0crK25VZ1RQQTRzNWVRSG1qQWZiTjVDeWZocU5qTUdFd0RnWURWUjBQQVFIL0JBUURBZ0VHTUE4R0ExVWQKRXdFQi93UUZNQU1CQWY4d0hRWURWUjBPQkJZRUZMMU9XZlFPRzdjWnRrbnMwNU5YM0NuWlJXZ2lNQjhHQTFVZApJd1FZTUJhQUZLTUQ2NCttLzkwdTRzQ1R4VnQwNWczckRlMkhNQW9HQ0NxR1NNNDlCQU1DQTBjQU1FUUNJR1Z1CmErVWllb0t5dzh6WFpaZXNkMFMyTFZRbnVrOEg5MkhOeGVrUVBEcWxBaUJpK29xRlV6RXJFbFVDT09jVGpEbTYKSkVkQXNrNEswVmh2ZGI4OEloK3FLdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSU9NZXIyT0c5Mll1MUk0cTJFZmtOaXArTk43TGpiMmxDQ29TcHU1R3M2NHdvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFQVc0SnJDZHhrSlIxVGgrOW1mRks2bG5YanhFRXJ2MmdqTUoxT0tkVmdyMmlObTd4OW1oRQpKUmVoUnpESDZ4cEJpOUxwNXROb1NzV2pGUm1DOVhUYlh3PT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  kind: Secret
  metadata:
    annotations:
      cert-manager.io/alt-names: elsewhere.test
      cert-manager.io/certificate-name: unconstrained
      cert-manager.io/common-name: ""
      cert-manager.io/ip-sans: ""
      cert-manager.io/issuer-group: cert-manager.skyscanner.net
      cert-manager.io/issuer-kind: KMSIssuer
      cert-manager.io/issuer-name: outside
      cert-manager.io/uri-sans: ""
    creationTimestamp: "2026-12-31T10:42:44Z"
    labels:
      controller.cert-manager.io/fao: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations:
            f:cert-manager.io/alt-names: {}
            f:cert-manager.io/certificate-name: {}
            f:cert-manager.io/common-name: {}
            f:cert-manager.io/ip-sans: {}
            f:cert-manager.io/issuer-group: {}
            f:cert-manager.io/issuer-kind: {}
            f:cert-manager.io/issuer-name: {}
            f:cert-manager.io/uri-sans: {}
          f:labels:
            f:controller.cert-manager.io/fao: {}
        f:type: {}
      manager: cert-manager-certificates-issuing
      operation: Apply
      time: "2026-12-31T10:42:44Z"
    name: unconstrained
    namespace: team
    uid: 8e3257cb-070f-4833-8739-2800bbd243c3
  type: kubernetes.io/tls
