# Every dictionary term that the tests sent, against Apple's own dictionaries.
source .ci/lib.sh

dictionaries=../shared/data/sdef log=$TOOLS/terms.jsonl
if [[ ! -d $dictionaries ]]; then
  echo "skipped: the check of terms, which needs $dictionaries"
  exit 0
fi

# The test step leaves this log. Removing it keeps a later run from checking a stale one.
trap 'rm -f "$log"' EXIT
[[ -s $log ]] || MACSIM_TERMS=$log cargo_test --no-fail-fast
cargo build --locked --workspace
"$TARGET/debug/macsim" check-terms --dictionaries "$dictionaries" "$log"
