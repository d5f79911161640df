name: ci
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  areas:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      commands: ${{ steps.list.outputs.commands }}
    steps:
      - uses: actions/checkout@v5
      - id: list
        run: |
          areas=$(hack/test --list)
          echo "commands=$(jq -cRn '[inputs | "hack/test " + .]' <<<"$areas")" >>"$GITHUB_OUTPUT"
  # The steps of .ci/run, side by side.
  test:
    name: ${{ matrix.command }}
    needs: areas
    strategy:
      fail-fast: false
      matrix:
        command: ${{ fromJSON(needs.areas.outputs.commands) }}
        cache: [e2e]
        include:
          - {command: bash .ci/run lint, cache: lint}
          - {command: cargo test --locked, cache: unit}
          - {command: hack/demo, cache: demo}
          - {command: hack/test-node, cache: node}
    runs-on: ubuntu-24.04
    # hack/test-node needs root, a tap device and the packages of Debian 12.
    container:
      image: rust:1.95-bookworm
      options: --privileged
    timeout-minutes: 60
    env:
      CARGO_INCREMENTAL: "0"
      GOCACHE: /var/cache/go/build
      GOMODCACHE: /var/cache/go/modules
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v6
        with:
          go-version-file: e2e/go.mod
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      # Jobs that build different things keep different caches, since a key is written only once.
      # The Terraform providers take 2 GB, so the two jobs that need them install them each time.
      - uses: actions/cache@v4
        with:
          path: |
            target
            .tools/*
            !.tools/conda-terraform*
            /usr/local/cargo/registry
            /var/cache/go
          key: ${{ matrix.cache }}-${{ hashFiles('Cargo.toml', 'Cargo.lock', 'e2e/go.sum', 'hack/install-*', '.github/workflows/ci.yaml') }}
      - run: ${{ matrix.command }}
  image:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: hack/build-image kms-issuer:ci
      - run: docker run --rm --read-only --cap-drop ALL kms-issuer:ci --version
      - run: docker run --rm --read-only --cap-drop ALL --entrypoint /manager kms-issuer:ci crds
