name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      assumptions-only-report:
        description: Whether the job passes even if an assumption about the real apps fails
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      # Fixed, so that a new Clippy lint cannot fail an unrelated change.
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      # The steps fetch the tools that they lack with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: bash .ci/run

  macos:
    strategy:
      fail-fast: false
      matrix:
        image: [macos-15, macos-26]
    runs-on: ${{ matrix.image }}
    # The tests and two fat-LTO builds on three cores, then waits for prompts that nobody answers.
    timeout-minutes: 165
    env:
      # The oldest that Cargo.toml promises.
      RUSTUP_TOOLCHAIN: 1.94.0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Test on the simulated Mac
        timeout-minutes: 45
        run: MACSIM_TERMS="$RUNNER_TEMP/terms.jsonl" cargo test --locked --workspace --no-fail-fast
      - name: Check our terms against the system's dictionaries
        if: ${{ !cancelled() }}
        run: target/debug/macsim check-terms "$RUNNER_TEMP/terms.jsonl"
      - name: Build and inspect the bundle
        if: ${{ !cancelled() }}
        timeout-minutes: 50
        run: cargo xtask bundle
      - name: Grant the runner its permissions, and try each assumption on the real apps
        if: ${{ !cancelled() }}
        continue-on-error: ${{ inputs.assumptions-only-report == true }}
        timeout-minutes: 50
        run: >-
          cargo xtask assumptions --bundle target/bundle/shortcuts-mcp.mcpb
          --summary "$GITHUB_STEP_SUMMARY"
