/* A host name encodes to ASCII from which a Punycode decoder recovers every label, and is refused
 * rather than cut when it does not fit. */
#include "base/idna.h"

#include "base/unicode.h"
#include "fuzz.h"

enum {
  LONGEST_NAME = 512,
  LONGEST_RESULT = 16 * LONGEST_NAME
};

struct label {
  int64_t points[LONGEST_NAME];
  size_t count;
  size_t ascii_count;
};

static int64_t read_delta(const char **text, int64_t bias) {
  int64_t delta = 0;
  for (int64_t weight = 1, k = 36;; k += 36) {
    char letter = *(*text)++;
    REQUIRE((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'));
    int64_t digit = letter >= 'a' ? letter - 'a' : letter - '0' + 26;
    int64_t threshold = LARGER(1, SMALLER(26, k - bias));
    delta += digit * weight;
    if (digit < threshold)
      return delta;
    weight *= 36 - threshold;
  }
}

/* RFC 3492, section 6.2. */
static void decode(const char **text, struct label *label) {
  int64_t point = 128;
  int64_t bias = 72;
  size_t place = 0;
  for (int64_t damp = 700; **text && **text != '.'; damp = 2) {
    int64_t delta = read_delta(text, bias);
    size_t count = ++label->count;
    REQUIRE(count <= LONGEST_NAME);
    place += (size_t)delta;
    point += (int64_t)(place / count);
    place %= count;
    memmove(&label->points[place + 1], &label->points[place], (count - 1 - place) * sizeof point);
    label->points[place++] = point;

    delta = delta / damp + delta / damp / (int64_t)count;
    for (bias = 0; delta > 455; bias += 36)
      delta /= 35;
    bias += 36 * delta / (delta + 38);
  }
}

static void check_label(const char **text, const struct label *expected) {
  bool plain = expected->ascii_count == expected->count;
  if (!plain) {
    REQUIRE(strncmp(*text, "xn--", 4) == 0);
    *text += 4;
  }
  static struct label label;
  for (label.count = 0; label.count < expected->ascii_count; label.count++)
    label.points[label.count] = (unsigned char)*(*text)++;
  if (!plain) {
    REQUIRE(label.count == 0 || *(*text)++ == '-');
    decode(text, &label);
  }
  REQUIRE(label.count == expected->count);
  REQUIRE(memcmp(label.points, expected->points, label.count * sizeof *label.points) == 0);
}

static void check_name(const char *name, const char *ascii) {
  static struct label label;
  for (int32_t point = 1; point != 0;) {
    point = wtf8_decode(&name);
    if (point == 0 || point == '.' || point == 0x3002 || point == 0xFF0E || point == 0xFF61) {
      check_label(&ascii, &label);
      REQUIRE(*ascii++ == (point ? '.' : '\0'));
      label.count = label.ascii_count = 0;
    } else {
      label.points[label.count++] = point;
      label.ascii_count += point < 128;
    }
  }
}

static bool is_utf8(const char *text) {
  while (*text) {
    int32_t point = wtf8_decode(&text);
    if (point < 0 || unicode_is_surrogate((uint32_t)point))
      return false;
  }
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *name = fuzz_string(data, SMALLER(size, LONGEST_NAME));
  char ascii[LONGEST_RESULT];
  ssize_t length = idna_to_ascii(name, ascii, sizeof ascii);
  REQUIRE((length > 0) == (*name && is_utf8(name)));
  if (length > 0) {
    REQUIRE((size_t)length == strlen(ascii));
    check_name(name, ascii);
    char *tight = fuzz_allocate((size_t)length);
    REQUIRE(idna_to_ascii(name, tight, (size_t)length) == UV_EINVAL);
    free(tight);
  }
  free(name);
  return 0;
}
