#!/bin/sh
# Stands in for the commands of consul-k8s, which conda-forge does not have. Each finds Consul the
# way that the real one does, and leaves the talking to the real consul command.
set -eu
subcommand=$1
shift

case $subcommand in
consul-sidecar | connect-init)
  exec consul services register "$@"
  ;;
inject-connect)
  # It reads its certificates once. The files in its folder stand for the Endpoints that it registers.
  cp -f "$CONSUL_CLIENT_CERT" "$CONSUL_CLIENT_KEY" .
  cp -f "$CONSUL_CACERT" ca.crt
  export CONSUL_CLIENT_CERT=tls.crt CONSUL_CLIENT_KEY=tls.key CONSUL_CACERT=ca.crt
  echo "injector started"
  while sleep 1; do
    for service in *.service; do
      if [ -f "$service" ] && consul services register -name="${service%.service}"; then rm "$service"; fi
    done
  done
  ;;
server-acl-init)
  # Its address comes from flags alone. Only TLS settings that no flag gives come from the environment.
  unset CONSUL_HTTP_ADDR CONSUL_HTTP_SSL
  scheme=http port=8500
  for flag; do
    case $flag in
    -use-https | -use-https=true) scheme=https ;;
    -server-address=*) host=${flag#*=} ;;
    -server-port=*) port=${flag#*=} ;;
    -consul-ca-cert=*) export CONSUL_CACERT="${flag#*=}" ;;
    -consul-tls-server-name=*) export CONSUL_TLS_SERVER_NAME="${flag#*=}" ;;
    *) echo "flag provided but not defined: $flag" >&2 && exit 1 ;;
    esac
  done
  exec consul acl bootstrap -http-addr="$scheme://$host:$port"
  ;;
*)
  echo "no stand-in for consul-k8s $subcommand" >&2
  exit 1
  ;;
esac
