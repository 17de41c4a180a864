# shellcheck shell=sh
# Runs tests that are shell scripts, for what has to be tried from outside the build.

# run_cases SCRIPT...: runs each in an empty folder outside the checkout, with test/support/case.sh
# loaded first and $here set to its own folder. Shows the output of those that fail.
run_cases() {
  failures=0
  for script; do
    [ -f "$script" ] || die "there is no $script"
    scratch=$(mktemp -d)
    started=$(date +%s)
    export root here="${root:?}/${script%/*}"
    # shellcheck disable=SC2016 # The inner shell expands these.
    (cd "$scratch" && timeout -k 5 600 \
      sh -euc '. "$root/test/support/case.sh"; . "$0"' "$root/$script") \
      </dev/null >"$scratch.log" 2>&1 && outcome=0 || outcome=$?
    if [ "$outcome" -eq 0 ]; then
      echo "passed  $script ($(($(date +%s) - started)) s)"
    elif [ "$outcome" -eq 77 ] && grep -q '^SKIP ' "$scratch.log" &&
      check_skips <"$scratch.log"; then
      echo "skipped $script"
    else
      cat "$scratch.log"
      echo "FAILED  $script"
      failures=$((failures + 1))
    fi
    rm -rf "$scratch" "$scratch.log"
  done
  [ "$failures" -eq 0 ]
}

# install_build NAME: installs build/NAME as $prefix.
install_build() {
  export prefix="${root:?}/build/$1/prefix"
  rm -rf "$prefix"
  quietly cmake --install "build/$1" --prefix "$prefix"
}
