# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# The cases of Node.js again, on one that has libuv compiled in.

case $("$launcher" node -e '' 2>&1) in
*'has libuv compiled in'*) ;;
*) skip 'no Node.js with libuv compiled in is on the PATH' ;;
esac
# shellcheck disable=SC2034 # The cases read it.
node_folder=$(dirname "$(command -v node)")
expect_equal "$("$launcher" --embedded node -p process.versions.uv)" 1.52.1

export plain_launcher="$launcher"
launcher=$here/embedded/launcher
for name in node trace; do
  mkdir $name
  (
    cd $name || exit
    # shellcheck disable=SC1090 # Each is checked by itself.
    . "$here/$name.sh"
  )
done

[ -z "${seed:-}" ] || exit 0 # What follows needs a run without chaos.

# The other diagnostics. Most seeds find this race, which does not show without them.
expect_equal "$("$launcher" node "$here/chaos/one_event.js")" 42
expect_within "$(for seed in 1 2 3 4 5; do
  "$launcher" --chaos $seed node "$here/chaos/one_event.js" 2>&1 || :
done)" SyntaxError
expect_within "$("$launcher" --alive 20ms node -e 'setTimeout(() => {}, 500)' 2>&1)" 'is kept alive by'
"$launcher" --stuck 100ms node -e 'setTimeout(() => { for (;;); })' 2>notices &
trap 'kill -KILL $!' EXIT
wait_until grep -q 'stuck timer callback: .* in node::.*RunTimers' notices
