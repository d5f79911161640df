# The chart's readiness probe presents no certificate, so an agent that verifies clients refuses it.
# This one presents the agent's own, which values.yaml names.
- op: test
  path: /spec/template/spec/containers/0/name
  value: consul
- op: replace
  path: /spec/template/spec/containers/0/readinessProbe/exec/command
  value:
    - /bin/sh
    - -ec
    - |
      leader=$(curl --silent --show-error --fail --cacert "$CONSUL_CACERT" \
        --cert "$CONSUL_CLIENT_CERT" --key "$CONSUL_CLIENT_KEY" "$CONSUL_HTTP_ADDR/v1/status/leader")
      echo "$leader" | grep :
