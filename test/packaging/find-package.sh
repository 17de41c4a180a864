# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# find_package(xuv).

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

build_project find-package -DCMAKE_PREFIX_PATH="$moved" -DWANTED="$version"
expect_hello find-package/shared
expect_hello find-package/static
expect_equal "$(loaded_by find-package/shared)" "$libdir/libxuv.so.1"
expect_equal "$(loaded_by find-package/static)" ''

expect_failure 1 "xuvConfig.cmake, version: $version" \
  cmake -S "$here/find-package" -B too-new -DCMAKE_PREFIX_PATH="$moved" -DWANTED=99
