# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# The example JavaScript runtime, with Node.js on its own libuv as the oracle.

runtime=$root/build/release/examples/js_runtime

# compare SCRIPT STATUS: both print the same, and end with STATUS.
compare() {
  for program in "$cache/node/bin/node" "$runtime"; do
    status=0
    "$program" "$1" >"${program##*/}.txt" || status=$?
    expect_equal "$status" "$2"
  done
  [ -s node.txt ] || fail "$1 printed nothing"
  diff node.txt js_runtime.txt
}

for script in "$root/examples/js_runtime/order.js" "$here"/js-runtime/*.js; do
  compare "$script" 0
done

for mistake in 'throw new Error("boom")' 'process.nextTick(() => { throw 1; })' \
  '(async () => { await 0; throw 1; })()' 'setTimeout("text")'; do
  echo "setImmediate(() => { console.log('before'); $mistake; });
        setImmediate(() => console.log('after'));" >mistake.js
  compare mistake.js 1
done

echo 'function (' >broken.js
expect_failure 1 SyntaxError "$runtime" broken.js
expect_failure 1 'missing.js: no such file' "$runtime" missing.js
