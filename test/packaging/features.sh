# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# The example of each of xuv's own features, built against the installed package.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

export PKG_CONFIG_PATH="$libdir/pkgconfig"
for source in "$root"/examples/features/*.c; do
  # shellcheck disable=SC2046 # One flag to a word.
  cc -o "$(basename "$source" .c)" "$source" $(pkg-config --cflags --libs xuv) -Wl,-rpath,"$libdir"
done
expect_equal "$(loaded_by timeline)" "$libdir/libxuv.so.1"
cmake -DPROGRAMS="$PWD" -DPOLLER=epoll -P "$root/test/examples/features.cmake"
