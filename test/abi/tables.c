/* Holds uv.h to the tables. Compiling is the test, so it works for a target that cannot be run. */
#include <uv.h>

#include "targets.h"

#define CONSTANT(name, value) _Static_assert((name) == (value), #name " has changed");
#define TYPE(name, size, alignment)                                                                \
  _Static_assert(sizeof(name) == (size), #name " has changed size");                               \
  _Static_assert(_Alignof(name) == (alignment), #name " has changed alignment");
#define FIELD(type, name, offset)                                                                  \
  _Static_assert(offsetof(type, name) == (offset), #type "." #name " has moved");

#ifdef BY_TARGET
#  include "constants.def"
#  include "layouts.def"
#else
#  pragma message("libuv's layouts are not known for this target, so they are not checked")
#endif
