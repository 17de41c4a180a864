# shellcheck shell=sh
# The suite on the kqueue back end and FSEvents, over an emulation of macOS on Linux.

# shellcheck disable=SC3045 # Every sh in use has ulimit -S -n.
ulimit -S -n 256
test_manner macos 'api/fs_event api/fs_event_folders_unix api/process seam/poller_unix' "$@"
