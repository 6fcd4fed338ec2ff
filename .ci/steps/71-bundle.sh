# A release's packages, around this machine's binary: the official clients run a shortcut through each.
source .ci/lib.sh

use_release_build
use_node
version=$("$SERVER" --version)
cargo xtask bundle --host --repository https://github.com/OWNER/NAME --tag "v${version##* }"
export PACKAGES=$TARGET/bundle-host

has ruby || use_conda_package ruby ruby
ruby -c "$PACKAGES/shortcuts-mcp.rb"

enter_typescript_clients
node --test --test-reporter=spec packages.test.ts
