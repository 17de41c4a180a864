/* Reading and composing the data of links. */
#include "fs/reparse.h"

#include <wchar.h>

/* Symbolic links and junctions begin with these words, which count bytes within their text. */
enum {
  TARGET_OFFSET,
  TARGET_SIZE,
  LABEL_OFFSET,
  LABEL_SIZE,
  JUNCTION_TEXT,
  SYMLINK_TEXT = JUNCTION_TEXT + 2, /* after its flags */
  ALIAS_TEXT = 2,                   /* after its version */
  PREFIX_LENGTH = 4                 /* \??\ */
};

bool link_has_tag(DWORD tag) {
  return tag == IO_REPARSE_TAG_SYMLINK || tag == IO_REPARSE_TAG_MOUNT_POINT ||
         tag == TAG_APPLICATION_ALIAS || tag == TAG_LINUX_SYMLINK;
}

/* An alias of a Store application holds its package, its name and then its program. */
static int parse_alias(WCHAR *words, size_t count, char **target) {
  size_t start = ALIAS_TEXT;
  for (int index = 0; start < count; index++) {
    size_t length = wcsnlen(words + start, count - start);
    if (index == 2 && length > 0)
      return path_from_wide(words + start, length, target);
    start += length + 1;
  }
  return UV_EINVAL;
}

/* A link made by WSL holds a version and then its target, in UTF-8 with no terminator. */
static int parse_linux_link(const char *bytes, size_t size, char **target) {
  static const char version[] = {2, 0, 0, 0};
  if (size <= sizeof version || memcmp(bytes, version, sizeof version) != 0)
    return UV_EINVAL;
  *target = memory_copy_text(bytes + sizeof version, size - sizeof version);
  return *target ? 0 : UV_ENOMEM;
}

int reparse_parse(struct reparse_point *point, size_t size, char **target) {
  if (size >= REPARSE_HEADER_SIZE && point->tag == TAG_LINUX_SYMLINK)
    return parse_linux_link((const char *)point->words, size - REPARSE_HEADER_SIZE, target);
  if (size < REPARSE_HEADER_SIZE + JUNCTION_TEXT * sizeof(WCHAR) || !link_has_tag(point->tag))
    return UV_EINVAL;
  size_t count = (size - REPARSE_HEADER_SIZE) / sizeof(WCHAR);
  if (point->tag == TAG_APPLICATION_ALIAS)
    return parse_alias(point->words, count, target);

  bool is_junction = point->tag == IO_REPARSE_TAG_MOUNT_POINT;
  size_t start =
      (is_junction ? JUNCTION_TEXT : SYMLINK_TEXT) + point->words[TARGET_OFFSET] / sizeof(WCHAR);
  size_t length = point->words[TARGET_SIZE] / sizeof(WCHAR);
  if (length == 0 || start + length > count)
    return UV_EINVAL;
  /* With this tag and no drive it is where a volume is mounted, which is a folder like any. */
  WCHAR *text = point->words + start;
  if (is_junction && (length < PREFIX_LENGTH + 2 || text[PREFIX_LENGTH + 1] != L':'))
    return UV_EINVAL;
  return path_from_wide(text, length, target);
}

/* The text is \??\ and the target, then the target again as a label, each with a terminator. */
static int compose_junction(struct reparse_point *point, const WCHAR *target) {
  WCHAR *text = point->words + JUNCTION_TEXT;
  DWORD room = (COUNT_OF(point->words) - JUNCTION_TEXT - PREFIX_LENGTH) / 2;
  size_t length = GetFullPathNameW(target, room, text + PREFIX_LENGTH, NULL);
  if (length == 0)
    return win_last_error();
  if (length >= room)
    return file_fail(ERROR_FILENAME_EXCED_RANGE, UV_ENAMETOOLONG);
  size_t label = PREFIX_LENGTH + length + 1;
  wmemcpy(text, L"\\??\\", PREFIX_LENGTH);
  wmemcpy(text + label, text + PREFIX_LENGTH, length + 1);

  point->tag = IO_REPARSE_TAG_MOUNT_POINT;
  point->size = (USHORT)((JUNCTION_TEXT + label + length + 1) * sizeof(WCHAR));
  point->reserved = 0;
  point->words[TARGET_OFFSET] = 0;
  point->words[TARGET_SIZE] = (WCHAR)((PREFIX_LENGTH + length) * sizeof(WCHAR));
  point->words[LABEL_OFFSET] = (WCHAR)(label * sizeof(WCHAR));
  point->words[LABEL_SIZE] = (WCHAR)(length * sizeof(WCHAR));
  return 0;
}

int reparse_make_junction(struct reparse_point *point, const char *target) {
  WCHAR *wide;
  if (strncmp(target, "\\\\?\\", PREFIX_LENGTH) == 0)
    target += PREFIX_LENGTH;
  if (!target[0] || target[1] != ':' || (target[2] != '\\' && target[2] != '/'))
    return UV_EINVAL;
  int error = wide_from_text(target, &wide);
  if (!error)
    error = compose_junction(point, wide);
  memory_free(wide);
  return error;
}
