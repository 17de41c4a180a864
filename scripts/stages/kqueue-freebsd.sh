# shellcheck shell=sh
# The suite on the same build of the kqueue back end, over an emulation of FreeBSD on Linux.

test_manner freebsd 'api/fs_event api/loop_unix api/stream api/tty_unix api/udp' "$@"
