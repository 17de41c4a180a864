# shellcheck shell=sh
# Compiles and links everything for macOS, FreeBSD and NetBSD, or for the TARGETs given.

[ $# -gt 0 ] || set -- macos-arm64 freebsd-x86_64 netbsd-x86_64
for target; do
  [ -f "cmake/toolchains/$target.cmake" ] || die "cmake/toolchains has no $target.cmake"
  configure_for "$target" -DXUV_STRICT=ON
  build "$target"
done
