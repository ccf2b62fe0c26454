name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  # Everything, in real Chromium, headless and under Xvfb.
  linux:
    runs-on: ubuntu-latest
    # Ubuntu's own Chromium is a Snap, which cannot start a native host.
    container:
      image: node:20-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # `make test-release` builds the released commits.
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - if: startsWith(github.ref, 'refs/tags/v')
        run: make test-release

  # The binary and the main job, in each system's own Chrome.
  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      WEBHELM_HEADLESS: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go install ./cmd/webhelm
      - run: go test ./workspace/... ./platforms/... ./host/internal/nativemsg/... ./host/internal/extension/...
      - name: Run the main job
        run: |
          webhelm install
          webhelm doctor
          id=$(webhelm session start --url 'data:text/html,<button onclick="document.title=42">Go</button>' | jq -j .session_id)
          webhelm session call "$id" snapshot | grep 'button "Go"'
          webhelm session call "$id" click button
          echo 'page_info()["title"]' | webhelm session exec "$id" | grep 42
          webhelm status | jq -e .extension.connected
          webhelm session stop "$id"
          webhelm daemon stop --browser
          webhelm uninstall

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, smoke]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version manifest.json)"
      - run: make dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
