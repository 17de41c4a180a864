# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# Node.js, with its REPL and npm.

PATH=${node_folder:-$cache/node/bin}:$PATH
export MAPS_FOLDER="$PWD" NODE_OPTIONS="--require=\"$here/node/record_maps.js\""

for topic in network files processes; do
  "$launcher" node "$here/node/$topic.js"
done

NODE_REPL_HISTORY='' /usr/bin/python3 "$here/repl.py" node "$launcher" node

npm() {
  "$launcher" npm --offline --no-update-notifier --no-audit --no-fund --cache "$MAPS_FOLDER/cache" \
    --userconfig "$MAPS_FOLDER/npmrc" "$@"
}
cp -R "$here/node/greeter" greeter
mkdir user
cd user || exit
echo '{ "name": "user", "private": true }' >package.json
npm install "./$(npm pack ../greeter)"
expect_equal "$(npm exec -- greet 'a b')" 'hello, a b'
cd ..

expect_loaded "$library" ./*.maps
