# shellcheck shell=sh
# The suite on the Windows back end, compiled with mingw-w64 and run under Wine.

need_debian wine wine64
configure_for mingw64 -DXUV_STRICT=ON
scripts/wine cmd /c exit
build_and_test mingw64 "$@"
