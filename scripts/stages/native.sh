# shellcheck shell=sh
# The Check suite on this system, optimised. The default.

need_check
configure native -DCMAKE_BUILD_TYPE=RelWithDebInfo
build_and_test native "$@"
