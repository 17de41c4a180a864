# Built only where QuickJS is found: in the system, under CMAKE_PREFIX_PATH, or where scripts/test
# installs it.

if(CMAKE_CROSSCOMPILING)
  return()
endif()
set(places "$ENV{XDG_CACHE_HOME}/xuv/quickjs" "$ENV{HOME}/.cache/xuv/quickjs")
find_path(QUICKJS_INCLUDE quickjs.h PATHS ${places} PATH_SUFFIXES quickjs include/quickjs)
find_library(QUICKJS_LIBRARY quickjs PATHS ${places} PATH_SUFFIXES quickjs lib/quickjs)

if(QUICKJS_INCLUDE AND QUICKJS_LIBRARY)
  xuv_add_example(js_runtime errors.c main.c scheduling.c)
  target_include_directories(js_runtime SYSTEM PRIVATE "${QUICKJS_INCLUDE}")
  target_link_libraries(js_runtime PRIVATE "${QUICKJS_LIBRARY}" m pthread ${CMAKE_DL_LIBS})
endif()
