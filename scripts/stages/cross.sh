# shellcheck shell=sh
# Compiles and links everything for macOS, FreeBSD and NetBSD, or for the TARGETs given.

[ $# -gt 0 ] || set -- macos-arm64 freebsd-x86_64 netbsd-x86_64
for target; do
  [ -f "cmake/toolchains/$target.cmake" ] || die "cmake/toolchains has no $target.cmake"
  if [ -z "${TEST_IN_PART:-}" ]; then
    configure_for "$target" -DXUV_STRICT=ON -DBUILD_TESTING=ON
    build "$target" all abi_whole
  else
    # The library and its layouts, which need no Check for the target.
    need_toolchain "$target"
    configure "$target" --toolchain "${root:?}/cmake/toolchains/$target.cmake" -DXUV_STRICT=ON \
      -DBUILD_TESTING=OFF
    build "$target" abi_tables abi_whole
  fi
  [ "$target" = macos-arm64 ] || check_calls_in "$target" # nm cannot read Mach-O
done
