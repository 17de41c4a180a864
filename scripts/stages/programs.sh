# shellcheck shell=sh
# Real programs on xuv, through xuv-run: [--libuv | --chaos SEED] [NAME...]. --libuv tries the tests
# on libuv. With no arguments they run plainly and then under chaos.

# shellcheck source=scripts/lib/cases.sh
. scripts/lib/cases.sh

PATH=$PATH:${cache:?}/bind/usr/sbin
need_debian neovim lua5.1 lua-luv python3-uvloop openssl bind9-dnsutils
need_named
need_check
need_conda node

# A test starts its program with $launcher, and must find $library loaded in it.
export cache launcher library seed
real='node neovim cmake uvloop luv bind' seeds='' is_plain=true
if [ "${1:-}" = --libuv ]; then
  shift
  need_conda libuv
  launcher=${root:?}/test/programs/on-libuv library=$cache/libuv/lib/libuv.so.1
  # shellcheck disable=SC2086 # The names are separate words.
  [ $# -gt 0 ] || set -- $real
else
  if [ "${1:-}" = --chaos ]; then
    seeds=${2:?--chaos needs a seed} is_plain=false
    shift 2
    real=${*:-$real}
    # shellcheck disable=SC2086 # The names are separate words.
    set -- $real
  elif [ $# -eq 0 ] && [ -n "${TEST_IN_PART:-}" ]; then
    seeds=1 real='node neovim uvloop luv'
  elif [ $# -eq 0 ]; then
    seeds='1 2 3' real="$real uvloop-source node-embedded"
  fi
  need_conda quickjs
  need_debian libssl-dev curl
  [ $# -gt 0 ] || set -- xuv-run trace chaos watchdog task-order js-runtime https node neovim cmake \
    uvloop uvloop-source luv bind embedded node-embedded julia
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
status=0
! $is_plain || run_cases "$@" || status=1

launcher=$root/test/programs/under-chaos
for seed in $seeds; do
  say "Under chaos, with seed $seed"
  for name in $real; do
    run_cases "test/programs/$name.sh" || status=1
  done
done
[ $status -eq 0 ]
