- apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBajCCARCgAwIBAgIUZsG+Cux+bvg2BKAoW54eKc471LwwCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAxMHZGVsZXRlZDAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAw
      MDAwMFowEjEQMA4GA1UEAxMHZGVsZXRlZDBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABK7kQxPxuCoxW7fSGmdWa+GCUVprM8so9NYaWXbj1CC+pnMruzgqq39Gl6Q7
      z5eNDszBpBt/6AOS0VmVBRbmAMijQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMB
      Af8EBTADAQH/MB0GA1UdDgQWBBTxavFiWtf99bYfyGCsWuJB7g+dhTAKBggqhkjO
      PQQDAgNIADBFAiBE9m0KGVYWmQXFz6xCUihTCCov5P1p8fxb1SXdISSCjwIhAIq1
      ad1HoSlz6m1OkviG7rNUIyhUfDdeTPv5YLyIeIZX
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBajCCARCgAwIBAgIUcy9WWJGJXf08nsyXetdKauXj3lwwCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAxMHZGVsZXRlZDAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAw
      MDAwMFowEjEQMA4GA1UEAxMHZGVsZXRlZDBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABCyaO0AuG2HyQIsLF2CZU37lCura97GMJPn7hD+UXo0SPer8QLzs3qRsCS6m
      Io1lC5anFZDkdYSaPnYqAK+ItpujQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMB
      Af8EBTADAQH/MB0GA1UdDgQWBBT7CyFvgkEJkC394pi6q68hPoEdgDAKBggqhkjO
      PQQDAgNIADBFAiEAgmQTtmYbNDrWRHkQQDsU+8oVdEFO6T1WZJyKR8+qljwCIAy/
      Ry/82sbeRDqO8HQ8CZLZKhSRVvPoSE7DbUW3PCV2
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBaTCCARCgAwIBAgIUdlawTDinSNGCN3CrFiINxboq6GAwCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAxMHZGVsZXRlZDAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAw
      MDAwMFowEjEQMA4GA1UEAxMHZGVsZXRlZDBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABJuGX75XutCO6CvsbGBK9H8gIdgVcwJq5CeQR49v42KSBRdPE5RR0hrSiF5W
      +DXCmcEBBottihMfUi+iuVm+f7OjQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMB
      Af8EBTADAQH/MB0GA1UdDgQWBBT3gC7CInj3K9DJoNl8QcUQ4ewNPTAKBggqhkjO
      PQQDAgNHADBEAiAXCa5tVscrzCAW449RZGrDNKvQ9bsn+oeuFawpoxJyLQIgL1OO
      GnGpm6pvAQSBk3fxBVvzso7Zdtx5ILq+OWkvJ9Y=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      cert-manager.skyscanner.net/issuer: KMSClusterIssuer/deleted
      cert-manager.skyscanner.net/keyring: '{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhakNDQVJDZ0F3SUJBZ0lVWnNHK0N1eCtidmcyQktBb1c1NGVLYzQ3MUx3d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFpHVnNaWFJsWkRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhaR1ZzWlhSbFpEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCSzdrUXhQeHVDb3hXN2ZTR21kV2ErR0NVVnByTThzbzlOWWFXWGJqMUNDK3BuTXJ1emdxcTM5R2w2UTcKejVlTkRzekJwQnQvNkFPUzBWbVZCUmJtQU1palFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlR4YXZGaVd0Zjk5YllmeUdDc1d1SkI3ZytkaFRBS0JnZ3Foa2pPClBRUURBZ05JQURCRkFpQkU5bTBLR1ZZV21RWEZ6NnhDVWloVENDb3Y1UDFwOGZ4YjFTWGRJU1NDandJaEFJcTEKYWQxSG9TbHo2bTFPa3ZpRzdyTlVJeWhVZkRkZVRQdjVZTHlJZUlaWAotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/c6cacf48-ff1f-4110-9235-8b8e21d8d4ac","notAfter":"2199-07-17T00:00:00Z","rotation":{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhakNDQVJDZ0F3SUJBZ0lVY3k5V1dKR0pYZjA4bnN5WGV0ZEthdVhqM2x3d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFpHVnNaWFJsWkRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhaR1ZzWlhSbFpEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQ3lhTzBBdUcySHlRSXNMRjJDWlUzN2xDdXJhOTdHTUpQbjdoRCtVWG8wU1BlcjhRTHpzM3FSc0NTNm0KSW8xbEM1YW5GWkRrZFlTYVBuWXFBSytJdHB1alFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlQ3Q3lGdmdrRUprQzM5NHBpNnE2OGhQb0VkZ0RBS0JnZ3Foa2pPClBRUURBZ05JQURCRkFpRUFnbVFUdG1ZYk5EcldSSGtRUURzVSs4b1ZkRUZPNlQxV1pKeUtSOCtxbGp3Q0lBeS8KUnkvODJzYmVSRHFPOEhROENaTFpLaFNSVnZQb1NFN0RiVVczUENWMgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/30fa107c-9cb4-4146-bd98-0ce34df3b02f","stagedAt":"2026-12-31T10:42:47Z","signsAt":"2099-01-01T00:00:00Z"},"retired":[{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhVENDQVJDZ0F3SUJBZ0lVZGxhd1REaW5TTkdDTjNDckZpSU54Ym9xNkdBd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFpHVnNaWFJsWkRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhaR1ZzWlhSbFpEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCSnVHWDc1WHV0Q082Q3ZzYkdCSzlIOGdJZGdWY3dKcTVDZVFSNDl2NDJLU0JSZFBFNVJSMGhyU2lGNVcKK0RYQ21jRUJCb3R0aWhNZlVpK2l1Vm0rZjdPalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlQzZ0M3Q0luajNLOURKb05sOFFjVVE0ZXdOUFRBS0JnZ3Foa2pPClBRUURBZ05IQURCRUFpQVhDYTV0VnNjcnpDQVc0NDlSWkdyRE5LdlE5YnNuK29ldUZhd3BveEp5TFFJZ0wxT08KR25HcG02cHZBUVNCazNmeEJWdnpzbzdaZHR4NUlMcStPV2t2SjlZPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==","root":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhVENDQVJDZ0F3SUJBZ0lVZGxhd1REaW5TTkdDTjNDckZpSU54Ym9xNkdBd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFpHVnNaWFJsWkRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhaR1ZzWlhSbFpEQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCSnVHWDc1WHV0Q082Q3ZzYkdCSzlIOGdJZGdWY3dKcTVDZVFSNDl2NDJLU0JSZFBFNVJSMGhyU2lGNVcKK0RYQ21jRUJCb3R0aWhNZlVpK2l1Vm0rZjdPalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlQzZ0M3Q0luajNLOURKb05sOFFjVVE0ZXdOUFRBS0JnZ3Foa2pPClBRUURBZ05IQURCRUFpQVhDYTV0VnNjcnpDQVc0NDlSWkdyRE5LdlE5YnNuK29ldUZhd3BveEp5TFFJZ0wxT08KR25HcG02cHZBUVNCazNmeEJWdnpzbzdaZHR4NUlMcStPV2t2SjlZPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/7bd344af-ddf5-4c63-b3a2-ec49a5235a7a","signed":true,"retiredAt":"2026-12-31T10:42:47Z"}]}'
    creationTimestamp: "2026-12-31T10:42:47Z"
    labels:
      app.kubernetes.io/managed-by: kms-issuer
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.skyscanner.net/issuer: {}
            f:cert-manager.skyscanner.net/keyring: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:47Z"
    name: deleted
    namespace: kms-issuer
    uid: bb199aad-3815-4859-bd43-1aa54026f80d
- apiVersion: v1
  binaryData:
    crl.der: MIIBOjCB4QIBATAKBggqhkjOPQQDAjAPMQ0wCwYDVQQDEwRvcGVuFw0yNjEyMzExMDM3NDJaFw0yNzAxMDcxMDQyNDJaMGowMwIUUBWVjbDqajAbvqdby43O4x7SsqUXDTI2MTIzMTEwMzc0MlowDDAKBgNVHRUEAwoBATAzAhRUFg8VY19y+pO3JIB0YdzFQNotexcNMjYxMjMxMTAzNzQyWjAMMAoGA1UdFQQDCgEEoDUwMzAfBgNVHSMEGDAWgBRxuzuhLSOT9UxISjdb+mr1zvmmujAQBgNVHRQECQIHBmPrrtYsgTAKBggqhkjOPQQDAgNIADBFAiB2LxlkP3XRKqLzD3efe4U8Ccj0NNDznfavZAR0O+9GzQIhAPQ30NGtAzzexomvf7UuZT7dDWWeCsR7Tcy1aCY3rl2P
    notes.der: MEAwOjAjAgUBAWpXogQIjZAB0yxqcD0EEKIPjf9U6omzM+MwZpMLizQwEwIFAQFqV6IECI2QAdMsanA9BAAwADAA
  data:
    header.json: '{"caNotAfter":7243603200,"publicKeySHA256":"1bace2e2643eba9e93bbc02a5ca072392ff10dc2d5b3bc94263daad7dacfd4f1","revision":2,"signedAt":1798713762,"signedBy":"63e60872-9d47-41db-80da-d3b090fc8134"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:41Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:42Z"
    name: kms-issuer-crl-194c300698424b89faf59bb017eeb5c071362088
    namespace: kms-issuer
    uid: 7c5ab136-3705-4182-bf01-4e3173c94d04
- apiVersion: v1
  binaryData:
    crl.der: MIHOMHUCAQEwCgYIKoZIzj0EAwIwDzENMAsGA1UEAxMEZ29uZRcNMjYxMjMxMTAzNzQ2WhcNMjcwMTA3MTA0MjQ2WqA1MDMwHwYDVR0jBBgwFoAUhLfO+MjuG3Na2AqIuXROHixlz5IwEAYDVR0UBAkCBwZj668TNYAwCgYIKoZIzj0EAwIDSQAwRgIhAJi7XwpwT+es9qB+hXEsJeep9m7KzR4fMUA4Z7QEhYL3AiEAj3Ruw5cCaPjQIRFJ37LiHvXds0jRFsvF+noETLnpyxA=
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"namespace":"team","publicKeySHA256":"6d99a2cd3ca2d2c19543fcf8f960eac6ca14568b151c12ac8c36352aaf3fe46e","revision":0,"signedAt":1798713766,"signedBy":"0abd0eed-28ac-4704-9e8f-e948b96f4240"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:46Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:46Z"
    name: kms-issuer-crl-1a8c2bd9f0c562baf0d16b0a7e28e1aed730a587
    namespace: kms-issuer
    uid: bcc9aab6-f0ab-41a7-9fbb-ec67c5e5402d
- apiVersion: v1
  binaryData:
    crl.der: MIHQMHgCAQEwCgYIKoZIzj0EAwIwEjEQMA4GA1UEAxMHZGVsZXRlZBcNMjYxMjMxMTAzNzQ3WhcNMjcwMTA3MTA0MjQ3WqA1MDMwHwYDVR0jBBgwFoAU94AuwiJ49yvQyaDZfEHFEOHsDT0wEAYDVR0UBAkCBwZj668id8AwCgYIKoZIzj0EAwIDSAAwRQIhAJ8M6bZoy2pndleDNGhuCT786TnYTENUgGnsceZcYnHtAiBFRdfyHBII3GvIDXjS2YosyZbHk9+2jADgJsRLem7ugA==
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"publicKeySHA256":"d8f644aaf4d35880efe9a45386ef11cc4af8e7e2ba1197fce0eec9dbb6805084","revision":0,"signedAt":1798713767,"signedBy":"c3983dc3-5fb9-407a-95de-db3a4b7d7cf7"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:47Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:47Z"
    name: kms-issuer-crl-2ea6a73b7b5998dda5d7be875df5bc6c8ffa2129
    namespace: kms-issuer
    uid: a610c0cb-73b1-4809-a8c6-5ea8c6ed2a39
- apiVersion: v1
  binaryData:
    crl.der: MIHNMHUCAQEwCgYIKoZIzj0EAwIwDzENMAsGA1UEAxMEZ29uZRcNMjYxMjMxMTAzNzQ2WhcNMjcwMTA3MTA0MjQ2WqA1MDMwHwYDVR0jBBgwFoAUpbHmRhtTl7H697WjiZzzL2eDHrgwEAYDVR0UBAkCBwZj668TNYAwCgYIKoZIzj0EAwIDSAAwRQIgTlcrJb0kuxb9DqHrcl2GZQmYOfVnOceZVgSChlYFeF4CIQDq19lAue7YglTYq/JEztLifpRk1zWKzMIjaBYu4dFfMQ==
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"namespace":"team","publicKeySHA256":"ded508c6973adaf884b8d42ccd959cc01a61e8efd91a0c749e2f399a963a9e29","revision":0,"signedAt":1798713766,"signedBy":"0abd0eed-28ac-4704-9e8f-e948b96f4240"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:46Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:46Z"
    name: kms-issuer-crl-3519056f8ac48d80837eee3ce2855aa551c0976f
    namespace: kms-issuer
    uid: 38865d77-f0cf-495c-bdb7-c24e1c90fbdd
- apiVersion: v1
  binaryData:
    crl.der: MIHRMHgCAQEwCgYIKoZIzj0EAwIwEjEQMA4GA1UEAxMHY29tcGFueRcNMjYxMjMxMTAzNzQzWhcNMjcwMTA3MTA0MjQzWqA1MDMwHwYDVR0jBBgwFoAUys+CX8wY+WsG3Gx3XCugPwta5hwwEAYDVR0UBAkCBwZj667lbsAwCgYIKoZIzj0EAwIDSQAwRgIhAOyjmgMQHKEA/06Qa0VETSjl/s5Zag7ZP7wHVcplzKxAAiEAkeRmMrfvabTxyNeBPsdEnFOsEpHFOnwU8pyluxzdgdo=
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"publicKeySHA256":"f937ea381bfbdd1f248757c5dcc6b6c6b1a182364417e9b304c65fdd684920da","revision":0,"signedAt":1798713763,"signedBy":"257e0d26-e81f-466a-839f-65233875b8f0"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:43Z"
    name: kms-issuer-crl-38200d9406cfa6ccb9364e3c2d90a04a2b9a9f7b
    namespace: kms-issuer
    uid: 3fd80a30-863c-44af-9803-b02c574b30aa
- apiVersion: v1
  binaryData:
    crl.der: MIIBBzCBrgIBATAKBggqhkjOPQQDAjARMQ8wDQYDVQQDEwZ0ZW5hbnQXDTI2MTIzMTEwMzc0NFoXDTI3MDEwNzEwNDI0NFowNTAzAhREZWFjHOXtItYOsNC7IjK/KcgRRBcNMjYxMjMxMTAzNzQ0WjAMMAoGA1UdFQQDCgEJoDUwMzAfBgNVHSMEGDAWgBR3ykvHupkFCHzfgSvMrZ/PImfwSzAQBgNVHRQECQIHBmPrrvSxADAKBggqhkjOPQQDAgNIADBFAiBcvQvLdC/6z6glegA0QW1T3MQFSRXayLaWFX6ORBmhowIhAM9ypPZZ1YwL0yXI2UE5n6081fI2xky3g8ktqOTzA04p
    notes.der: MBMwDTALAgUBAWpXpAQABAAwADAA
  data:
    header.json: '{"caNotAfter":6529113763,"namespace":"team","publicKeySHA256":"91ebfda1e0b97215a78514f1deff50ee79d7f29d3b557db7cc092ced92bafc9d","revision":1,"signedAt":1798713764,"signedBy":"e5c77bda-b267-4d40-84a9-df2ff398eb81"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:43Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:44Z"
    name: kms-issuer-crl-921ed2544aea3f23509309992db268b5a08a05d6
    namespace: kms-issuer
    uid: ae09310b-4625-4560-8793-c21a52e7918d
- apiVersion: v1
  binaryData:
    crl.der: MIHRMHgCAQEwCgYIKoZIzj0EAwIwEjEQMA4GA1UEAxMHZGVsZXRlZBcNMjYxMjMxMTAzNzQ3WhcNMjcwMTA3MTA0MjQ3WqA1MDMwHwYDVR0jBBgwFoAU+wshb4JBCZAt/eKYuquvIT6BHYAwEAYDVR0UBAkCBwZj668id8AwCgYIKoZIzj0EAwIDSQAwRgIhAN7hiRjvePvtWOu/w9mxLS98X/BGm4DZUDeeis6EP5e/AiEA2Nv6enu+lkAUBJHoSo5XZaND/a/PQrCFXBMOzxVLuik=
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"publicKeySHA256":"9d4798ccbc47ef15adcb77ab4e630abac2d0c284b1585c433e0dc4379046b8f4","revision":0,"signedAt":1798713767,"signedBy":"c3983dc3-5fb9-407a-95de-db3a4b7d7cf7"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:47Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:47Z"
    name: kms-issuer-crl-a8b9e0571ce85cbac05c0f6cbfb674c02a2cfbac
    namespace: kms-issuer
    uid: 4103c654-1610-4198-83d6-1643e94f5795
- apiVersion: v1
  binaryData:
    crl.der: MIHNMHUCAQEwCgYIKoZIzj0EAwIwDzENMAsGA1UEAxMEZ29uZRcNMjYxMjMxMTAzNzQ2WhcNMjcwMTA3MTA0MjQ2WqA1MDMwHwYDVR0jBBgwFoAU/HDkZ6a7Po7SNRvJQYXLsaUHlXcwEAYDVR0UBAkCBwZj668TNYAwCgYIKoZIzj0EAwIDSAAwRQIgDGCUCJZwgblP0qPSnETQuLAmN4JtaE5sp/0NfkmnMcECIQCQMoqEKod5VTvDeHGiju+hIqGDxGMOhuRTDBA3Yblo5g==
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"namespace":"team","publicKeySHA256":"f293b2284cb210601b35effb00a662ea379dccf3b5245fc5656a662efede74fb","revision":0,"signedAt":1798713766,"signedBy":"0abd0eed-28ac-4704-9e8f-e948b96f4240"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:46Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:46Z"
    name: kms-issuer-crl-d1b76742fa93a5336ae1d243946171c4b8bfc482
    namespace: kms-issuer
    uid: e8fe8ee6-15cb-4f69-824f-a4f703dafd38
- apiVersion: v1
  binaryData:
    crl.der: MIHPMHgCAQEwCgYIKoZIzj0EAwIwEjEQMA4GA1UEAxMHZGVsZXRlZBcNMjYxMjMxMTAzNzQ3WhcNMjcwMTA3MTA0MjQ3WqA1MDMwHwYDVR0jBBgwFoAU8WrxYlrX/fW2H8hgrFriQe4PnYUwEAYDVR0UBAkCBwZj668id8AwCgYIKoZIzj0EAwIDRwAwRAIgA+ldyl7CE6qVyTpLcJM3NA9/sUk/72JPAY3AY585FykCIHyJcV7T7XNeyhOVlAGOoTEyGxHADbsWcRSHuS3rgvQv
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"publicKeySHA256":"bcfe34d107fac5cfbc57eeea1a89ab551b2b57d28d6a3ebcf4ca9507910c3737","revision":0,"signedAt":1798713767,"signedBy":"c3983dc3-5fb9-407a-95de-db3a4b7d7cf7"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:47Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:47Z"
    name: kms-issuer-crl-d6f1a756fe65e6b4afcd1a01f17693cc7fb69fa1
    namespace: kms-issuer
    uid: 3f366b78-18a3-4f3f-a442-b72d376cf934
- apiVersion: v1
  binaryData:
    crl.der: MIHSMHkCAQEwCgYIKoZIzj0EAwIwEzERMA8GA1UEAxMIcm90YXRpbmcXDTI2MTIzMTEwMzc0NVoXDTI3MDEwNzEwNDI0NVqgNTAzMB8GA1UdIwQYMBaAFBLdssd9Tjg71Ac66rAZvVa/RF3cMBAGA1UdFAQJAgcGY+uvA/NAMAoGCCqGSM49BAMCA0kAMEYCIQCFfGxaUF0LSGoW9D/5q52z6v57pUzuKNkfzVScK9GR8QIhAJc7sCwqg/fJBFdbBlGd99t3iHXqAyqcAfL8DcE5HyqY
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"namespace":"team","publicKeySHA256":"2891b06585770c16045194f9cbc6f49a98523cf538398dac6a89177f171d243f","revision":0,"signedAt":1798713765,"signedBy":"419ba047-9821-4d5b-9b36-84340962c7e8"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:45Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:45Z"
    name: kms-issuer-crl-de3c1f845e7d97fb49877964c72b0e3232448a00
    namespace: kms-issuer
    uid: b6a2428b-67cc-47ac-a92d-d77d9e4d765b
- apiVersion: v1
  binaryData:
    crl.der: MIHSMHkCAQEwCgYIKoZIzj0EAwIwEzERMA8GA1UEAxMIcm90YXRpbmcXDTI2MTIzMTEwMzc0NFoXDTI3MDEwNzEwNDI0NFqgNTAzMB8GA1UdIwQYMBaAFHXSv8CXZ4V7/g903mOvXlox826cMBAGA1UdFAQJAgcGY+uu9LEAMAoGCCqGSM49BAMCA0kAMEYCIQDKtXuoPCtzeeh+0FK+CWyMI6dQS8Tq1CAfAsIUfeg+/gIhAKjV7jeP/SYUsgBGabzVWUUfLtkguoVGOMyAVjIJAR/o
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"namespace":"team","publicKeySHA256":"4df053445f53691ee3e4bab0600990a803f7fe3557fd3ec7dbc0491aa829eeda","revision":0,"signedAt":1798713764,"signedBy":"419ba047-9821-4d5b-9b36-84340962c7e8"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:44Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:44Z"
    name: kms-issuer-crl-e707ac63b2a3fd8eccb94977c260a081e3b07130
    namespace: kms-issuer
    uid: d93afd33-7f76-41b8-aaa8-6e08b0234bac
- apiVersion: v1
  binaryData:
    crl.der: MIHRMHkCAQEwCgYIKoZIzj0EAwIwEzERMA8GA1UEAxMIcm90YXRpbmcXDTI2MTIzMTEwMzc0NVoXDTI3MDEwNzEwNDI0NVqgNTAzMB8GA1UdIwQYMBaAFMIZWQ6/7a2sMXUo32b5/tLcF9gMMBAGA1UdFAQJAgcGY+uvA/NAMAoGCCqGSM49BAMCA0gAMEUCIBrfr9WKbyIZggS2a4PPdt60rHh7Y3s/5kg8kBHtxr2aAiEAyOBr7cGDC8Jz2vNdMWFi5WWxzbli7LBhUmBI99RGUA0=
    notes.der: MAYwADAAMAA=
  data:
    header.json: '{"caNotAfter":7243603200,"namespace":"team","publicKeySHA256":"f7102a21af9cb13f2132a23e235c80052bb6995113aabb7ad83e0c31ea83e163","revision":0,"signedAt":1798713765,"signedBy":"419ba047-9821-4d5b-9b36-84340962c7e8"}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-31T10:42:45Z"
    labels:
      cert-manager.skyscanner.net/crl: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:crl.der: {}
          f:notes.der: {}
        f:data:
          .: {}
          f:header.json: {}
        f:metadata:
          f:labels:
            .: {}
            f:cert-manager.skyscanner.net/crl: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:45Z"
    name: kms-issuer-crl-fe8930cd1ce32aa23bc6d976140103531da9b983
    namespace: kms-issuer
    uid: 50d84617-f9d9-40bd-9d06-c1e30ddebd0a
- apiVersion: v1
  data:
    ca.crl: |
      -----BEGIN X509 CRL-----
      MIIBOjCB4QIBATAKBggqhkjOPQQDAjAPMQ0wCwYDVQQDEwRvcGVuFw0yNjEyMzEx
      MDM3NDJaFw0yNzAxMDcxMDQyNDJaMGowMwIUUBWVjbDqajAbvqdby43O4x7SsqUX
      DTI2MTIzMTEwMzc0MlowDDAKBgNVHRUEAwoBATAzAhRUFg8VY19y+pO3JIB0YdzF
      QNotexcNMjYxMjMxMTAzNzQyWjAMMAoGA1UdFQQDCgEEoDUwMzAfBgNVHSMEGDAW
      gBRxuzuhLSOT9UxISjdb+mr1zvmmujAQBgNVHRQECQIHBmPrrtYsgTAKBggqhkjO
      PQQDAgNIADBFAiB2LxlkP3XRKqLzD3efe4U8Ccj0NNDznfavZAR0O+9GzQIhAPQ3
      0NGtAzzexomvf7UuZT7dDWWeCsR7Tcy1aCY3rl2P
      -----END X509 CRL-----
  kind: ConfigMap
  metadata:
    annotations:
      cert-manager.skyscanner.net/issuer: KMSClusterIssuer/open
    creationTimestamp: "2026-12-31T10:42:41Z"
    labels:
      app.kubernetes.io/managed-by: kms-issuer
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crl: {}
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.skyscanner.net/issuer: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:42Z"
    name: open-crl
    namespace: kms-issuer
    uid: 623b2593-ab0e-451f-a07d-da79890fde31
- apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBYzCCAQqgAwIBAgIUQ+isdfBwrmJ25x2tBXaSoIksSDcwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAxMEb3BlbjAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAwMDAw
      MFowDzENMAsGA1UEAxMEb3BlbjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABFJM
      fgVIcK5L8/vQJGoflEFSEWcHfCRawnWJT/fRAjzlKFZk4q7Asaqq9qV/zqeUjB2c
      /ySNSeuk/2GiVRl2NmejQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMBAf8EBTAD
      AQH/MB0GA1UdDgQWBBRxuzuhLSOT9UxISjdb+mr1zvmmujAKBggqhkjOPQQDAgNH
      ADBEAiBtdm0mA7CmLYuDS38gvrrnNJj6piFqtX4bMaGsc9fMMwIgQn0y2OT1M635
      cfc63v/CGtei1QjrNpNg1lJDmMUTGDA=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      cert-manager.skyscanner.net/issuer: KMSClusterIssuer/open
      cert-manager.skyscanner.net/keyring: '{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUStpc2RmQndybUoyNXgydEJYYVNvSWtzU0Rjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRWIzQmxiakFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRWIzQmxiakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCRkpNCmZnVkljSzVMOC92UUpHb2ZsRUZTRVdjSGZDUmF3bldKVC9mUkFqemxLRlprNHE3QXNhcXE5cVYvenFlVWpCMmMKL3lTTlNldWsvMkdpVlJsMk5tZWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJSeHV6dWhMU09UOVV4SVNqZGIrbXIxenZtbXVqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUJ0ZG0wbUE3Q21MWXVEUzM4Z3Zycm5OSmo2cGlGcXRYNGJNYUdzYzlmTU13SWdRbjB5Mk9UMU02MzUKY2ZjNjN2L0NHdGVpMVFqck5wTmcxbEpEbU1VVEdEQT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/feeb3212-edc7-4a2a-bdd1-94bdab6ea0db","notAfter":"2199-07-17T00:00:00Z"}'
    creationTimestamp: "2026-12-31T10:42:41Z"
    labels:
      app.kubernetes.io/managed-by: kms-issuer
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.skyscanner.net/issuer: {}
            f:cert-manager.skyscanner.net/keyring: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:41Z"
    name: open-roots
    namespace: kms-issuer
    uid: b95879bc-41bd-4187-a288-042665ea8f38
- apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBZTCCAQqgAwIBAgIUdW2TEfM7gmkm3kqt3RqNtZT9lVQwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAxMEZ29uZTAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAwMDAw
      MFowDzENMAsGA1UEAxMEZ29uZTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABNwm
      bbC27mQ8pZflOyKYWbu2MZQtT5iFELhebzK+5xVQN9Cd8nQydJeii/iD3qDIYreh
      j2Iik+ldiP5bsrRA9b6jQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMBAf8EBTAD
      AQH/MB0GA1UdDgQWBBSlseZGG1OXsfr3taOJnPMvZ4MeuDAKBggqhkjOPQQDAgNJ
      ADBGAiEApj52q/iDxpZZdW88PvY+0Uf3ZSI2jN+Tbsqcfmwn95cCIQDzwQ0s1xkG
      N02hc2/wMU/TcAJrDpYx9KFQlg8PBbCeuA==
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBZDCCAQqgAwIBAgIUbPVXmA/aFVpCAvpbDaXk7TosjCQwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAxMEZ29uZTAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAwMDAw
      MFowDzENMAsGA1UEAxMEZ29uZTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABGqC
      3UopfMWrjLEzeNSQRqdOQE/OA0DItO/EhxVgLMrIGAPG+lRlX4xg1fzACGW6qu3V
      hrDXQhDiRV2CX7oWpG2jQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMBAf8EBTAD
      AQH/MB0GA1UdDgQWBBT8cORnprs+jtI1G8lBhcuxpQeVdzAKBggqhkjOPQQDAgNI
      ADBFAiA642dg61LpbwyVd4dZ0YQkmPHe3vy9f/XD8vfyEz3kRQIhAOLKF5cC8rcG
      53FMXgTBAL81yqMIhq/W+GH3m/cvfJjM
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBYzCCAQqgAwIBAgIUQmyq6+A3JWyD3qllblvYu9od+FcwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAxMEZ29uZTAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAwMDAw
      MFowDzENMAsGA1UEAxMEZ29uZTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABGOb
      WEwutTHj/5Yd0hqZRu9ZFOaGyNJKV9FGwrvwHDDecwUweiN9I75oPGWqzGKxqLvY
      GRyxSxxLL+mdMXhkYeqjQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMBAf8EBTAD
      AQH/MB0GA1UdDgQWBBSEt874yO4bc1rYCoi5dE4eLGXPkjAKBggqhkjOPQQDAgNH
      ADBEAiAR/j9sVMSWSxJP9M75tH1ejZebnihqKMt5ef27BfY2LgIgYKSAv3fM6okM
      yaezCiR0IHckRrKOfje0xGSsrNtpKxo=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      cert-manager.skyscanner.net/issuer: KMSIssuer/team/gone
      cert-manager.skyscanner.net/keyring: '{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJaVENDQVFxZ0F3SUJBZ0lVZFcyVEVmTTdnbWttM2txdDNScU50WlQ5bFZRd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCTndtCmJiQzI3bVE4cFpmbE95S1lXYnUyTVpRdFQ1aUZFTGhlYnpLKzV4VlFOOUNkOG5ReWRKZWlpL2lEM3FESVlyZWgKajJJaWsrbGRpUDVic3JSQTliNmpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJTbHNlWkdHMU9Yc2ZyM3RhT0puUE12WjRNZXVEQUtCZ2dxaGtqT1BRUURBZ05KCkFEQkdBaUVBcGo1MnEvaUR4cFpaZFc4OFB2WSswVWYzWlNJMmpOK1Ric3FjZm13bjk1Y0NJUUR6d1EwczF4a0cKTjAyaGMyL3dNVS9UY0FKckRwWXg5S0ZRbGc4UEJiQ2V1QT09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/585fe11a-d58a-4462-af43-748ac5b2efcc","notAfter":"2199-07-17T00:00:00Z","rotation":{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJaRENDQVFxZ0F3SUJBZ0lVYlBWWG1BL2FGVnBDQXZwYkRhWGs3VG9zakNRd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCR3FDCjNVb3BmTVdyakxFemVOU1FScWRPUUUvT0EwREl0Ty9FaHhWZ0xNcklHQVBHK2xSbFg0eGcxZnpBQ0dXNnF1M1YKaHJEWFFoRGlSVjJDWDdvV3BHMmpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJUOGNPUm5wcnMranRJMUc4bEJoY3V4cFFlVmR6QUtCZ2dxaGtqT1BRUURBZ05JCkFEQkZBaUE2NDJkZzYxTHBid3lWZDRkWjBZUWttUEhlM3Z5OWYvWEQ4dmZ5RXoza1JRSWhBT0xLRjVjQzhyY0cKNTNGTVhnVEJBTDgxeXFNSWhxL1crR0gzbS9jdmZKak0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/efe31b62-6a8a-4f8b-aba8-12d813ddc5bb","stagedAt":"2026-12-31T10:42:46Z","signsAt":"2099-01-01T00:00:00Z"},"retired":[{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUW15cTYrQTNKV3lEM3FsbGJsdll1OW9kK0Zjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCR09iCldFd3V0VEhqLzVZZDBocVpSdTlaRk9hR3lOSktWOUZHd3J2d0hERGVjd1V3ZWlOOUk3NW9QR1dxekdLeHFMdlkKR1J5eFN4eExMK21kTVhoa1llcWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJTRXQ4NzR5TzRiYzFyWUNvaTVkRTRlTEdYUGtqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUFSL2o5c1ZNU1dTeEpQOU03NXRIMWVqWmVibmlocUtNdDVlZjI3QmZZMkxnSWdZS1NBdjNmTTZva00KeWFlekNpUjBJSGNrUnJLT2ZqZTB4R1Nzck50cEt4bz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","root":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJZekNDQVFxZ0F3SUJBZ0lVUW15cTYrQTNKV3lEM3FsbGJsdll1OW9kK0Zjd0NnWUlLb1pJemowRUF3SXcKRHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEFnRncwNU9UQTVNRFF3TURBd01EQmFHQTh5TVRrNU1EY3hOekF3TURBdwpNRm93RHpFTk1Bc0dBMVVFQXhNRVoyOXVaVEJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCR09iCldFd3V0VEhqLzVZZDBocVpSdTlaRk9hR3lOSktWOUZHd3J2d0hERGVjd1V3ZWlOOUk3NW9QR1dxekdLeHFMdlkKR1J5eFN4eExMK21kTVhoa1llcWpRakJBTUE0R0ExVWREd0VCL3dRRUF3SUJoakFQQmdOVkhSTUJBZjhFQlRBRApBUUgvTUIwR0ExVWREZ1FXQkJTRXQ4NzR5TzRiYzFyWUNvaTVkRTRlTEdYUGtqQUtCZ2dxaGtqT1BRUURBZ05ICkFEQkVBaUFSL2o5c1ZNU1dTeEpQOU03NXRIMWVqWmVibmlocUtNdDVlZjI3QmZZMkxnSWdZS1NBdjNmTTZva00KeWFlekNpUjBJSGNrUnJLT2ZqZTB4R1Nzck50cEt4bz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/cd216513-0ce5-4eba-be4e-34d9e980de48","signed":true,"retiredAt":"2026-12-31T10:42:46Z"}]}'
    creationTimestamp: "2026-12-31T10:42:46Z"
    labels:
      app.kubernetes.io/managed-by: kms-issuer
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.skyscanner.net/issuer: {}
            f:cert-manager.skyscanner.net/keyring: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:46Z"
    name: gone
    namespace: team
    uid: 17e0a3f6-74c4-4e73-80ca-e0c74503d97d
- apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBazCCARKgAwIBAgIUXgK9UlCf85E9H7PE6g8K3mkZN10wCgYIKoZIzj0EAwIw
      EzERMA8GA1UEAxMIcm90YXRpbmcwIBcNOTkwOTA0MDAwMDAwWhgPMjE5OTA3MTcw
      MDAwMDBaMBMxETAPBgNVBAMTCHJvdGF0aW5nMFkwEwYHKoZIzj0CAQYIKoZIzj0D
      AQcDQgAEhSvGlD8NvGRaxwe1LAspq3NyUIeHHUn7bXEtwG7ajIP2UXVrjLBo7Oul
      jgq3YJ7zzof8JGYSn0MIhaQ6WY+aoaNCMEAwDgYDVR0PAQH/BAQDAgGGMA8GA1Ud
      EwEB/wQFMAMBAf8wHQYDVR0OBBYEFMIZWQ6/7a2sMXUo32b5/tLcF9gMMAoGCCqG
      SM49BAMCA0cAMEQCIEL82k7kOOP35kAfmjDmPaq4VaFvGlYY6jQZc+AgPIwqAiB+
      Gz0RCAuwJzDWI7oNfqyvIicaaO7jA6oRGk0mIgQd8A==
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBbDCCARKgAwIBAgIUXYYmVq4Yd/7NRpSG/Ufo+bQfeTQwCgYIKoZIzj0EAwIw
      EzERMA8GA1UEAxMIcm90YXRpbmcwIBcNOTkwOTA0MDAwMDAwWhgPMjE5OTA3MTcw
      MDAwMDBaMBMxETAPBgNVBAMTCHJvdGF0aW5nMFkwEwYHKoZIzj0CAQYIKoZIzj0D
      AQcDQgAEXDFdTQkbSxgXw62QJ8lQ2zlv2QhYyxXjhB3Q5/3Vze+r/2sz4/VTyzXh
      PJj4jpqv66m8y5wqzx8yozEzKwa6F6NCMEAwDgYDVR0PAQH/BAQDAgGGMA8GA1Ud
      EwEB/wQFMAMBAf8wHQYDVR0OBBYEFBLdssd9Tjg71Ac66rAZvVa/RF3cMAoGCCqG
      SM49BAMCA0gAMEUCIQDbixRufGo5vJ7ZAPHy/y6hHqlSpymnWK8mtMlUg0BNHAIg
      Ym5KdgYbsmOY0hYisqelzFCO5nmqT5dZc9aeVtvPDVc=
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBbDCCARKgAwIBAgIUZ1sI8VaAxs5fb8tVVMf5MEnRqV0wCgYIKoZIzj0EAwIw
      EzERMA8GA1UEAxMIcm90YXRpbmcwIBcNOTkwOTA0MDAwMDAwWhgPMjE5OTA3MTcw
      MDAwMDBaMBMxETAPBgNVBAMTCHJvdGF0aW5nMFkwEwYHKoZIzj0CAQYIKoZIzj0D
      AQcDQgAE+JSXmAv2SxvWIG+9GVkTTrncfj9VrwPTDEaL9aScas0Ogr8riYtgr9qK
      Nl7z2KLI6clewpn1BbIi2Hu+h+vTCqNCMEAwDgYDVR0PAQH/BAQDAgGGMA8GA1Ud
      EwEB/wQFMAMBAf8wHQYDVR0OBBYEFHXSv8CXZ4V7/g903mOvXlox826cMAoGCCqG
      SM49BAMCA0gAMEUCIQCwpnevadKODlVrF54SVoKrQeKSQjiYvOTfAbIjoH332QIg
      VM3wrt5UzsSDkGWCgNlTl23rFMSRaSbyChSbH4pbwkQ=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      cert-manager.skyscanner.net/issuer: KMSIssuer/team/rotating
      cert-manager.skyscanner.net/keyring: '{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJLZ0F3SUJBZ0lVWGdLOVVsQ2Y4NUU5SDdQRTZnOEszbWtaTjEwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFaFN2R2xEOE52R1JheHdlMUxBc3BxM055VUllSEhVbjdiWEV0d0c3YWpJUDJVWFZyakxCbzdPdWwKamdxM1lKN3p6b2Y4SkdZU24wTUloYVE2V1krYW9hTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk1JWldRNi83YTJzTVhVbzMyYjUvdExjRjlnTU1Bb0dDQ3FHClNNNDlCQU1DQTBjQU1FUUNJRUw4Mms3a09PUDM1a0FmbWpEbVBhcTRWYUZ2R2xZWTZqUVpjK0FnUEl3cUFpQisKR3owUkNBdXdKekRXSTdvTmZxeXZJaWNhYU83akE2b1JHazBtSWdRZDhBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/f2ef362e-7f62-4f66-8fde-66e1d67d3342","notAfter":"2199-07-17T00:00:00Z","rotation":{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWFlZbVZxNFlkLzdOUnBTRy9VZm8rYlFmZVRRd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFWERGZFRRa2JTeGdYdzYyUUo4bFEyemx2MlFoWXl4WGpoQjNRNS8zVnplK3IvMnN6NC9WVHl6WGgKUEpqNGpwcXY2Nm04eTV3cXp4OHlvekV6S3dhNkY2TkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkJMZHNzZDlUamc3MUFjNjZyQVp2VmEvUkYzY01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUURiaXhSdWZHbzV2SjdaQVBIeS95NmhIcWxTcHltbldLOG10TWxVZzBCTkhBSWcKWW01S2RnWWJzbU9ZMGhZaXNxZWx6RkNPNW5tcVQ1ZFpjOWFlVnR2UERWYz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/dce9308c-6c26-4b7f-9871-54db01689035","stagedAt":"2026-12-31T10:42:45Z","signsAt":"2099-01-01T00:00:00Z"},"retired":[{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWjFzSThWYUF4czVmYjh0VlZNZjVNRW5ScVYwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFK0pTWG1BdjJTeHZXSUcrOUdWa1RUcm5jZmo5VnJ3UFRERWFMOWFTY2FzME9ncjhyaVl0Z3I5cUsKTmw3ejJLTEk2Y2xld3BuMUJiSWkySHUraCt2VENxTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhYU3Y4Q1haNFY3L2c5MDNtT3ZYbG94ODI2Y01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUUN3cG5ldmFkS09EbFZyRjU0U1ZvS3JRZUtTUWppWXZPVGZBYklqb0gzMzJRSWcKVk0zd3J0NVV6c1NEa0dXQ2dObFRsMjNyRk1TUmFTYnlDaFNiSDRwYndrUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","root":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJiRENDQVJLZ0F3SUJBZ0lVWjFzSThWYUF4czVmYjh0VlZNZjVNRW5ScVYwd0NnWUlLb1pJemowRUF3SXcKRXpFUk1BOEdBMVVFQXhNSWNtOTBZWFJwYm1jd0lCY05PVGt3T1RBME1EQXdNREF3V2hnUE1qRTVPVEEzTVRjdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTVRDSEp2ZEdGMGFXNW5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBECkFRY0RRZ0FFK0pTWG1BdjJTeHZXSUcrOUdWa1RUcm5jZmo5VnJ3UFRERWFMOWFTY2FzME9ncjhyaVl0Z3I5cUsKTmw3ejJLTEk2Y2xld3BuMUJiSWkySHUraCt2VENxTkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnR0dNQThHQTFVZApFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkhYU3Y4Q1haNFY3L2c5MDNtT3ZYbG94ODI2Y01Bb0dDQ3FHClNNNDlCQU1DQTBnQU1FVUNJUUN3cG5ldmFkS09EbFZyRjU0U1ZvS3JRZUtTUWppWXZPVGZBYklqb0gzMzJRSWcKVk0zd3J0NVV6c1NEa0dXQ2dObFRsMjNyRk1TUmFTYnlDaFNiSDRwYndrUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/fd2cd81a-9cfa-42bf-94dc-8ed0c8701a54","signed":true,"retiredAt":"2026-12-31T10:42:45Z"}]}'
    creationTimestamp: "2026-12-31T10:42:44Z"
    labels:
      app.kubernetes.io/managed-by: kms-issuer
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.skyscanner.net/issuer: {}
            f:cert-manager.skyscanner.net/keyring: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:45Z"
    name: rotating
    namespace: team
    uid: 3de8ba09-5327-4d65-834a-15721a515800
- apiVersion: v1
  data:
    ca.crl: |
      -----BEGIN X509 CRL-----
      MIIBBzCBrgIBATAKBggqhkjOPQQDAjARMQ8wDQYDVQQDEwZ0ZW5hbnQXDTI2MTIz
      MTEwMzc0NFoXDTI3MDEwNzEwNDI0NFowNTAzAhREZWFjHOXtItYOsNC7IjK/KcgR
      RBcNMjYxMjMxMTAzNzQ0WjAMMAoGA1UdFQQDCgEJoDUwMzAfBgNVHSMEGDAWgBR3
      ykvHupkFCHzfgSvMrZ/PImfwSzAQBgNVHRQECQIHBmPrrvSxADAKBggqhkjOPQQD
      AgNIADBFAiBcvQvLdC/6z6glegA0QW1T3MQFSRXayLaWFX6ORBmhowIhAM9ypPZZ
      1YwL0yXI2UE5n6081fI2xky3g8ktqOTzA04p
      -----END X509 CRL-----
      -----BEGIN X509 CRL-----
      MIHRMHgCAQEwCgYIKoZIzj0EAwIwEjEQMA4GA1UEAxMHY29tcGFueRcNMjYxMjMx
      MTAzNzQzWhcNMjcwMTA3MTA0MjQzWqA1MDMwHwYDVR0jBBgwFoAUys+CX8wY+WsG
      3Gx3XCugPwta5hwwEAYDVR0UBAkCBwZj667lbsAwCgYIKoZIzj0EAwIDSQAwRgIh
      AOyjmgMQHKEA/06Qa0VETSjl/s5Zag7ZP7wHVcplzKxAAiEAkeRmMrfvabTxyNeB
      PsdEnFOsEpHFOnwU8pyluxzdgdo=
      -----END X509 CRL-----
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBazCCARCgAwIBAgIUZdvaoUYad9bm2WjtvAA++pDVHW4wCgYIKoZIzj0EAwIw
      EjEQMA4GA1UEAxMHY29tcGFueTAgFw05OTA5MDQwMDAwMDBaGA8yMTk5MDcxNzAw
      MDAwMFowEjEQMA4GA1UEAxMHY29tcGFueTBZMBMGByqGSM49AgEGCCqGSM49AwEH
      A0IABAkrb4PzjJvfcBDEOFA/LoBGtqSBgHdZAzCMMGojo9WZOXkdf7gHwcXep6hl
      zFsdOWHzuqYfnpPY97pPZELaqoejQjBAMA4GA1UdDwEB/wQEAwIBhjAPBgNVHRMB
      Af8EBTADAQH/MB0GA1UdDgQWBBTKz4JfzBj5awbcbHdcK6A/C1rmHDAKBggqhkjO
      PQQDAgNJADBGAiEAggDbu2yxEia6rrt0i763Bv3tdo7fndG1q6HK8eBGINQCIQD9
      4E1hbvLILH4FgaDz9xxSQ8Habv/e4KECKbD25/Tqmw==
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      cert-manager.skyscanner.net/issuer: KMSIssuer/team/tenant
      cert-manager.skyscanner.net/keyring: '{"certificate":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJpakNDQVRDZ0F3SUJBZ0lVV2RmVDZVdjR3U050MjZFblpLd2JwZEF6ZXpnd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MHlOakV5TXpFeE1EUXlORE5hR0E4eU1UYzJNVEV5TkRFdwpOREkwTTFvd0VURVBNQTBHQTFVRUF4TUdkR1Z1WVc1ME1Ga3dFd1lIS29aSXpqMENBUVlJS29aSXpqMERBUWNEClFnQUVBNFIxTkxVWDZHM1B0YlBudllJd1lDaVZpS0d2MXhXY2JDc1lkcWZ4TlBRTG1LSFhUQ3NaQmFicVEyVlQKbkxXdy9ocm1jWUNTU3BXeFFyTWpWUWc3MXFOak1HRXdEZ1lEVlIwUEFRSC9CQVFEQWdHR01BOEdBMVVkRXdFQgovd1FGTUFNQkFmOHdIUVlEVlIwT0JCWUVGSGZLUzhlNm1RVUlmTitCSzh5dG44OGlaL0JMTUI4R0ExVWRJd1FZCk1CYUFGTXJQZ2wvTUdQbHJCdHhzZDF3cm9EOExXdVljTUFvR0NDcUdTTTQ5QkFNQ0EwZ0FNRVVDSUZGUVFhZ2gKZGZwL0FaK0RyTnVFUTAwdHc1TGNKOXlXU2VwQ1B0UFIwKzdOQWlFQXlLalFaM0VTYTZhdk0yOWRxbDlpaHoyQwpYUEVrdmJUYStqa2kyOUM2UnVVPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==","chain":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJhekNDQVJDZ0F3SUJBZ0lVWmR2YW9VWWFkOWJtMldqdHZBQSsrcERWSFc0d0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXhNSFkyOXRjR0Z1ZVRBZ0Z3MDVPVEE1TURRd01EQXdNREJhR0E4eU1UazVNRGN4TnpBdwpNREF3TUZvd0VqRVFNQTRHQTFVRUF4TUhZMjl0Y0dGdWVUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VICkEwSUFCQWtyYjRQempKdmZjQkRFT0ZBL0xvQkd0cVNCZ0hkWkF6Q01NR29qbzlXWk9Ya2RmN2dId2NYZXA2aGwKekZzZE9XSHp1cVlmbnBQWTk3cFBaRUxhcW9lalFqQkFNQTRHQTFVZER3RUIvd1FFQXdJQmhqQVBCZ05WSFJNQgpBZjhFQlRBREFRSC9NQjBHQTFVZERnUVdCQlRLejRKZnpCajVhd2JjYkhkY0s2QS9DMXJtSERBS0JnZ3Foa2pPClBRUURBZ05KQURCR0FpRUFnZ0RidTJ5eEVpYTZycnQwaTc2M0J2M3RkbzdmbmRHMXE2SEs4ZUJHSU5RQ0lRRDkKNEUxaGJ2TElMSDRGZ2FEejl4eFNROEhhYnYvZTRLRUNLYkQyNS9UcW13PT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","keyArn":"arn:aws:kms:eu-west-1:111122223333:key/e93da1c1-454f-4818-8799-cfb19fc9d788","ancestors":[{"kind":"KMSClusterIssuer","name":"company","uid":"257e0d26-e81f-466a-839f-65233875b8f0"}],"notAfter":"2176-11-24T10:42:43Z"}'
    creationTimestamp: "2026-12-31T10:42:43Z"
    labels:
      app.kubernetes.io/managed-by: kms-issuer
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crl: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:cert-manager.skyscanner.net/issuer: {}
            f:cert-manager.skyscanner.net/keyring: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
      manager: unknown
      operation: Update
      time: "2026-12-31T10:42:44Z"
    name: tenant
    namespace: team
    uid: 59c94b9f-963e-4c9c-ac8d-61843aa1a3c2
