# shellcheck shell=sh
# The API tests on libuv 1.52.1, and the model tests' order of callbacks against its own.

need_check
need_conda libuv
configure oracle -DXUV_ORACLE="${cache:?}/libuv"
build_and_test oracle "$@"

if [ $# -eq 0 ]; then
  build_release xuv_dropin
  test/model/compare.sh build/oracle/test/model/model build/release/dropin/libuv.so.1 1 5000
fi
