/* A child's descriptors. Windows knows only the standard three; the rest are a convention of the
 * C runtime, whose table is a count, then a byte of flags for each, then the handles, unaligned. */
#include "proc/inheritance.h"

#include "fs/file.h"
#include "pipe/pipe.h"
#include "seam/child.h"

enum {
  SLOT_OPEN = 0x01,
  SLOT_PIPE = 0x08,
  SLOT_DEVICE = 0x40,
};

#define SLOT_SIZE (1 + sizeof(HANDLE))
#define SLOT_LIMIT ((MAXWORD - sizeof(int)) / SLOT_SIZE)

static size_t table_size(int slot_count) {
  return sizeof(int) + (size_t)slot_count * SLOT_SIZE;
}

static size_t handle_offset(int slot_count, int slot) {
  return sizeof(int) + (size_t)slot_count + (size_t)slot * sizeof(HANDLE);
}

static HANDLE handle_in(const BYTE *table, int slot_count, int slot) {
  HANDLE handle;
  memcpy(&handle, table + handle_offset(slot_count, slot), sizeof handle);
  return handle;
}

static BYTE flags_for(HANDLE handle) {
  switch (GetFileType(handle)) {
  case FILE_TYPE_DISK: return SLOT_OPEN;
  case FILE_TYPE_PIPE: return SLOT_OPEN | SLOT_PIPE;
  default: return SLOT_OPEN | SLOT_DEVICE;
  }
}

static void set_slot(struct inheritance *inheritance, int slot, HANDLE handle) {
  memcpy(inheritance->table + handle_offset(inheritance->slot_count, slot), &handle, sizeof handle);
  if (handle == INVALID_HANDLE_VALUE)
    return;
  BYTE flags = flags_for(handle);
  DWORD mode;
  inheritance->table[sizeof(int) + (size_t)slot] = flags;
  inheritance->handles[inheritance->handle_count++] = handle;
  inheritance->has_console |= flags & SLOT_DEVICE && GetConsoleMode(handle, &mode);
}

static int open_null_device(int slot, HANDLE *handle) {
  SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
  DWORD access = slot == 0 ? FILE_GENERIC_READ : FILE_GENERIC_WRITE | FILE_READ_ATTRIBUTES;
  *handle = CreateFileW(L"NUL", access, SHARE_ALL, &inheritable, OPEN_EXISTING, 0, NULL);
  return file_outcome(*handle != INVALID_HANDLE_VALUE);
}

/* Leaves `*handle` invalid for an empty slot. */
static int open_slot(const uv_process_options_t *options, int slot, HANDLE *handle) {
  unsigned kind = stdio_kind(options, slot);
  if (kind == UV_IGNORE)
    return 0;
  const uv_stdio_container_t *container = &options->stdio[slot];
  if (kind == UV_CREATE_PIPE)
    return winpipe_open_for_child((uv_pipe_t *)container->data.stream, container->flags, handle);
  HANDLE source;
  int error = kind == UV_INHERIT_FD ? file_handle(container->data.fd, &source)
                                    : uv_fileno((uv_handle_t *)container->data.stream, &source);
  if (!error)
    error = file_duplicate(source, true, handle);
  /* A program without a console has no standard descriptors to pass on. */
  if (error == UV_EBADF && kind == UV_INHERIT_FD && (unsigned)container->data.fd < STANDARD_SLOTS) {
    *handle = INVALID_HANDLE_VALUE;
    return 0;
  }
  return error;
}

int inheritance_prepare(struct inheritance *inheritance, const uv_process_options_t *options,
                        bool on_terminal) {
  int count = inheritance->slot_count = LARGER(options->stdio_count, STANDARD_SLOTS);
  if ((size_t)count > SLOT_LIMIT)
    return UV_ENOTSUP;
  inheritance->table = memory_allocate_zeroed(table_size(count), 1);
  inheritance->handles = memory_allocate_zeroed((size_t)count, sizeof(HANDLE));
  if (!inheritance->table || !inheritance->handles)
    return UV_ENOMEM;
  memcpy(inheritance->table, &count, sizeof count);
  for (int slot = 0; slot < count; slot++) {
    HANDLE handle = INVALID_HANDLE_VALUE;
    int error = open_slot(options, slot, &handle);
    if (!error && handle == INVALID_HANDLE_VALUE && slot < STANDARD_SLOTS && !on_terminal)
      error = open_null_device(slot, &handle);
    if (error)
      return error;
    set_slot(inheritance, slot, handle);
  }
  return 0;
}

static HANDLE standard_handle(const struct inheritance *inheritance, int slot) {
  HANDLE handle = handle_in(inheritance->table, inheritance->slot_count, slot);
  return handle == INVALID_HANDLE_VALUE ? NULL : handle;
}

/* Even a child on a terminal is told its standard handles, as none, or it would get ours. */
void inheritance_describe(const struct inheritance *inheritance, STARTUPINFOW *startup) {
  startup->dwFlags |= STARTF_USESTDHANDLES;
  startup->hStdInput = standard_handle(inheritance, 0);
  startup->hStdOutput = standard_handle(inheritance, 1);
  startup->hStdError = standard_handle(inheritance, 2);
  startup->lpReserved2 = inheritance->table;
  startup->cbReserved2 = (WORD)table_size(inheritance->slot_count);
}

void inheritance_free(struct inheritance *inheritance) {
  for (size_t i = 0; i < inheritance->handle_count; i++)
    CloseHandle(inheritance->handles[i]);
  memory_free(inheritance->handles);
  memory_free(inheritance->table);
}

static void keep_from_children(HANDLE handle) {
  if (handle && handle != INVALID_HANDLE_VALUE)
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
}

void uv_disable_stdio_inheritance(void) {
  keep_from_children(GetStdHandle(STD_INPUT_HANDLE));
  keep_from_children(GetStdHandle(STD_OUTPUT_HANDLE));
  keep_from_children(GetStdHandle(STD_ERROR_HANDLE));

  STARTUPINFOW startup;
  int count;
  GetStartupInfoW(&startup);
  if (!startup.lpReserved2 || startup.cbReserved2 < sizeof count)
    return;
  memcpy(&count, startup.lpReserved2, sizeof count);
  if ((size_t)count > SLOT_LIMIT || table_size(count) > startup.cbReserved2)
    return;
  for (int slot = 0; slot < count; slot++)
    keep_from_children(handle_in(startup.lpReserved2, count, slot));
}
