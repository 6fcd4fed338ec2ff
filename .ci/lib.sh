# Sourced by every step, from the repository's root: shell options and the installers.
set -euo pipefail

mkdir -p "${CARGO_TARGET_DIR:-target}/ci"
TARGET=$(realpath "${CARGO_TARGET_DIR:-target}")
TOOLS=$TARGET/ci
export npm_config_cache=$TOOLS/cache/npm PIP_CACHE_DIR=$TOOLS/cache/pip
export RUFF_CACHE_DIR=$TOOLS/cache/ruff MYPY_CACHE_DIR=$TOOLS/cache/mypy
export PYTHONDONTWRITEBYTECODE=1

fail() {
  echo "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

has_node_from() {
  has node && printf '%s\n' "$1" "$(node --print process.versions.node)" | sort -C --version-sort
}

# Usage: use_conda_package PROGRAM PACKAGE_SPEC... It needs no root.
use_conda_package() {
  local prefix=$TOOLS/conda/$1
  if [[ ! -x $prefix/bin/$1 ]]; then
    has micromamba || fail "Install ${*:2}, or micromamba so that this script can."
    # With --quiet, micromamba does not even say that it failed.
    micromamba create --yes --quiet --root-prefix "$TOOLS/cache/mamba" --prefix "$prefix" \
      --channel conda-forge "${@:2}" || fail "micromamba could not install ${*:2}."
  fi
  PATH=$prefix/bin:$PATH
}

use_shellcheck() {
  has shellcheck || use_conda_package shellcheck shellcheck
}

use_node() {
  local for_inspector=22.23.4 for_typescript=22.18
  if has_node_from "$for_inspector"; then
    return
  elif ! has micromamba && has_node_from "$for_typescript"; then
    echo "The inspector asks for Node.js $for_inspector. With no micromamba to get it, trying this one."
  else
    use_conda_package node "nodejs>=$for_inspector"
  fi
}

# Enters a copy of the TypeScript checks that has their packages: Node.js looks for those beside
# a script, and they do not belong in the source tree.
enter_typescript_clients() {
  local source=$PWD/.ci/clients/typescript copy=$TOOLS/typescript
  use_node
  mkdir -p "$copy"
  cd "$copy"
  find . -maxdepth 1 -type f -delete
  cp -R "$source/." .
  if ! cmp --silent package-lock.json node_modules/.installed-lock; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
    cp package-lock.json node_modules/.installed-lock
  fi
  PATH=$copy/node_modules/.bin:$PATH
}

use_python_clients() {
  local requirements=.ci/clients/python/requirements.txt environment=$TOOLS/python
  if ! cmp --silent "$requirements" "$environment/installed.txt"; then
    python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' ||
      use_conda_package python3 'python>=3.11'
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
    cp "$requirements" "$environment/installed.txt"
  fi
  PATH=$environment/bin:$PATH
}

# Tells the client checks where the programs and their Mac's description are.
use_release_build() {
  cargo build --locked --release --workspace
  export SERVER=$TARGET/release/shortcuts-mcp MACSIM=$TARGET/release/macsim
  export MAC_DESCRIPTION=$PWD/.ci/clients/mac.json
}

# `cargo test`, with the ignored tests too if the files that they need are there.
cargo_test() {
  local flags=()
  if [[ -d ../shared/data ]]; then
    flags=(--include-ignored)
    # This one is ignored for another reason: only macOS can run it.
    [[ $OSTYPE == darwin* ]] || flags+=(--skip an_alias_is_known_by_its_flag)
  fi
  cargo test --workspace "$@" -- ${flags[@]+"${flags[@]}"}
}
