name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    container:
      # Debian's packages are the ones that `.ci/run` installs.
      image: rust:1.95-bookworm
      # Some tests run in a mount namespace. Docker's seccomp profile allows `unshare` only with the
      # capability SYS_ADMIN, and its AppArmor profile denies every `mount`. Chromium needs more shared
      # memory than Docker's 64 MB, and the init process reaps the children that tests leave.
      options: --cap-add SYS_ADMIN --security-opt apparmor=unconfined --shm-size 1g --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup component add clippy rustfmt
      - run: .ci/run
