# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# xuv-run's --trace, --slow and --checked, on Node.js.

PATH=${node_folder:-$cache/node/bin}:$PATH
check() {
  /usr/bin/python3 "$here/trace/check.py" "$@"
}

# A mistake leaves the old trace alone, and only a regular file is ever removed.
echo old >out.json
expect_failure 127 'program not found' "$launcher" --trace out.json no-such-program
ln -s out.json link
mkfifo fifo
for file in link fifo; do
  expect_failure 125 'Not a regular file' "$launcher" --trace $file true
done
expect_equal "$(cat out.json)" old

# The old trace is replaced, and the child has one of its own. Node.js misuses nothing.
"$launcher" --trace out.json --slow 100ms --checked node "$here/trace/app.js" >pids 2>notices
read -r parent child <pids
expect_equal "$(echo out*json)" "out.$child.json out.json"
check out.json "$parent" phase:wait phase:poll phase:timers phase:close callback:timer \
  callback:connection callback:connect callback:read callback:fs callback:async callback:exit \
  'pool:fs mkdir' "pool:$(printf 'a "folder"\\\n\342\230\203')" \
  'callback:node::Environment::RunTimers(uv_timer_s*)'
check "out.$child.json" "$child" callback:timer

grep -Eq "^xuv\[$parent]: slow timer callback: [0-9]{3,}\.[0-9]{3} ms in node::.*RunTimers" notices ||
  fail "no notice of the slow timer in: $(cat notices)"
expect_equal "$(grep -v ': slow ' notices)" ''

# The file is whole however the program ends.
for ending in 'process.exit()' 'process.kill(process.pid, "SIGKILL")'; do
  "$launcher" --trace out.json node -e "console.log(process.pid)
    setTimeout(() => setTimeout(() => $ending, 200), 1)" >pids || :
  check out.json "$(cat pids)" callback:timer
done
