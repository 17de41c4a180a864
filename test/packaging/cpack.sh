# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# The tarball and the Debian package, each unpacked and then used.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

cpack --config "$root/build/release/CPackConfig.cmake" -G 'TGZ;DEB' -B packages
tar xzf packages/xuv-"$version"-*.tar.gz
dpkg-deb --extract packages/xuv_"$version"_*.deb deb
expect_within "$(dpkg-deb --field packages/*.deb Depends)" libc6

for unpacked in "$PWD"/xuv-"$version"-* "$PWD/deb/usr"; do
  build_project find-package -DCMAKE_PREFIX_PATH="$unpacked"
  expect_hello find-package/shared
  "$unpacked/bin/xuv-run" cat /proc/self/maps >maps
  expect_loaded "$unpacked"/lib*/xuv/libuv.so.1 maps
done
