/* Parses requests as RFC 9112 defines them, and turns their targets into safe paths. */

#include "http.h"

#include <string.h>

struct text {
  const char *start;
  size_t size;
};

struct headers {
  int hosts;
  bool close;
  bool keep_alive;
  bool body;
};

static int lower(int c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is(struct text text, const char *word) {
  return text.size == strlen(word) && memcmp(text.start, word, text.size) == 0;
}

static bool starts_in_any_case(struct text text, const char *word) {
  for (size_t i = 0; word[i] != '\0'; i++)
    if (i == text.size || lower(text.start[i]) != word[i])
      return false;
  return true;
}

static bool is_in_any_case(struct text text, const char *word) {
  return text.size == strlen(word) && starts_in_any_case(text, word);
}

static struct text skip(struct text text, size_t count) {
  return (struct text){text.start + count, text.size - count};
}

/* Returns what precedes the first separator, or everything, and leaves what follows in `rest`. */
static struct text cut(struct text *rest, char separator) {
  const char *found = memchr(rest->start, separator, rest->size);
  struct text first = {rest->start, found ? (size_t)(found - rest->start) : rest->size};
  *rest = skip(*rest, first.size + (found != NULL));
  return first;
}

static struct text trim(struct text text) {
  while (text.size > 0 && (text.start[0] == ' ' || text.start[0] == '\t'))
    text = skip(text, 1);
  while (text.size > 0 && (text.start[text.size - 1] == ' ' || text.start[text.size - 1] == '\t'))
    text.size--;
  return text;
}

/* Takes the next line, unless its end has yet to arrive. */
static bool take_line(struct text *rest, struct text *line) {
  size_t available = rest->size;
  *line = cut(rest, '\n');
  if (line->size == available)
    return false;
  if (line->size > 0 && line->start[line->size - 1] == '\r')
    line->size--;
  return true;
}

static bool is_control(int c) {
  return (unsigned char)c < ' ' || c == 0x7f;
}

static bool has_control(struct text text) {
  for (size_t i = 0; i < text.size; i++)
    if (is_control(text.start[i]) && text.start[i] != '\t')
      return true;
  return false;
}

static bool is_token(struct text text) {
  for (size_t i = 0; i < text.size; i++) {
    int c = lower(text.start[i]);
    bool plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (!plain && (c == '\0' || strchr("-!#$%&'*+.^_`|~", c) == NULL))
      return false;
  }
  return text.size > 0;
}

static int hex_digit(int c) {
  if (c >= '0' && c <= '9')
    return c - '0';
  return lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : -1;
}

/* Windows finds these in every folder, whatever extension follows. */
static bool is_device(struct text name) {
  static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
  struct text stem = trim(cut(&name, '.'));
  for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
    if (is_in_any_case(stem, devices[i]))
      return true;
  if (!starts_in_any_case(stem, "com") && !starts_in_any_case(stem, "lpt"))
    return false;
  struct text unit = skip(stem, 3);
  bool superscript = is(unit, "\xc2\xb9") || is(unit, "\xc2\xb2") || is(unit, "\xc2\xb3");
  return superscript || (unit.size == 1 && unit.start[0] >= '0' && unit.start[0] <= '9');
}

/* Windows drops a final dot or space. Refusing them also refuses "." and "..". */
static bool is_plain_name(struct text name) {
  if (name.size == 0)
    return false;
  char last = name.start[name.size - 1];
  return last != '.' && last != ' ' && !is_device(name);
}

static bool stays_in_folder(const char *path) {
  if (strpbrk(path, "\\:*?\"<>|") != NULL)
    return false;
  for (struct text rest = {path + 1, strlen(path + 1)}; rest.size > 0;)
    if (!is_plain_name(cut(&rest, '/')))
      return false;
  return true;
}

static enum http_status parse_target(struct text target, char *path) {
  static const char index_name[] = "index.html";
  target = cut(&target, '#');
  target = cut(&target, '?');
  if (starts_in_any_case(target, "http://")) {
    target = skip(target, strlen("http://"));
    cut(&target, '/');
  } else if (starts_in_any_case(target, "/")) {
    target = skip(target, 1);
  } else {
    return HTTP_BAD_REQUEST;
  }
  size_t size = 0;
  path[size++] = '/';
  for (size_t i = 0; i < target.size; i++) {
    int c = (unsigned char)target.start[i];
    if (c == '%') {
      if (target.size - i < 3 || hex_digit(target.start[i + 1]) < 0 ||
          hex_digit(target.start[i + 2]) < 0)
        return HTTP_BAD_REQUEST;
      c = hex_digit(target.start[i + 1]) * 16 + hex_digit(target.start[i + 2]);
      i += 2;
    }
    if (is_control(c))
      return HTTP_BAD_REQUEST;
    if (size + sizeof index_name >= HTTP_MAX_PATH)
      return HTTP_URI_TOO_LONG;
    if (c != '/' || path[size - 1] != '/')
      path[size++] = (char)c;
  }
  path[size] = '\0';
  if (path[size - 1] == '/')
    memcpy(path + size, index_name, sizeof index_name);
  return stays_in_folder(path) ? HTTP_OK : HTTP_FORBIDDEN;
}

static bool parse_length(struct text value, struct headers *headers) {
  for (size_t i = 0; i < value.size; i++) {
    if (value.start[i] < '0' || value.start[i] > '9')
      return false;
    headers->body |= value.start[i] != '0';
  }
  return value.size > 0;
}

static bool parse_header(struct text line, struct headers *headers) {
  struct text value = line;
  struct text name = cut(&value, ':');
  if (name.size == line.size || !is_token(name) || has_control(value))
    return false;
  if (is_in_any_case(name, "content-length"))
    return parse_length(trim(value), headers);
  headers->hosts += is_in_any_case(name, "host");
  headers->body |= is_in_any_case(name, "transfer-encoding");
  while (is_in_any_case(name, "connection") && value.size > 0) {
    struct text option = trim(cut(&value, ','));
    headers->close |= is_in_any_case(option, "close");
    headers->keep_alive |= is_in_any_case(option, "keep-alive");
  }
  return true;
}

static enum http_status parse_headers(struct text *rest, struct headers *headers) {
  for (struct text line; take_line(rest, &line);) {
    if (line.size == 0)
      return HTTP_OK;
    if (!parse_header(line, headers))
      return HTTP_BAD_REQUEST;
  }
  return HTTP_INCOMPLETE;
}

enum http_status http_parse(const char *input, size_t size, struct http_request *request) {
  bool full = size >= HTTP_MAX_REQUEST;
  struct text rest = {input, full ? HTTP_MAX_REQUEST : size};
  struct text line;
  request->size = 0;
  request->head_only = request->keep_alive = false;
  do {
    if (!take_line(&rest, &line))
      return full ? HTTP_URI_TOO_LONG : HTTP_INCOMPLETE;
  } while (line.size == 0);

  struct text method = cut(&line, ' ');
  line = trim(line);
  struct text target = cut(&line, ' ');
  line = trim(line);
  bool modern = is(line, "HTTP/1.1");
  request->head_only = is(method, "HEAD");
  if (!is_token(method) || has_control(target) || (!modern && !is(line, "HTTP/1.0")))
    return HTTP_BAD_REQUEST;

  struct headers headers = {0};
  enum http_status status = parse_headers(&rest, &headers);
  if (status != HTTP_OK)
    return status == HTTP_INCOMPLETE && full ? HTTP_HEADERS_TOO_LARGE : status;
  if (headers.hosts > 1 || (modern && headers.hosts == 0))
    return HTTP_BAD_REQUEST;
  if (!request->head_only && !is(method, "GET"))
    return HTTP_METHOD_NOT_ALLOWED;
  if (headers.body)
    return HTTP_CONTENT_TOO_LARGE;
  status = parse_target(target, request->path);
  request->size = (size_t)(rest.start - input);
  request->keep_alive = status == HTTP_OK && !headers.close && (modern || headers.keep_alive);
  return status;
}
