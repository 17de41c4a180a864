# shellcheck shell=sh
# Ten minutes of load, with every byte checked and memory and descriptors watched.

need_check
configure native -DCMAKE_BUILD_TYPE=RelWithDebInfo
build native
ctest --test-dir build/native --verbose --no-tests=error -R '^soak/' "$@"
