#!/bin/sh
# imports.sh ARCHIVE FOLDER: fails if the library makes a call that is in neither calls.def nor
# exempt.txt of that folder, or could end the process. ALSO_EXEMPT may name one more.
set -eu
here=$2

# Plain names, without what compilers and C libraries add for themselves.
imports=$("${NM:-nm}" -g "$1" | awk '
  $1 == "U" { wanted[$2] = 1 }
  NF == 3 { defined[$3] = 1 }
  END { for (name in wanted) if (!(name in defined)) print name }' |
  sed -E 's/^__imp_//; s/^__(isoc[0-9]+_)?(.*)_chk$/\2/; s/^__isoc[0-9]+_//; s/^__(open|open64)_2$/\1/
    s/^__?assert.*/assert/; s/64$//; /^__/d')
[ -n "$imports" ]
known=$(sed -nE 's/^CALL\(([A-Za-z0-9_]+),.*/\1/p' "$here/calls.def"
  grep -v '^#' "$here/exempt.txt" | tr -s ' ' '\n'
  echo "${ALSO_EXEMPT:-}")

if unknown=$(echo "$imports" | grep -vxF "$known"); then
  printf 'These belong in calls.def, or if they cannot fail in exempt.txt:\n%s\n' "$unknown" >&2
  exit 1
fi
