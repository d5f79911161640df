# Values for HashiCorp's Consul chart 1.x or 2.0. The chart gets no CA key: that stays in KMS.
global:
  name: consul
  tls:
    enabled: true
    caCert:
      secretName: consul-server-tls
      secretKey: ca.crt
  # Pods present no certificate to the servers, so only a token says who they are.
  acls:
    manageSystemACLs: true
server:
  serverCert:
    secretName: consul-server-tls
  # Servers reload when tls.crt changes. They do not watch the CA, so they read it from the same volume.
  extraConfig: |
    {
      "auto_reload_config": true,
      "tls": {"defaults": {"ca_file": "/consul/tls/server/ca.crt"}}
    }
