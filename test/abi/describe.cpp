/* Prints the interface that a uv.h declares, so that two of them can be compared. It is C++
 * because only that can print a type, with every typedef resolved. */
#include <cstdio>
#include <typeinfo>
#include <uv.h>

#define CONSTANT(name, value) std::printf("%s = %ld\n", #name, static_cast<long>(name));
#define TYPE(name, size, alignment)                                                                \
  std::printf("%s: %zu, %zu\n", #name, sizeof(name), alignof(name));
#define FIELD(type, field, offset)                                                                 \
  std::printf("%s.%s: %zu, %s\n", #type, #field, offsetof(type, field),                            \
              typeid(static_cast<type *>(nullptr)->field).name());
#define FUNCTION(name) std::printf("%s: %s\n", #name, signature<decltype(name)>());
#define MESSAGE(name, text) std::printf("%s: %s\n", #name, text);
#define KIND(type, name) std::printf("%s: %s\n", #type, #name);

template <typename Function> static const char *signature() {
  return typeid(Function).name();
}

/* The overload for C++ hides the C function's type, so both are pinned here. */
using set_mode = int (*)(uv_tty_t *, uv_tty_mode_t);
static_assert(sizeof(uv_tty_set_mode(nullptr, 0)) == sizeof(int), "an int is a mode");
#define uv_tty_set_mode static_cast<set_mode>(uv_tty_set_mode)

int main() {
#include "constants.def"
#include "functions.def"
#include "layouts.def"
  TYPE(uv_any_handle, 0, 0)
  TYPE(uv_any_req, 0, 0)
  UV_ERRNO_MAP(MESSAGE)
  UV_HANDLE_TYPE_MAP(KIND)
  UV_REQ_TYPE_MAP(KIND)
}
