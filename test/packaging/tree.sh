# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# What is installed, and what is not.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

for file in bin/xuv-run share/man/man1/xuv-run.1 include/xuv/uv.h include/xuv/xuv.h \
  include/xuv/uv/version.h include/xuv/uv/errno.h; do
  [ -f "$moved/$file" ] || fail "$file is missing"
done
expect_within "$(readelf -d "$libdir/libxuv.so")" 'soname: [libxuv.so.1]'
expect_within "$(readelf -d "$libdir/xuv/libuv.so")" 'soname: [libuv.so.1]'

# Nothing shadows the system's libuv, and nothing remembers where it was built.
expect_equal "$(find "$moved/include" "$libdir" "$libdir/pkgconfig" "$libdir/cmake" -maxdepth 1 \
  -name 'libuv*' -o -name uv.h)" ''
expect_equal "$(grep -rlIF "$root" "$moved")" ''
