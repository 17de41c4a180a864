# shellcheck shell=sh disable=SC2154 # common.sh sets $jobs.
# Runs clang-tidy on each file with the flags of a build that compiles it.

configure_clang() {
  configure clang -DCMAKE_C_COMPILER=clang -DXUV_STRICT=ON
}

# build_for_shared posix/NAME.c: the build of a system whose list in sources.cmake has it.
build_for_shared() {
  list=$(awk -v name="${1%.c}[ )]" '/^set\(/ { list = $1 } $0 " " ~ name { print list; exit }' \
    cmake/sources.cmake)
  case $list in
  *_shared_darwin) echo macos-arm64 ;;
  *_shared_netbsd) echo netbsd-x86_64 ;;
  *_shared_except_linux | *_shared_bsd | *_shared_freebsd) echo freebsd-x86_64 ;;
  *) echo clang ;;
  esac
}

# Prints "BUILD FILE" for each file. The headers of OpenBSD and illumos are not to be had.
assign_builds() {
  for file; do
    case $file in
    */openbsd/* | */sunos/*) ;;
    bench/simulation.c) echo "clang $file" ;;
    bench/*) echo "bench $file" ;;
    */win/* | *_win.c) echo "mingw64 $file" ;;
    */darwin/*) echo "macos-arm64 $file" ;;
    */netbsd/*) echo "netbsd-x86_64 $file" ;;
    */freebsd/* | */bsd/*) echo "freebsd-x86_64 $file" ;;
    */kqueue/* | */kqueue*.c | */manners/*) echo "kqueue $file" ;;
    */ports/* | */ports.c) echo "ports $file" ;;
    src/unix/posix/*) echo "$(build_for_shared "${file#src/unix/}") $file" ;;
    *) echo "clang $file" ;;
    esac
  done
}

# zig_includes TARGET: the system headers that zig supplies by itself, as options for clang-tidy.
zig_includes() {
  echo --extra-arg=-nostdlibinc
  cmake/toolchains/zig/cc -target "$1" -E -v -x c /dev/null 2>&1 >/dev/null |
    sed -n 's|^ \(/[^ ]*/libc/include/[^ ]*\)$|--extra-arg=-isystem\1|p'
}

# Configures a build, and prints the options that clang-tidy needs beyond its compile commands.
prepare_tidy() {
  case $1 in
  bench) configure_bench && return ;;
  clang) configure_clang ;;
  kqueue | ports) configure "$1" -DXUV_POLLER="$1" ;;
  *) configure_for "$1" -DXUV_STRICT=ON ;;
  esac
  quietly ninja -C "build/$1" xuv_internal_names
  case $1 in
  # For the programs that tests build by themselves, which have no compile command.
  clang) echo --extra-arg=-I"$PWD/include" ;;
  mingw64) echo --extra-arg=--target=x86_64-w64-mingw32 ;;
  *-arm64 | *-x86_64) zig_includes "$(sed -n 's/^set(zig_target \(.*\))/\1/p' "cmake/toolchains/$1.cmake")" ;;
  esac
  # zig's own default, which clang does not share.
  [ "$1" != macos-arm64 ] || echo --extra-arg=-mmacosx-version-min=13.0
}

# tidy FILE...
tidy() {
  assignments=$(assign_builds "$@") status=0
  for name in $(echo "$assignments" | cut -d ' ' -f 1 | sort -u); do
    options=$(prepare_tidy "$name") || return
    # shellcheck disable=SC2086 # One option to a word.
    report=$(echo "$assignments" | sed -n "s/^$name //p" |
      xargs -n 4 -P "$jobs" clang-tidy --quiet -p "build/$name" $options \
        --extra-arg=-Wno-unknown-warning-option 2>&1) || status=1
    printf %s "$report" | grep -v ' generated\.$'
  done
  return $status
}
