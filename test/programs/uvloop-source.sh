# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# uvloop's source, compiled against xuv's headers and linked with the drop-in, as its
# --use-system-libuv build does.

python=$cache/uvloop/bin/python3.12 dropin=${library%/*}
cp -R "$cache/uvloop/lib/python3.12/site-packages/uvloop" uvloop
rm uvloop/*.so
for header in compat debug fork_handler; do
  cp "$here/uvloop/glue.h" "uvloop/includes/$header.h"
done
"$python" -m cython -3 -E DEFAULT_FREELIST_SIZE=250,SSL_READ_MAX_SIZE=262144 uvloop/loop.pyx

# shellcheck disable=SC2046 # The flags are separate words.
cc -shared -fPIC -Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
  -I"$cache/uvloop/include/python3.12" -o uvloop/loop.so uvloop/loop.c -Wl,-rpath,"$dropin" \
  $(PKG_CONFIG_PATH=$dropin/pkgconfig pkg-config --cflags --libs libuv)

PYTHONPATH=. "$python" -B "$here/uvloop/tests.py"
expect_loaded "$library" python.maps
grep -qF "$(pwd -P)/uvloop/loop.so" python.maps || fail "another uvloop was imported"
