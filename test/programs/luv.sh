# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# luv, the Lua binding of Luvit. script(1) supplies the terminal.

export TESTS="$here/luv/handles.lua"
# shellcheck disable=SC2016 # The inner shell expands these.
SHELL=/bin/sh script -qec 'stty cols 91 rows 17 && "$launcher" lua5.1 "$TESTS"' /dev/null
expect_loaded "$library" lua.maps
