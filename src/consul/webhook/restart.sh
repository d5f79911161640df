# shellcheck shell=sh
# Added by kms-issuer. The program reads its certificates only when it starts, so this stops it
# after they change, and the kubelet starts the container again.
mounted() { cat "${CONSUL_CLIENT_CERT:-/dev/null}" "${CONSUL_CACERT:-/dev/null}" 2>/dev/null; }
loaded=$(mounted)
self=${$}
pause() {
  sleep "$1"
  kill -0 "$self" 2>/dev/null || exit
}
# It goes on watching, since a script may outlive the signal and start its program again itself.
while :; do
  while [ "$(mounted)" = "$loaded" ]; do pause 5; done

  # Replicas share a certificate, so each picks its own moment: within six hours, and within half
  # of the time that is left. cert-manager leaves at least five minutes.
  window=120
  if command -v openssl >/dev/null; then
    window=21600
    until [ $window = 1 ] || echo "$loaded" | openssl x509 -noout -checkend $((window * 2)) >/dev/null; do
      window=$((window / 2))
    done
  fi
  delay=$(($(od -An -N4 -tu4 /dev/urandom) % window))
  echo "kms-issuer: the certificates for Consul have changed, so this container restarts in ${delay}s" >&2
  while [ $((delay -= 2)) -ge 0 ]; do pause 2; done

  # A shell does not pass the signal on to its program, so the children get it too. This is one of them.
  trap '' TERM
  loaded=$(mounted)
  children=$(grep -ls "^PPid:.$self\$" /proc/[0-9]*/status | cut -d/ -f3)
  # shellcheck disable=SC2086 # one word for each child
  kill "$self" $children 2>/dev/null
  pause 1
done &
exec "$@"
