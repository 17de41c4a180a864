# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# The Windows install, with its programs run under Wine.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

# objdump lists an export as "[ordinal] name".
exports() {
  x86_64-w64-mingw32-objdump -p "$1" | grep -c '^.\[ *[0-9]*\] uv_'
}
expect_equal "$(exports "$moved/bin/libxuv.dll")" 319
expect_equal "$(exports "$libdir/xuv/libuv.dll")" 319

set -- --toolchain "$root/cmake/toolchains/mingw64.cmake" -DCMAKE_EXE_LINKER_FLAGS=
build_project find-package "$@" -DCMAKE_PREFIX_PATH="$moved"
expect_hello "$root/scripts/wine" find-package/static.exe
cp "$moved/bin/libxuv.dll" find-package
expect_hello "$root/scripts/wine" find-package/shared.exe

build_project libuv-project "$@" -DCMAKE_PREFIX_PATH="$libdir/xuv"
cp "$libdir/xuv/libuv.dll" libuv-project
for method in config config_static search pkgconfig; do
  expect_within "$("$root/scripts/wine" "libuv-project/by_$method.exe")" 'worked on 1.52.1'
done
