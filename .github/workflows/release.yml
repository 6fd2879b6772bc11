name: Release

on:
  push:
    tags: ["v*"]
  # Started by hand, the workflow only builds.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.name }}
    strategy:
      matrix:
        include:
          # A program needs a C library as new as the one that it was linked with. The manylinux images
          # have glibc 2.28, so the commands and the wheel run on Debian 10, RHEL 8 and later systems.
          - name: linux-x86_64
            os: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
          - name: linux-aarch64
            os: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - name: macos-aarch64
            os: macos-15
          - name: macos-x86_64
            os: macos-15-intel
          - name: windows-x86_64
            os: windows-2025
      fail-fast: false
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
      - name: Install rustup in the container, and choose one of its Pythons
        if: matrix.container
        run: |
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp312-cp312/bin >>"$GITHUB_PATH"
      - uses: actions/setup-python@v7
        if: ${{ !matrix.container }}
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: .ci/release binaries wheel
        env:
          PYTHON: python
      - uses: actions/upload-artifact@v7
        with:
          name: downloads-${{ matrix.name }}
          path: target/downloads
          if-no-files-found: error

  # These files are the same for every system.
  portable:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: .ci/release boards site
      - uses: actions/upload-artifact@v7
        with:
          name: downloads-portable
          path: target/downloads
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [build, portable]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum -- * >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
