# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# xuv-run itself.

# shellcheck disable=SC2016 # Inner shells expand what is in single quotes.
{
  # Help and version
  expect_within "$("$launcher" --help)" 'usage: xuv-run'
  version=$(PKG_CONFIG_PATH=${library%/xuv/*}/pkgconfig pkg-config --modversion xuv)
  expect_equal "$("$launcher" --version)" "xuv-run $version (libuv API 1.52.1)"

  # Arguments, input, status and signals are the program's own.
  expect_equal "$("$launcher" printf '[%s]' 'a b' '' --help '$HOME')" '[a b][][--help][$HOME]'
  expect_equal "$(echo typed | "$launcher" -- cat)" typed
  expect_failure 42 '' "$launcher" sh -c 'exit 42'
  expect_failure 143 '' "$launcher" sh -c 'kill -TERM $$'
  "$launcher" sh -c 'trap "exit 7" USR1; : >ready; while :; do sleep 0.05; done' &
  wait_until test -f ready
  kill -USR1 $!
  status=0
  wait $! || status=$?
  expect_equal $status 7

  # xuv comes before what the user preloads, which stays.
  expect_equal "$(LD_PRELOAD=libm.so.6 "$launcher" printenv LD_PRELOAD)" "$library:libm.so.6"

  # Settings
  expect_equal "$("$launcher" --trace 'a b.json' printenv XUV_TRACE)" "$(pwd -P)/a b.json"
  for duration in 50ms '50 MS' ' 50ms ' 0.05s 50000us 50000000ns; do
    expect_equal "$("$launcher" --slow="$duration" printenv XUV_SLOW)" 50000000
  done
}

# Mistakes are named.
expect_failure 125 'no program to run' "$launcher"
expect_failure 125 'unknown option --slower' "$launcher" --slower true
expect_failure 125 '--trace needs a value' "$launcher" --trace
expect_failure 125 'No such file or directory' "$launcher" --trace missing/out.json true
echo precious >script
expect_failure 125 'is not a trace' "$launcher" --trace script true
expect_equal "$(cat script)" precious
expect_failure 125 'Is a directory' "$launcher" --trace . true
for duration in 50 ms 5h '5 ms x'; do
  expect_failure 125 'give a number and a unit' "$launcher" --slow "$duration" true
done
for duration in 0ms -1s 1e30s nans; do
  expect_failure 125 'must be from' "$launcher" --slow "$duration" true
done
expect_failure 127 'no-such-program: program not found' "$launcher" no-such-program
expect_failure 126 'is not an executable file' "$launcher" ./ready

# A program with libuv compiled in is refused: stripped or not, and behind a script too.
cc -o built-in "$here/xuv-run/built_in.c"
cc -s -o stripped "$here/xuv-run/built_in.c"
printf '#!/usr/bin/env built-in\n' >script
chmod +x script
for program in built-in stripped script; do
  expect_failure 126 'has libuv compiled in' env PATH="$PWD:$PATH" "$launcher" "$program"
done

# So is one from which macOS would hide xuv, but a script is run without its protected env.
cc -o sign "$here/xuv-run/sign.c"
mkdir signed
allow='<key>com.apple.security.cs.allow-dyld-environment-variables</key> <true/>'
foreign='<key>com.apple.security.cs.disable-library-validation</key>'
./sign signed/env universal 0 15 ''
./sign signed/restricted thin 0x800 0 ''
./sign signed/hardened thin 0x10000 0 "$allow$foreign<false/>"
./sign signed/entitled universal 0x10000 0 "$allow$foreign<true/>"
./sign signed/plain thin 2 0 ''
expect_failure 126 'signed/env is protected by macOS' "$launcher" signed/env node
expect_failure 126 'is protected by macOS' "$launcher" signed/restricted
expect_failure 126 'has the hardened runtime' "$launcher" signed/hardened
for program in entitled plain; do # The trace is looked at only once a program has passed.
  expect_failure 125 'cannot write the trace' "$launcher" --trace missing/out.json "signed/$program"
done
printf '#!%s/signed/hardened\n' "$PWD" >script
expect_failure 126 'has the hardened runtime' "$launcher" ./script
printf '#!%s/signed/env -S printf [%%s] a\n' "$PWD" >script
expect_equal "$("$launcher" ./script 'b c')" '[a][./script][b c]'
printf '#!%s/signed/env NAME=value printf\n' "$PWD" >script
expect_failure 126 'signed/env is protected by macOS' "$launcher" ./script

# It wins over Node.js's RPATH, also from a prefix that has moved to a path with a space.
cp -R "$prefix" 'moved prefix'
'moved prefix/bin/xuv-run' "$cache/node/bin/node" -p 'fs.readFileSync("/proc/self/maps", "utf8")' >maps
expect_loaded "moved prefix${library#"$prefix"}" maps

mv 'moved prefix' 'moved:prefix'
expect_failure 125 'move xuv to a path with no' moved:prefix/bin/xuv-run true
rm "moved:prefix${library#"$prefix"}"
expect_failure 125 'libuv.so.1 is missing' moved:prefix/bin/xuv-run true
