# shellcheck shell=sh
# The API tests on libuv 1.52.1, to show that they describe libuv.

need_check
need_conda libuv
configure oracle -DXUV_ORACLE="${cache:?}/libuv"
build_and_test oracle "$@"
