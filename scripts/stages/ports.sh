# shellcheck shell=sh
# The suite on the event-ports back end, over an emulation of them on Linux.

need_check
configure ports -DXUV_POLLER=ports -DXUV_EXAMPLES=OFF
build_and_test ports "$@"
