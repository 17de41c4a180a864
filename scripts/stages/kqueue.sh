# shellcheck shell=sh
# The suite on the kqueue back end, over an emulation of kqueue on Linux.

need_check
configure kqueue -DXUV_POLLER=kqueue -DXUV_EXAMPLES=OFF
build_and_test kqueue "$@"
