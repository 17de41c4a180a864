/* The data of the reparse points that count as links, as laid out in [MS-FSCC] 2.1.2. */
#ifndef XUV_WIN_FS_REPARSE_H
#define XUV_WIN_FS_REPARSE_H

#include "fs/file.h"

#define TAG_APPLICATION_ALIAS 0x8000001BUL /* IO_REPARSE_TAG_APPEXECLINK */
#define TAG_LINUX_SYMLINK 0xA000001DUL     /* IO_REPARSE_TAG_LX_SYMLINK */

enum {
  REPARSE_HEADER_SIZE = 8
};

struct reparse_point {
  ULONG tag;
  USHORT size; /* of what follows the header */
  USHORT reserved;
  WCHAR words[(MAXIMUM_REPARSE_DATA_BUFFER_SIZE - REPARSE_HEADER_SIZE) / sizeof(WCHAR)];
};

/* Allocates the target in a point of `size` bytes. UV_EINVAL if it is no link, or is malformed. */
int reparse_parse(struct reparse_point *point, size_t size, char **target);

/* Fills in a junction to `target`, which must begin with a drive. */
int reparse_make_junction(struct reparse_point *point, const char *target);

#endif
