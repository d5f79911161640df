# Certificates for datacenter dc1 and a Consul chart whose global.name is consul. An agent is both
# a server and a client, so it needs both usages.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: consul-server-tls
  namespace: consul
spec:
  secretName: consul-server-tls
  dnsNames:
    - server.dc1.consul
    - "*.server.dc1.consul"
    - consul-server
    - "*.consul-server"
    - consul-server.consul
    - "*.consul-server.consul"
    - consul-server.consul.svc
    - "*.consul-server.consul.svc"
    - localhost
  ipAddresses: [127.0.0.1]
  usages: [digital signature, server auth, client auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    group: cert-manager.skyscanner.net
    kind: KMSIssuer
    name: consul-agents
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: consul-client-tls
  namespace: consul
spec:
  secretName: consul-client-tls
  dnsNames: [client.dc1.consul, localhost]
  # Callers dial a node's or a pod's IP, and those come and go. So they check the name above instead.
  ipAddresses: [127.0.0.1]
  usages: [digital signature, server auth, client auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    group: cert-manager.skyscanner.net
    kind: KMSIssuer
    name: consul-agents
---
# An agent reads its certificate only at its start and on SIGHUP. The two patches run this script
# beside each agent, to send that signal after a renewal.
apiVersion: v1
kind: ConfigMap
metadata:
  name: consul-reload-certificates
  namespace: consul
data:
  reload.sh: |
    # Empty at first, since the files may have changed while this script was not running.
    loaded=
    while sleep 10; do
      mounted=$(cat /consul/tls/*/tls.crt | sha256sum)
      [ "$mounted" != "$loaded" ] || continue
      # SIGHUP would end an agent that is still starting.
      netstat -ltn | grep -q ':8501 ' || continue
      sleep 10
      agent=$(ps -o pid,args | awk '$2 ~ /(^|\/)consul$/ && $3 == "agent" { print $1 }')
      kill -HUP "$agent" || continue
      loaded=$mounted
      echo "$(date) Reloaded the agent"
    done
