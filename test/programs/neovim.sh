# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# Neovim, without a screen.

export XDG_CACHE_HOME="$PWD" XDG_DATA_HOME="$PWD" XDG_STATE_HOME="$PWD" TESTS="$here/neovim/tests.lua"
"$launcher" nvim --headless --clean -n -c 'lua dofile(vim.env.TESTS)' -c cquit
expect_loaded "$library" editor.maps embedded.maps
