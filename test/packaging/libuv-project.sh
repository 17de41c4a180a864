# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# A project that knows only libuv, built against the drop-in.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

expect_on_xuv() {
  expect_equal "$("$1")" 'worked on 1.52.1'
  expect_equal "$(loaded_by "$1")" "$libdir/xuv/libuv.so.1"
}

build_project libuv-project -DCMAKE_PREFIX_PATH="$libdir/xuv"
for method in config search pkgconfig; do
  expect_on_xuv "libuv-project/by_$method"
done
expect_equal "$(libuv-project/by_config_static)" 'worked on 1.52.1'

export PKG_CONFIG_PATH="$libdir/xuv/pkgconfig"
expect_equal "$(pkg-config --modversion libuv)" 1.52.1
# shellcheck disable=SC2046 # One flag to a word.
cc -o by_hand "$here/libuv-project/main.c" $(pkg-config --cflags --libs libuv)
expect_on_xuv ./by_hand
# shellcheck disable=SC2046
cc -o by_hand_static "$here/libuv-project/main.c" $(pkg-config --cflags --libs libuv-static)
expect_equal "$(./by_hand_static)" 'worked on 1.52.1'
expect_equal "$(loaded_by ./by_hand_static)" ''
