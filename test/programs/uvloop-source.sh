# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# uvloop, compiled against xuv's headers and linked with the drop-in.

dropin=${library%/*}
cp -R "$cache/source/uvloop" source
(
  cd source || exit
  CFLAGS="-O0 -g0 -Werror=implicit-function-declaration" CPATH=$dropin/include \
    LIBRARY_PATH=$dropin LD_RUN_PATH=$dropin \
    /usr/bin/python3 setup.py build_ext --inplace --use-system-libuv --cython-always
)
PYTHONPATH=source /usr/bin/python3 -B "$here/uvloop/tests.py"
expect_loaded "$library" python.maps
grep -qF "$(pwd -P)/source/uvloop/loop." python.maps || fail "another uvloop was imported"
