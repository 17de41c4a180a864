# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# pkg-config xuv, shared and static.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

export PKG_CONFIG_PATH="$libdir/pkgconfig"
expect_equal "$(pkg-config --modversion xuv)" "$version"

# shellcheck disable=SC2046 # One flag to a word.
{
  cc -o shared "$here/hello.c" $(pkg-config --cflags --libs xuv) -Wl,-rpath,"$libdir"
  cc -static -o static "$here/hello.c" $(pkg-config --static --cflags --libs xuv)
}
expect_hello ./shared
expect_equal "$(loaded_by shared)" "$libdir/libxuv.so.1"

rm -r "$moved"
expect_hello ./static
