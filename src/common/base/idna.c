/* Host names to ASCII: the labels of RFC 3490, in the Punycode of RFC 3492. */
#include "base/idna.h"

#include "base/unicode.h"

/* RFC 3492, section 5. */
enum {
  BASE = 36,
  THRESHOLD_MIN = 1,
  THRESHOLD_MAX = 26,
  SKEW = 38,
  DAMP = 700,
  INITIAL_BIAS = 72,
  FIRST_ENCODED = 0x80
};

/* `length` goes on counting when the buffer is full. */
struct output {
  char *buffer;
  size_t size;
  size_t length;
};

/* Valid UTF-8, between dots. */
struct label {
  const char *start;
  const char *end;
  size_t count; /* of code points */
  size_t ascii_count;
};

static void put(struct output *output, int character) {
  if (output->length < output->size)
    output->buffer[output->length] = (char)character;
  output->length++;
}

static void put_digit(struct output *output, uint64_t digit) {
  put(output, "abcdefghijklmnopqrstuvwxyz0123456789"[digit]);
}

/* A number of variable length: the first digit below its threshold is the last. */
static void put_number(struct output *output, uint64_t number, unsigned bias) {
  for (unsigned position = BASE;; position += BASE) {
    unsigned threshold = position <= bias ? THRESHOLD_MIN : SMALLER(position - bias, THRESHOLD_MAX);
    if (number < threshold)
      break;
    put_digit(output, threshold + (number - threshold) % (BASE - threshold));
    number = (number - threshold) / (BASE - threshold);
  }
  put_digit(output, number);
}

static unsigned adapt_bias(uint64_t delta, size_t encoded, bool first) {
  delta /= first ? DAMP : 2;
  delta += delta / encoded;
  unsigned bias = 0;
  for (; delta > (BASE - THRESHOLD_MIN) * THRESHOLD_MAX / 2; bias += BASE)
    delta /= BASE - THRESHOLD_MIN;
  return bias + (unsigned)((BASE - THRESHOLD_MIN + 1) * delta / (delta + SKEW));
}

static int32_t least_code_point(const struct label *label, int32_t at_least) {
  int32_t least = INT32_MAX;
  for (const char *text = label->start; text < label->end;) {
    int32_t code_point = wtf8_decode(&text);
    if (code_point >= at_least && code_point < least)
      least = code_point;
  }
  return least;
}

/* The code points past ASCII go in rising order, each as the number of steps that a decoder must
 * take, through positions and then values, to reach its place. */
static void put_insertions(struct output *output, const struct label *label) {
  unsigned bias = INITIAL_BIAS;
  uint64_t delta = 0;
  size_t encoded = label->ascii_count;
  for (int32_t value = FIRST_ENCODED; encoded < label->count; value++, delta++) {
    int32_t next = least_code_point(label, value);
    delta += (uint64_t)(next - value) * (encoded + 1);
    value = next;
    for (const char *text = label->start; text < label->end;) {
      int32_t code_point = wtf8_decode(&text);
      delta += code_point < value;
      if (code_point == value) {
        put_number(output, delta, bias);
        bias = adapt_bias(delta, encoded + 1, encoded == label->ascii_count);
        encoded++;
        delta = 0;
      }
    }
  }
}

static void put_label(struct output *output, const struct label *label) {
  bool plain = label->ascii_count == label->count;
  for (const char *prefix = plain ? "" : "xn--"; *prefix; prefix++)
    put(output, *prefix);
  for (const char *text = label->start; text < label->end; text++)
    if ((unsigned char)*text < FIRST_ENCODED)
      put(output, *text);
  if (!plain && label->ascii_count > 0)
    put(output, '-');
  put_insertions(output, label);
}

/* Besides the full stop: its ideographic, full-width and half-width forms. */
static bool is_dot(int32_t code_point) {
  return code_point == '.' || code_point == 0x3002 || code_point == 0xFF0E || code_point == 0xFF61;
}

/* Moves `*text` past the label and its dot. False if it is not UTF-8. */
static bool read_label(const char **text, struct label *label) {
  *label = (struct label){.start = *text, .end = *text};
  while (**text) {
    int32_t code_point = wtf8_decode(text);
    if (code_point < 0 || unicode_is_surrogate((uint32_t)code_point))
      return false;
    if (is_dot(code_point))
      break;
    label->end = *text;
    label->count++;
    label->ascii_count += code_point < FIRST_ENCODED;
  }
  return true;
}

ssize_t idna_to_ascii(const char *name, char *out, size_t size) {
  struct output output = {.size = size};
  output.buffer = out;
  while (*name) {
    struct label label;
    /* Encoding takes quadratic time, so a label that cannot fit is refused before that. */
    if (!read_label(&name, &label) || output.length + label.count >= size)
      return UV_EINVAL;
    put_label(&output, &label);
    if (label.end != name)
      put(&output, '.');
  }
  if (output.length == 0 || output.length >= size)
    return UV_EINVAL;
  out[output.length] = '\0';
  return (ssize_t)output.length;
}
