# shellcheck shell=sh
# The suite under the address and undefined-behaviour sanitizers.

need_check
configure asan -DXUV_SANITIZE=address,undefined
build_and_test asan "$@"
