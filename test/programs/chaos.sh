# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# xuv-run's --chaos finds the races of two faulty Node.js scripts, and none in their mended form.

PATH=$cache/node/bin:$PATH
seeds=$([ -n "${TEST_IN_PART:-}" ] && echo 9 || echo 25)

# expect_found SCRIPT ERROR: most seeds make it fail, with ERROR.
expect_found() {
  found=0
  for seed in $(seq "$seeds"); do
    output=$("$launcher" --chaos "$seed" node "$here/chaos/$1" 2>&1) && continue
    expect_within "$output" "$2"
    found=$((found + 1))
  done
  echo "$1: $found of $seeds"
  [ $((2 * found)) -gt "$seeds" ] || fail "only $found of $seeds seeds found the race in $1"
}

expect_equal "$("$launcher" node "$here/chaos/one_event.js")" 42
expect_found one_event.js SyntaxError
expect_found in_order.js TypeError

for seed in 1 2 3; do
  expect_equal "$("$launcher" --chaos $seed node "$here/chaos/mended.js" 2>&1)" '42 true'
  # With one thread the order is certain.
  expect_equal "$(UV_THREADPOOL_SIZE=1 "$launcher" --chaos $seed node "$here/chaos/in_order.js")" true
done

for seed in 0 ' 7 ' 18446744073709551615; do
  expect_equal "$("$launcher" --chaos="$seed" printenv XUV_CHAOS)" "$(echo "$seed" | tr -d ' ')"
done
for seed in -1 +1 1.5 0x10 '1 2' banana 18446744073709551616; do
  expect_failure 125 "--chaos $seed: the seed must be a whole number" "$launcher" --chaos "$seed" true
done
