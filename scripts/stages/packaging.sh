# shellcheck shell=sh
# Each way of installing or embedding xuv, tried from outside the checkout: [NAME...].

# shellcheck source=scripts/lib/cases.sh
. scripts/lib/cases.sh

need git pkg-config:pkgconf file dpkg-shlibdeps:dpkg-dev
build_release
install_build release

[ $# -gt 0 ] || set -- tree pkg-config find-package subproject libuv-project features unused cpack
for name; do
  shift
  set -- "$@" "test/packaging/$name.sh"
done
run_cases "$@"
