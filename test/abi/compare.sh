#!/bin/sh
# Usage: compare.sh LIBUV-PREFIX
# Compares xuv's headers and list of exports with those of an installed libuv.
set -eu
export LC_ALL=C
libuv=$1
here=$(dirname "$0")

if [ ! -f "$libuv/include/uv.h" ]; then
  echo "SKIP headers: libuv is not installed; scripts/test oracle installs it"
  exit 77
fi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

nm -D --defined-only "$libuv/lib/libuv.so.1" | awk '$3 ~ /^uv_/ { print $3 }' | sort >"$scratch/exports"
grep '^uv_' "$here/exports.txt" | grep -vx uv_write_nwritten | # which is from libuv 1.53
  diff -u "$scratch/exports" -
sed 's/.*/FUNCTION(&)/' "$scratch/exports" >"$scratch/functions.def"

# macros INCLUDE-FOLDER: the macros that a program may use, the system's among them.
macros() {
  echo '#include <uv.h>' | ${CC:-cc} -D_GNU_SOURCE -I"$1" -E -dM - | sed 's/^#define //; s/[ (].*//' |
    grep -Ev '^UV_(_[^E]|_ERR$|DYNAMIC$)|^UV.*(_H_?|PRIVATE.*|PLATFORM.*)$|^HAVE_DIRENT_TYPES$' | sort
}

# describe INCLUDE-FOLDER
describe() {
  ${CXX:-c++} -std=c++11 -D_FILE_OFFSET_BITS=64 -I"$1" -I"$scratch" "$here/describe.cpp" -o "$scratch/describe"
  "$scratch/describe"
}

describe "$libuv/include" >"$scratch/libuv"
describe "$here/../../include" >"$scratch/xuv"
diff -u "$scratch/libuv" "$scratch/xuv"

macros "$libuv/include" >"$scratch/libuv"
if macros "$here/../../include" | comm -23 "$scratch/libuv" - | grep .; then
  echo "libuv's headers define these macros, and xuv's do not."
  exit 1
fi
