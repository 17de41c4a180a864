# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# Debian's uvloop.

"$launcher" /usr/bin/python3 -B "$here/uvloop/tests.py"
expect_loaded "$library" python.maps
