# shellcheck shell=sh disable=SC2154 # common.sh sets $root.
# Checks the library for OpenBSD and illumos against declarations from their manuals.

need_compiler
for system in OpenBSD SunOS; do
  configure "$system" -DCMAKE_SYSTEM_NAME="$system" -DXUV_STRICT=ON -DBUILD_TESTING=OFF \
    -DXUV_EXAMPLES=OFF --toolchain "$root/test/emulation/declared.cmake"
  build "$system" xuv_static
  check_calls_in "$system"
  # Their C libraries are not here to link with, but xuv's own parts must fit together.
  ld -r --whole-archive "build/$system/libxuv.a" -o "build/$system/whole.o"
  if nm -u "build/$system/whole.o" | grep 'uv_'; then
    die "$system lacks the functions above"
  fi
done
