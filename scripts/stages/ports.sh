# shellcheck shell=sh
# The suite on the event-ports back end, over an emulation of them on Linux.

need_check
configure ports -DXUV_POLLER=ports
test_port ports "$@"
