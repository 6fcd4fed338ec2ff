name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml
    with:
      # These experiments can fail for reasons of the runner, which must not block a release.
      assumptions-only-report: true

  release:
    needs: checks
    runs-on: macos-15
    timeout-minutes: 90
    permissions:
      contents: write
    env:
      RUSTUP_TOOLCHAIN: 1.94.0
      # A step's condition cannot read a secret.
      CAN_SIGN: ${{ secrets.DEVELOPER_ID_CERTIFICATE != '' }}
      CAN_NOTARISE: ${{ secrets.NOTARY_KEY != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Import the Developer ID
        if: env.CAN_SIGN == 'true'
        env:
          CERTIFICATE: ${{ secrets.DEVELOPER_ID_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.DEVELOPER_ID_PASSWORD }}
        run: bash packaging/import-identity.sh

      - name: Build the packages
        run: |
          cargo xtask bundle --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --tag "$GITHUB_REF_NAME" ${SIGNING_IDENTITY:+--identity "$SIGNING_IDENTITY"}

      - name: Notarise
        if: env.CAN_SIGN == 'true' && env.CAN_NOTARISE == 'true'
        env:
          NOTARY_KEY: ${{ secrets.NOTARY_KEY }}
          NOTARY_KEY_ID: ${{ secrets.NOTARY_KEY_ID }}
          NOTARY_ISSUER: ${{ secrets.NOTARY_ISSUER }}
        run: bash packaging/notarise.sh target/bundle/shortcuts-mcp.mcpb

      - name: Publish with checksums
        working-directory: target/bundle
        env:
          GH_TOKEN: ${{ github.token }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          files=(shortcuts-mcp[.-]* marketplace.json server.json)
          shasum -a 256 "${files[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" "${files[@]}" SHA256SUMS \
            --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
