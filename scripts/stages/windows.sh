# shellcheck shell=sh
# The suite on the Windows back end, compiled with mingw-w64 and run under Wine.

# shellcheck source=scripts/lib/cases.sh
. scripts/lib/cases.sh

need_debian wine wine64
need wrk
configure_for mingw64 -DXUV_STRICT=ON
scripts/wine cmd /c exit
build_and_test mingw64 "$@"

if [ $# -eq 0 ]; then
  install_build mingw64
  run_cases test/packaging/windows.sh test/examples/wrk_on_wine.sh test/ext/transmit_on_wine.sh
fi
