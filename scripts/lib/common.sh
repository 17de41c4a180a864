# shellcheck shell=sh
# What every script starts with: the checkout as its folder, messages, and building with CMake.
# The caller sets $root.

cd "${root:?}" || exit
cache=${XDG_CACHE_HOME:-$HOME/.cache}/xuv
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)}
PATH=$PATH:/usr/sbin:/sbin

# shellcheck source=scripts/lib/install.sh
. scripts/lib/install.sh
# shellcheck source=scripts/lib/targets.sh
. scripts/lib/targets.sh

say() {
  printf '==> %s\n' "$*" >&2
}

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  output=$("$@" 2>&1 </dev/null) && return
  printf '%s\n' "$output" >&2
  die "failed: $*"
}

# configure NAME [CMAKE-ARGUMENT...]: sets up build/NAME.
configure() {
  need_compiler
  folder=build/$1
  shift
  if has ccache; then
    set -- -DCMAKE_C_COMPILER_LAUNCHER=ccache "$@"
  fi
  quietly cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DXUV_ASSERTIONS=ON "$@"
}

# build NAME [TARGET...]
build() {
  folder=build/$1
  shift
  say "Building $folder"
  ninja -C "$folder" -j "$jobs" -k 20 --quiet "$@"
}

# The optimised libraries, tools and examples, as users get them. $with_julia may be ON.
build_release() {
  configure release -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF -DXUV_ASSERTIONS=OFF \
    -DXUV_JULIA="${with_julia:-OFF}"
  build release "$@"
}

# The benchmarks are a project of their own, built against libuv.
configure_bench() {
  need_compiler
  need_debian libev-dev libevent-dev
  need_conda libuv
  quietly cmake -S bench -B build/bench -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_PREFIX_PATH="$cache/libuv"
}

# check_skips: reads the output of tests, prints their counts and the reasons for each skip, and
# fails if test/skips.txt does not list one for this stage or system.
check_skips() {
  case ${stage:-}:$(uname -s) in
  windows:*) platforms='windows wine' ;;
  *:MINGW* | *:MSYS* | *:CYGWIN*) platforms="windows windows-native" ;;
  *) platforms="${stage:-} $(uname -s | tr '[:upper:]' '[:lower:]')" ;;
  esac
  LC_ALL=C awk -v platforms="$platforms" -f scripts/skips.awk test/skips.txt -
}

# run_tests NAME [CTEST-ARGUMENT...]: all but the soak, unless the arguments choose otherwise.
run_tests() {
  folder=build/$1
  shift
  log=$folder/Testing/Temporary/LastTest.log outcome=0
  rm -f "$log"
  ctest --test-dir "$folder" -j "$jobs" --output-on-failure --no-tests=error -E '^soak/' "$@" ||
    outcome=$?
  [ ! -f "$log" ] || check_skips <"$log" || outcome=1
  return $outcome
}

# build_and_test NAME [CTEST-ARGUMENT...]
build_and_test() {
  build "$1"
  run_tests "$@"
}
