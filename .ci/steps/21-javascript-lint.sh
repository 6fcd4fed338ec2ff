# The JavaScript that the server ships, and the simulator's.
source .ci/lib.sh

root=$PWD
enter_typescript_clients
cd "$root"
biome lint --error-on-warnings --config-path=.ci/javascript.biome.jsonc src macsim examples
biome format --config-path=.ci/javascript.biome.jsonc macsim src/workflows examples
