# shellcheck shell=sh
# Format, clang-tidy, warnings, layers, exports, shell and Python; or only the [FILE...] given.

need clang clang-format clang-tidy shellcheck mypy git
need_check
# shellcheck source=scripts/lib/tidy.sh
. scripts/lib/tidy.sh

whole_tree=$([ $# -eq 0 ] && echo true || echo false)
files=$(git ls-files --cached --others --exclude-standard -- "$@")
[ -n "$files" ] || die "no file of the project matches: $*"

files_like() {
  echo "$files" | grep -E "$1" || true
}

check_format() {
  files_like '\.(c|h|cc|cpp)$' | xargs -r clang-format --dry-run --Werror
}

check_layers() {
  files_like '^src/.*\.[ch]$' | xargs -r awk -f scripts/layers.awk
}

check_shell() {
  { files_like '\.sh$' && files_like '/[^./]+$' | xargs -r grep -lx '#!/bin/sh'; } |
    xargs -r shellcheck --external-sources
}

check_python() {
  # One at a time, since they are separate programs whose names may repeat.
  files_like '\.py$' | xargs -r -n 1 mypy --strict --ignore-missing-imports --no-error-summary \
    --cache-dir build/mypy
}

check_tidy() {
  [ -z "$(files_like '^examples/file_server/tls/')" ] || need_debian libssl-dev
  [ -z "$(files_like '^examples/js_runtime/')" ] || need_conda quickjs
  # shellcheck disable=SC2046 # One path to a word.
  tidy $(files_like '\.c$')
}

# The stages for other targets compile the tests strictly with gcc.
check_warnings() {
  configure gcc -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF -DXUV_STRICT=ON \
    -DXUV_ASSERTIONS=OFF
  configure_clang
  configure_bench
  build gcc && build clang && build bench
}

# The stages "cross" and "declared" do this for the other systems.
check_calls() {
  configure_for mingw64 -DXUV_STRICT=ON
  build mingw64 xuv_objects && check_calls_in gcc && check_calls_in mingw64 x86_64-w64-mingw32-nm
}

check_exports() {
  {
    nm --defined-only --dynamic build/gcc/libxuv.so build/gcc/dropin/libuv.so | grep -v ' x\?uv_[^_]'
    nm --defined-only --extern-only build/gcc/libxuv.a | grep -v ' x\?uv_'
  } | awk 'NF == 3 { print "stray global symbol: " $3; found = 1 } END { exit found }' &&
    test/fault/sweep/imports.sh build/gcc/libxuv.a test/fault/sweep
}

checks='format layers shell python tidy'
! $whole_tree || checks="$checks warnings calls exports"
failed=''
for check in ${LINT:-$checks}; do
  say "Checking $check"
  ("check_$check") || failed="$failed $check"
done
[ -z "$failed" ] || die "lint failed:$failed"
