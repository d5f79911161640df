# shellcheck shell=bash
# Sourced by the scripts in this folder: moves to the checkout's root and puts the pinned tools on PATH.

caller_directory=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
root=$PWD
tools=$root/.tools
export PATH=$tools/bin:$PATH

die() {
  echo "$*" >&2
  exit 1
}

say() {
  echo "==> $*" >&2
}

# need COMMAND ADVICE
need() {
  command -v "$1" >/dev/null || die "$1 is missing: $2"
}

# Builds the controller for debugging, unless KMS_ISSUER_BIN already names one.
build_controller() {
  [[ -z ${KMS_ISSUER_BIN:-} ]] || return 0
  say "Building kms-issuer (the first build takes several minutes)"
  # There are no examples. Asking for them gives the dependencies the features of cargo test, so they compile once.
  cargo build --locked --bins --examples
  export KMS_ISSUER_BIN=${CARGO_TARGET_DIR:-$root/target}/debug/kms-issuer
}

# build_rootfs amd64|arm64: builds the image's files, with its static binary, in $tools/rootfs.
build_rootfs() {
  say "Building the static binary (the first build takes several minutes)"
  rm -rf "$tools/rootfs"
  hack/build-rootfs "$1" "$tools/rootfs"
}

# Checks the prerequisites and installs what the local stack runs.
prepare_stack() {
  [[ -n ${KMS_ISSUER_BIN:-} ]] || need cargo "install Rust from https://rustup.rs"
  need go "install Go 1.26 or later from https://go.dev/dl"
  hack/install-tools
}

# run_program NAME ARGS...: builds the Go program e2e/NAME and replaces this shell with it, so that it gets Ctrl-C itself.
run_program() {
  local program=$tools/go/${1##*/}
  say "Building the local stack (the first build takes several minutes)"
  go build -C e2e -buildvcs=false -o "$tools/go/" "./$1" ./cmd/cert-manager
  cd "$caller_directory" || exit 1 # paths among the arguments are relative to it
  exec "$program" "${@:2}"
}
