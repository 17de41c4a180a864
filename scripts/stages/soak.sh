# shellcheck shell=sh
# Ten minutes of load, or SOAK_SECONDS, with every byte checked and memory and descriptors watched.

need_check
configure native -DCMAKE_BUILD_TYPE=RelWithDebInfo
build native soak
ctest --test-dir build/native --verbose --no-tests=error -R '^soak/' "$@"
