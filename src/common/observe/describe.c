/* Handles, requests and functions in words. */
#include "observe/describe.h"

#include "loop/handle.h"
#include "seam/symbol.h"
#include "work/fs.h"

static const char *const file_operations[] = {
    [UV_FS_OPEN] = "fs open",           [UV_FS_CLOSE] = "fs close",
    [UV_FS_READ] = "fs read",           [UV_FS_WRITE] = "fs write",
    [UV_FS_SENDFILE] = "fs sendfile",   [UV_FS_STAT] = "fs stat",
    [UV_FS_LSTAT] = "fs lstat",         [UV_FS_FSTAT] = "fs fstat",
    [UV_FS_FTRUNCATE] = "fs ftruncate", [UV_FS_UTIME] = "fs utime",
    [UV_FS_FUTIME] = "fs futime",       [UV_FS_ACCESS] = "fs access",
    [UV_FS_CHMOD] = "fs chmod",         [UV_FS_FCHMOD] = "fs fchmod",
    [UV_FS_FSYNC] = "fs fsync",         [UV_FS_FDATASYNC] = "fs fdatasync",
    [UV_FS_UNLINK] = "fs unlink",       [UV_FS_RMDIR] = "fs rmdir",
    [UV_FS_MKDIR] = "fs mkdir",         [UV_FS_MKDTEMP] = "fs mkdtemp",
    [UV_FS_RENAME] = "fs rename",       [UV_FS_SCANDIR] = "fs scandir",
    [UV_FS_LINK] = "fs link",           [UV_FS_SYMLINK] = "fs symlink",
    [UV_FS_READLINK] = "fs readlink",   [UV_FS_CHOWN] = "fs chown",
    [UV_FS_FCHOWN] = "fs fchown",       [UV_FS_REALPATH] = "fs realpath",
    [UV_FS_COPYFILE] = "fs copyfile",   [UV_FS_LCHOWN] = "fs lchown",
    [UV_FS_OPENDIR] = "fs opendir",     [UV_FS_READDIR] = "fs readdir",
    [UV_FS_CLOSEDIR] = "fs closedir",   [UV_FS_STATFS] = "fs statfs",
    [UV_FS_MKSTEMP] = "fs mkstemp",     [UV_FS_LUTIME] = "fs lutime",
};

void describe_handle(const uv_handle_t *handle, struct description *description) {
  description->type = uv_handle_type_name(handle->type);
  description->detail[0] = '\0';
  description->callback = NULL;
  if (handle_has(handle, HANDLE_MOVING)) {
    description_add(description, "moving to another loop");
  } else if (handle_is_closing(handle)) {
    description_add(description, "closing");
    description->callback = (any_function)handle->close_cb;
  } else {
    handle_kind_of(handle)->describe(handle, description);
  }
}

void describe_object(const void *handle, struct description *description) {
  const struct handle_kind *kind = handle_kind_of(handle);
  if (kind && kind->describe_object)
    kind->describe_object(description, handle, NULL);
}

static any_function describe_file_request(const uv_fs_t *req, struct description *description) {
  if ((size_t)req->fs_type < COUNT_OF(file_operations) && file_operations[req->fs_type])
    description->type = file_operations[req->fs_type];
  if (req->fs_type == UV_FS_MKDTEMP || req->fs_type == UV_FS_MKSTEMP)
    return (any_function)req->cb; /* a worker may be writing to the path */
  if (req->path)
    description_add(description, "%s", req->path);
  else if (fs_call_of(req)->file >= 0)
    description_add(description, "(fd %d)", fs_call_of(req)->file);
  if (fs_call_of(req)->new_path)
    description_add(description, "to %s", fs_call_of(req)->new_path);
  return (any_function)req->cb;
}

/* A write or a shutdown most often waits for a peer that does not read. */
static void describe_backlog(struct description *description, const uv_stream_t *stream) {
  describe_object(stream, description);
  if (stream->write_queue_size > 0)
    description_add(description, "with %.0f bytes unsent", (double)stream->write_queue_size);
}

static any_function describe_pump(const xuv_pump_t *pump, struct description *description) {
  description->type = "pump";
  describe_object(pump->from, description);
  description_add(description, "into");
  describe_object(pump->to, description);
  return (any_function)pump->cb;
}

/* Fills in the detail, and returns the callback. */
static any_function describe_in_flight(const uv_req_t *request, struct description *description) {
  switch (request->type) {
  case UV_REQ: return describe_pump((const xuv_pump_t *)request, description);
  case UV_WRITE:
    describe_backlog(description, ((const uv_write_t *)request)->handle);
    return (any_function)((const uv_write_t *)request)->cb;
  case UV_SHUTDOWN:
    describe_backlog(description, ((const uv_shutdown_t *)request)->handle);
    return (any_function)((const uv_shutdown_t *)request)->cb;
  case UV_FS: return describe_file_request((const uv_fs_t *)request, description);
  case UV_WORK: return (any_function)((const uv_work_t *)request)->work_cb;
  default: return NULL;
  }
}

void describe_request(const struct loop *loop, const uv_req_t *request,
                      struct description *description) {
  const char *type = uv_req_type_name(request->type);
  description->type = type ? type : "request";
  description->detail[0] = '\0';
  if (loop->describers[request->type])
    loop->describers[request->type](request, description);
  else
    description->callback = describe_in_flight(request, description);
}

/* Terminals interpret U+0080 to U+009F too. */
void describe_make_printable(char *text) {
  for (unsigned char *at = (unsigned char *)text; *at; at++) {
    if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0)
      at[0] = at[1] = '?';
    else if (*at < ' ' || *at == 0x7F)
      *at = '?';
  }
}

const char *name_cache_find(struct name_cache *cache, any_function function) {
  if (!function)
    return "";
  size_t first_slot = (uintptr_t)function / 16 % NAMES_KEPT;
  size_t slot = first_slot;
  while (cache->functions[slot] && cache->functions[slot] != function) {
    slot = (slot + 1) % NAMES_KEPT;
    if (slot == first_slot)
      break; /* all are taken, so this one is replaced */
  }
  if (cache->functions[slot] != function) {
    cache->functions[slot] = function;
    symbol_name(function, cache->texts[slot], NAME_SIZE);
  }
  return cache->texts[slot];
}
