# shellcheck shell=sh
# Real programs on xuv, through xuv-run: [--libuv] [NAME...]. --libuv tries the tests on libuv.

# shellcheck source=scripts/lib/cases.sh
. scripts/lib/cases.sh

PATH=$PATH:${cache:?}/bind/usr/sbin
need_debian neovim lua5.1 lua-luv python3-uvloop openssl bind9-dnsutils
need_named
need_check
need_conda node

# A test starts its program with $launcher, and must find $library loaded in it.
export cache launcher library
if [ "${1:-}" = --libuv ]; then
  shift
  need_conda libuv
  launcher=${root:?}/test/programs/on-libuv library=$cache/libuv/lib/libuv.so.1
  [ $# -gt 0 ] || set -- node neovim cmake uvloop luv bind
else
  need_conda quickjs
  need_debian libssl-dev curl
  [ $# -gt 0 ] || set -- xuv-run trace task-order js-runtime https node neovim cmake uvloop \
    uvloop-source luv bind embedded node-embedded julia
  # shellcheck disable=SC2034 # build_release reads it.
  case " $* " in
  *' julia '*) with_julia=ON ;;
  esac
  build_release
  install_build release
  launcher=$prefix/bin/xuv-run library=$(echo "$prefix"/lib*/xuv/libuv.so.1)
fi

for name; do
  case $name in
  uvloop-source) need_conda uvloop python=3.12 cython=3 ;;
  embedded) need_static_libuv ;;
  julia) need ip:iproute2 && need_conda julia ;;
  esac
  shift
  set -- "$@" "test/programs/$name.sh"
done
run_cases "$@"
