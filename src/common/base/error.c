/* The names and messages of error codes. */
#include "base/atomic.h"
#include "base/base.h"

#define UNKNOWN_ERROR "Unknown system error"

struct known_error {
  int code;
  const char *name;
  const char *message;
};

static const struct known_error *find_known(int code) {
#define ENTRY(name, message) {UV_##name, #name, message},
  static const struct known_error errors[] = {UV_ERRNO_MAP(ENTRY) ENTRY(ECHILD, "no such child")};
#undef ENTRY
  for (size_t i = 0; i < COUNT_OF(errors); i++)
    if (errors[i].code == code)
      return &errors[i];
  return NULL;
}

static char *write_unknown(int code, char *buffer, size_t size) {
  (void)snprintf(buffer, size, UNKNOWN_ERROR " %d", code);
  return buffer;
}

/* The text must last for ever, so each code keeps a slot rather than leak a string for each call.
 * A program that uses the slots up gets the text without the number. */
static const char *describe_unknown(int code) {
  static struct {
    atomic_bool taken;
    atomic_bool ready;
    int code;
    char text[sizeof UNKNOWN_ERROR " -2147483648"];
  } slots[256];

  for (size_t i = 0; i < COUNT_OF(slots); i++) {
    if (!atomic_exchange(&slots[i].taken, true)) {
      slots[i].code = code;
      write_unknown(code, slots[i].text, sizeof slots[i].text);
      atomic_store(&slots[i].ready, true);
    }
    if (atomic_load(&slots[i].ready) && slots[i].code == code)
      return slots[i].text;
  }
  return UNKNOWN_ERROR;
}

static char *write_text(const char *text, char *buffer, size_t size) {
  (void)snprintf(buffer, size, "%s", text);
  return buffer;
}

const char *uv_err_name(int err) {
  const struct known_error *known = find_known(err);
  return known ? known->name : describe_unknown(err);
}

const char *uv_strerror(int err) {
  const struct known_error *known = find_known(err);
  return known ? known->message : describe_unknown(err);
}

char *uv_err_name_r(int err, char *buf, size_t buflen) {
  const struct known_error *known = find_known(err);
  return known ? write_text(known->name, buf, buflen) : write_unknown(err, buf, buflen);
}

char *uv_strerror_r(int err, char *buf, size_t buflen) {
  const struct known_error *known = find_known(err);
  return known ? write_text(known->message, buf, buflen) : write_unknown(err, buf, buflen);
}
