# shellcheck shell=sh
# The suite on the Windows back end, compiled with mingw-w64 and run under Wine.

# shellcheck source=scripts/lib/cases.sh
. scripts/lib/cases.sh

# Without its preloader Wine now and then finds the heap where Windows has fixed addresses, and a
# program then fails to start.
need_debian wine wine64 wine64-preloader
need wrk ip:iproute2
configure_for mingw64 -DXUV_STRICT=ON
scripts/wine cmd /c exit
# shellcheck disable=SC2034 # test_port reads it.
part='api/fs_file api/ipc_win api/loop api/pipe_win api/process_win api/tcp api/timer api/udp
  ext/move ext/scope ext/simulation_digest ext/tree ext/write_cancel seam/sockets_win'
test_port mingw64 "$@"

if [ $# -eq 0 ] && [ -z "${TEST_IN_PART:-}" ]; then
  install_build mingw64
  run_cases test/packaging/windows.sh test/examples/wrk_on_wine.sh test/ext/transmit_on_wine.sh
fi
