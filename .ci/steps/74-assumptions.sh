# What GitHub's Mac will run, rehearsed on the simulated one.
source .ci/lib.sh

summary=$TOOLS/assumptions.md
rm -f "$summary"
cargo xtask assumptions --simulated --summary "$summary" >/dev/null || fail "See $summary."
for row in 'Notes: reading and editing | held' 'shortcuts: text as input | not tried | missing' \
  'It starts under a disclaiming parent | held'; do
  grep --quiet --fixed-strings "| $row" "$summary" || fail "$summary lacks the row: $row"
done

if cargo xtask assumptions --simulated --bundle "$TOOLS/no-such.mcpb" &>/dev/null; then
  fail "The rehearsal passed without a bundle."
fi
echo "The rehearsal wrote $summary."
