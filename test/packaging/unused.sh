# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# Linked statically, the README's first program has no part of a capability that it does not use.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

# shellcheck disable=SC2016 # These are Markdown's backquotes.
sed -n '/^```c$/,/^```$/{/^```/!p;}' "$root/README.md" >first.c
cc -o first first.c -I"$moved/include/xuv" "$libdir/libxuv.a" -pthread
expect_equal "$(./first)" 'Hello from the loop'

defined() {
  nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

defined first >linked
for folder in chaos connect datagram ext files io proc scope sim sleep threads watchdog work; do
  defined "$root/build/release/CMakeFiles/xuv_objects.dir/src/common/$folder"/*.o >capability
  [ -s capability ] || fail "$folder/ defines nothing"
  expect_equal "$(comm -12 linked capability)" ''
done
