# Clippy for Apple silicon, so that code under cfg(target_os = "macos") is checked on any machine.
source .ci/lib.sh

platform=aarch64-apple-darwin
oldest_rust=1.94.0

if [[ ! -d $(rustc --print target-libdir --target "$platform") ]]; then
  if has micromamba; then
    # A standard library fits only its own compiler, so both come from conda-forge.
    use_conda_package cargo-clippy "rust=$oldest_rust" "rust-std-$platform=$oldest_rust"
  else
    rustup target add "$platform"
  fi
fi

# Nothing is linked, so `true` can stand in for the compiler and archiver of SQLite and QuickJS.
# The folder is its own, so that a real build for this platform never finds the empty results.
CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true \
  cargo clippy --locked --workspace --all-targets --target "$platform" \
  --target-dir "$TARGET/macos-check" -- -D warnings
