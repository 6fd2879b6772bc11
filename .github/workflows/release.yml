name: Release

on:
  push:
    tags: ["v*"]
  # Started by hand, it only builds.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An older system, so that its binaries run on the newer ones too.
          - { os: ubuntu-22.04, parts: binaries boards wheel site }
          - { os: macos-latest, parts: binaries wheel }
          - { os: windows-latest, parts: binaries wheel }
      fail-fast: false
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup default stable
      - run: .ci/release ${{ matrix.parts }}
        shell: bash
        env:
          PYTHON: python
      - uses: actions/upload-artifact@v4
        with:
          name: downloads-${{ matrix.os }}
          path: target/downloads

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- * >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
