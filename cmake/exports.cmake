# Script: writes OUTPUT, a module-definition file with each function that SOURCE/include declares.
# Exporting by list lets the DLLs share their objects with a static library that exports nothing.

cmake_minimum_required(VERSION 3.21)

file(GLOB_RECURSE headers "${SOURCE}/include/*.h")
set(names "")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\nX?UV_EXTERN[^(;]*\\(" heads "${text}")
  list(TRANSFORM heads REPLACE "^.*[\n *]([a-z0-9_]+)\\($" "\\1")
  list(APPEND names ${heads})
endforeach()
list(REMOVE_DUPLICATES names)
list(SORT names)

string(JOIN "\n  " exports EXPORTS ${names})
file(WRITE "${OUTPUT}" "${exports}\n")
