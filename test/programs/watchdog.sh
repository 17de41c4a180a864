# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# xuv-run's --stuck, --alive and sizes of a trace; who links them, and who ignores them.

PATH=$cache/node/bin:$PATH
has_line() {
  grep -Eq "$1" notices
}
expect_line() {
  has_line "$1" || fail "no line matches '$1' in: $(cat notices)"
}

# A script that never returns is reported while it runs, with the runtime's part of the stack.
"$launcher" --stuck 200ms node -e 'setTimeout(() => { for (;;); })' 2>notices &
trap 'kill -KILL $!' EXIT
wait_until has_line '    (maybe )?in node::Environment::RunTimers'
kill -KILL $!
trap - EXIT
expect_line "^xuv\[$!]: stuck timer callback: [0-9]+ ms so far in node::.*RunTimers.*; timer handle 0x"

# The reports of what is alive do not keep it so.
"$launcher" --alive 50ms node -e 'const server = net.createServer().listen(0, "127.0.0.1", () => {
  console.log(server.address().port); setTimeout(() => server.close(), 500) })' >port 2>notices
expect_line 'loop 0x[0-9a-f]+ is kept alive by:$'
expect_line "tcp .* listening on 127.0.0.1:$(cat port) "

# A JSON parser reads a trace that is full, and one that has come round.
busy='let left = 6000; (function turn() {
  if (--left) setImmediate(turn); else fs.rmdir("the last", () => {}) })()'
has_last() {
  [ "$(wc -c <out.json)" -le 524288 ] || fail "the trace is too large"
  node -p 'require("./out.json").some((event) => event.args?.detail === "the last")'
}
"$launcher" --trace out.json --trace-limit 512K node -e "$busy" 2>notices
expect_line 'the trace: it has reached its size limit'
expect_equal "$(has_last)" false
expect_equal "$("$launcher" --trace out.json --trace-latest '0.5 mib' node -e "$busy" 2>&1)" ''
expect_equal "$(has_last)" true

# Mistakes are named.
for option in --stuck --alive; do
  expect_failure 125 "$option 200: give a number and a unit" "$launcher" $option 200 true
  expect_failure 125 "$option 1us: the duration must be from 1ms" "$launcher" $option 1us true
done
expect_failure 125 '--trace-limit 9: give a number and a unit' "$launcher" --trace-limit 9 true
expect_failure 125 '--trace-latest 1K: the size must be from' "$launcher" --trace-latest 1K true
expect_failure 125 '--trace-limit needs --trace' "$launcher" --trace-limit 1M true
expect_failure 125 'give either' "$launcher" --trace-limit 1M --trace-latest 1M true

# The static libxuv brings neither chaos nor a watchdog unasked. The static drop-in has both.
for archive in "${library%/xuv/*}/libxuv.a" "${library%/*}/libuv.a"; do
  cc -I"$prefix/include/xuv" -o "$(basename "$archive" .a)" "$here/watchdog/dawdle.c" "$archive" \
    -pthread -ldl
done
expect_equal "$(nm libxuv | grep -E 'xuv_+(chaos|watchdog|stack)_')" ''
export XUV_SLOW=1000000 XUV_STUCK=1000000
./libxuv 2>notices
expect_line 'slow timer callback: .* in dawdle$'
expect_line 'XUV_STUCK is ignored: .* must call xuv_watchdog_start'
./libuv 2>notices
expect_line 'stuck timer callback: .* in dawdle; '

# A program that gains privilege ignores it all, even what is wrong.
cp libuv privileged
group=$(id -G | awk '{ print $NF }')
[ "$(id -u)" -ne 0 ] || group=65534
[ "$group" -ne "$(id -g)" ] || skip 'only root may change user'
case ,$(findmnt -no OPTIONS -T .), in
*,nosuid,*) skip 'only root may change user' ;;
esac
chgrp "$group" privileged
chmod g+s privileged
expect_equal "$(XUV_CHAOS=bad XUV_ALIVE=1000000 XUV_TRACE=no.json ./privileged 2>&1)" ''
[ ! -e no.json ] || fail 'a set-gid program wrote a trace'
