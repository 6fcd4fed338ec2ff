# The crate as it would be published: installed outside the checkout, it runs a shortcut for the official clients.
source .ci/lib.sh

use_release_build
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

rm -f "$TARGET"/package/shortcuts-mcp-*.crate
cargo package --quiet --locked --no-verify --allow-dirty --package shortcuts-mcp
mkdir "$outside/source"
# Without --touch every file has the same old date, and Cargo would reuse the last build.
tar --extract --touch --strip-components=1 --directory "$outside/source" \
  --file "$TARGET"/package/shortcuts-mcp-*.crate
(cd "$outside" && cargo install --locked --debug --path source --root installed --target-dir "$TOOLS/package")

enter_typescript_clients
INSTALLED=$outside/installed/bin/shortcuts-mcp node --test --test-reporter=spec crate.test.ts
