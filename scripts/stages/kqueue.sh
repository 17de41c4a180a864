# shellcheck shell=sh
# The suite on the kqueue back end, over an emulation of kqueue on Linux.

need_check
configure kqueue -DXUV_POLLER=kqueue
test_port kqueue "$@"
