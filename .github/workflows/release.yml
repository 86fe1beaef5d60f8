name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # Built against the runner's own glibc, a binary would not start on Ubuntu 22.04 or Debian 12.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: "rust:1-bookworm" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, container: "rust:1-bookworm" }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - run: cargo build --locked --release
        env:
          # About a tenth faster, and too slow a build to ask of everyone who installs from source.
          CARGO_PROFILE_RELEASE_LTO: fat
          CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "1"
          CARGO_PROFILE_RELEASE_STRIP: symbols
      - name: Try the binary, and pack it
        run: |
          name="sayso-$GITHUB_REF_NAME-$TARGET"
          binary=target/release/sayso
          if [[ $RUNNER_OS == Windows ]]; then binary+=.exe; fi
          "$binary" demo
          mkdir -p "$name/completions" dist
          cp -r "$binary" README.md LICENSE docs "$name"
          "$binary" man > "$name/sayso.1"
          for shell in bash zsh fish powershell; do
            "$binary" completions "$shell" > "$name/completions/sayso.$shell"
          done
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$name.zip" "$name"
          else
            tar czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum sayso-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes sayso-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
