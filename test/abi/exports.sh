#!/bin/sh
# Usage: exports.sh LIBRARY...
# Fails unless each shared library exports exactly the names in exports.txt.
set -eu
export LC_ALL=C

exports() {
  case $1 in
  *.dll) ${OBJDUMP:-objdump} -p "$1" | sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/s/^	\[.* //p' ;;
  *.dylib) ${NM:-nm} -gU "$1" | sed 's/.* _//' ;;
  # Names with a leading underscore belong to the linker and the sanitizers.
  *) ${NM:-nm} -D --defined-only "$1" | awk '$3 !~ /^_/ { print $3 }' ;;
  esac
}

for library; do
  if ! exports "$library" | sort | diff -u "$(dirname "$0")/exports.txt" -; then
    echo "The exports of $library have changed. Add a new function to exports.txt;"
    echo "removing one breaks the programs that use it."
    exit 1
  fi
done
