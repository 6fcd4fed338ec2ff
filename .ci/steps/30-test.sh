# The README's test command.
source .ci/lib.sh

# The next step checks the terms that the tests send.
export MACSIM_TERMS=$TOOLS/terms.jsonl
rm -f "$MACSIM_TERMS"
cargo_test --no-fail-fast
