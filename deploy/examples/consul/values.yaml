# Values for HashiCorp's Consul chart 0.49, which also needs this folder's post-renderer. The chart
# gets no CA key: that stays in KMS.
global:
  name: consul
  datacenter: dc1
  tls:
    enabled: true
    httpsOnly: true
    verify: true
    caCert:
      secretName: consul-server-tls
      secretKey: ca.crt
  acls:
    manageSystemACLs: true
server:
  serverCert:
    secretName: consul-server-tls
  # Servers verify clients on RPC alone, because the job of manageSystemACLs can present no
  # certificate. Without that job, give them the client agents' extraConfig too.
  extraEnvironmentVars:
    CONSUL_CLIENT_CERT: /consul/tls/server/tls.crt
    CONSUL_CLIENT_KEY: /consul/tls/server/tls.key
client:
  # Not verify_incoming, which from Consul 1.12 also covers gRPC, where Envoy presents no certificate.
  extraConfig: |
    {"verify_incoming_https": true}
  # For the readiness probe, the preStop hook and kubectl exec.
  extraEnvironmentVars:
    CONSUL_CLIENT_CERT: /consul/tls/client/tls.crt
    CONSUL_CLIENT_KEY: /consul/tls/client/tls.key
connectInject:
  enabled: true
  # The injector's pods need kms-issuer's webhook, so kms-issuer and cert-manager must start without
  # the injector's. The other namespaces are the defaults of charts 0.49 and 1.9.
  namespaceSelector: |
    matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
          - kms-issuer-system
          - cert-manager
          - kube-system
          - local-path-storage
          - openebs
          - gmp-system
          - gke-managed-cim
