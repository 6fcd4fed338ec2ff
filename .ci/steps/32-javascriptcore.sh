# The worker and the simulated JXA again, under JXA's own engine.
source .ci/lib.sh

if ! has jsc; then
  has apt-get || fail "Put JavaScriptCore's shell, jsc, on PATH."
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends libjavascriptcoregtk-4.0-bin
fi

export MACSIM_JS=jsc
# The simulator's tests go first, because they build the simulator that the others use.
cargo_test --test behaviour jxa
cargo_test --test it any_app
