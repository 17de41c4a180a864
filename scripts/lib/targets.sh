# shellcheck shell=sh disable=SC2154 # common.sh sets $root, $cache and $jobs.
# Builds for other systems. A TARGET is the name of a file in cmake/toolchains.

need_toolchain() {
  case $1 in
  mingw64) need_debian gcc-mingw-w64-x86-64-win32 ;;
  linux-arm64) need_debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
  linux-i386) need_debian gcc-i686-linux-gnu libc6-dev-i386-cross libc6-i386 ;;
  musl-x86_64) need_debian musl-tools ;;
  *) need_conda zig ;;
  esac
}

# need_check_for TARGET: builds Check as $cache/check/TARGET.
need_check_for() (
  prefix=$cache/check/$1
  [ -f "$prefix/lib/pkgconfig/check.pc" ] && return
  need_compiler
  need_source check
  say "Building Check for $1 into $prefix"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  # A copy, because Check's configuration writes into its source folder.
  cp -R "$cache/source/check" "$work/source"
  # macOS has its own clock_gettime, and Check's stand-in includes a framework that zig lacks.
  [ "$1" != macos-arm64 ] || : >"$work/source/lib/clock_gettime.c"
  quietly cmake -S "$work/source" -B "$work/build" -G Ninja \
    --toolchain "$root/cmake/toolchains/$1.cmake" --install-prefix "$prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_C_FLAGS=-w \
    -DBUILD_TESTING=OFF
  quietly ninja -C "$work/build" -j "$jobs" install
  # Only the static library stays, so that a test runs with no search path.
  rm -rf "${prefix:?}/bin" "$prefix"/lib/libcheck*.so* "$prefix"/lib/libcheck*.dylib \
    "$prefix"/lib/*.dll.a
  # Debian's check.pc asks for it by this name.
  ln -s libcheck.a "$prefix/lib/libcheck_pic.a"
)

# configure_for TARGET [CMAKE-ARGUMENT...]: sets up build/TARGET.
configure_for() {
  target=$1
  shift
  need pkg-config:pkgconf
  need_toolchain "$target"
  need_check_for "$target"
  configure "$target" --toolchain "$root/cmake/toolchains/$target.cmake" \
    -DCMAKE_PREFIX_PATH="$cache/check/$target" "$@"
}

# test_port NAME [CTEST-ARGUMENT...]: the whole suite or, with TEST_IN_PART set, the layouts and the
# tests that lean hardest on the poller and the C library, or those that $part names.
test_port() {
  if [ -z "${TEST_IN_PART:-}" ]; then
    build_and_test "$@"
    return
  fi
  : "${part:=seam/poller_unix api/fs_event api/fs_file api/loop_unix api/process api/signal_unix
    api/stream api/system api/tty_unix api/udp}"
  name=$1
  shift
  # shellcheck disable=SC2046,SC2086 # The list is split on purpose.
  build "$name" abi_tables $(printf '%s\n' $part | tr / _)
  # shellcheck disable=SC2086
  run_tests "$name" -R "^($(printf '%s\n' $part | paste -s -d '|' -))\$" "$@"
}

# test_manner MANNER PART [CTEST-ARGUMENT...]: the kqueue build, in a manner of its emulation. With
# TEST_IN_PART set it runs PART, and the tests of what the manners change.
test_manner() {
  export TEST_MANNER="$1"
  part="$2 manners/kernel api/readiness_unix ext/pty_output_unix"
  shift 2
  need_check
  configure kqueue -DXUV_POLLER=kqueue
  test_port kqueue "$@"
}

# check_calls_in NAME [NM]: holds the calls among the library's objects in build/NAME to its layers.
check_calls_in() {
  find "build/$1/CMakeFiles/xuv_objects.dir/src" -name '*.c.o' -o -name '*.c.obj' |
    while read -r object; do
      source=${object#*.dir/}
      [ ! -f "${source%.*}" ] || echo "$object"
    done | xargs "${2:-nm}" -A -g | awk -f scripts/layers.awk
}
