/* Pipes and Unix sockets: adopting descriptors, names and peers.
 *
 * A name that begins with a zero byte is in Linux's abstract namespace, where every byte counts and
 * there is no file. On Linux too, a path that is too long for a socket address is reached through a
 * descriptor of its folder. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/attachment.h"
#include "net/net.h"
#include "seam/os_fs.h"

#define PATH_OFFSET offsetof(struct sockaddr_un, sun_path)
#define PATH_ROOM sizeof(((struct sockaddr_un *)0)->sun_path)
#define FOLDER_ROOM sizeof "/proc/self/fd/2147483647/"

int transport_pipe_open(uv_pipe_t *pipe, uv_file file) {
  int flags = fcntl(file, F_GETFL);
  int error = flags < 0 ? -errno : transport_open_socket((uv_stream_t *)pipe, file, SOCKET_FOREIGN);
  if (error)
    return error;
  return ((flags & O_ACCMODE) != O_WRONLY ? UV_READABLE : 0) |
         ((flags & O_ACCMODE) != O_RDONLY ? UV_WRITABLE : 0);
}

/* The length up to and with the last slash. */
static size_t folder_length(const char *name, size_t length) {
  while (length > 0 && name[length - 1] != '/')
    length--;
  return length;
}

bool transport_pipe_name_fits(const char *name, size_t length, bool directly) {
  if (length <= PATH_ROOM)
    return length > 0 || pipe_has_abstract_names();
  return !directly && pipe_folder_flags() && name[0] && length < PATH_MAX &&
         FOLDER_ROOM + length - folder_length(name, length) <= PATH_ROOM;
}

struct address {
  struct sockaddr_un local;
  socklen_t size;
  int folder; /* that `local` leads through, or -1 */
};

static int address_open(struct address *address, const char *name, size_t length) {
  *address = (struct address){{.sun_family = AF_UNIX}, sizeof address->local, -1};
  if (length <= PATH_ROOM) {
    memcpy(address->local.sun_path, name, length);
    if (!address->local.sun_path[0])
      address->size = (socklen_t)(PATH_OFFSET + length);
    return 0;
  }
  char folder[PATH_MAX];
  int split = (int)folder_length(name, length);
  (void)snprintf(folder, sizeof folder, "%.*s", split, name);
  SET_UNINTERRUPTED(address->folder, open(folder, pipe_folder_flags()));
  (void)snprintf(address->local.sun_path, PATH_ROOM, "/proc/self/fd/%d/%.*s", address->folder,
                 (int)length - split, name + split);
  return SMALLER(address->folder, 0);
}

static void address_close(const struct address *address) {
  if (address->folder >= 0)
    descriptor_close(address->folder);
}

/* The file that binding made. By the time the pipe closes, its path may lead to a newer server's.
 * The open socket keeps the file's number from being reused. */
struct socket_file {
  struct attachment attachment;
  uv_pipe_t *pipe;
  uint64_t device, inode;
};

static bool is_same_file(const struct socket_file *file, const uv_stat_t *status) {
  return status->st_dev == file->device && status->st_ino == file->inode;
}

static void remove_when_closing(struct attachment *attachment, enum stream_event event,
                                size_t size) {
  struct socket_file *file = (struct socket_file *)attachment;
  uv_pipe_t *pipe = file->pipe;
  uv_stat_t status;
  (void)size;
  if (event != STREAM_CLOSING)
    return;
  if (pipe->pipe_fname && os_fs_stat(pipe->pipe_fname, LINKS_KEEP, &status) == 0 &&
      is_same_file(file, &status))
    (void)os_fs_unlink(pipe->pipe_fname);
  memory_free((void *)pipe->pipe_fname);
  pipe->pipe_fname = NULL;
  attachment_remove(stream_of((uv_stream_t *)pipe), attachment);
  memory_free(file);
}

static int bind_to_name(int fd, const char *name, size_t length) {
  struct address address;
  int error = address_open(&address, name, length);
  if (!error)
    error = status_of(bind(fd, (struct sockaddr *)&address.local, address.size));
  address_close(&address);
  return error;
}

static int bind_to_file(uv_pipe_t *pipe, int fd, const char *name, size_t length) {
  char *path = memory_copy_text(name, length);
  struct socket_file *file = memory_allocate(sizeof *file);
  uv_stat_t status;
  int error = path && file ? bind_to_name(fd, name, length) : UV_ENOMEM;
  if (error == UV_ENOENT)
    error = UV_EACCES; /* as on Windows */
  if (!error && (error = os_fs_stat(path, LINKS_KEEP, &status)) != 0)
    (void)os_fs_unlink(path);
  if (error) {
    memory_free(path);
    memory_free(file);
    return error;
  }
  *file = (struct socket_file){.pipe = pipe, .device = status.st_dev, .inode = status.st_ino};
  attachment_add(stream_of((uv_stream_t *)pipe), &file->attachment, remove_when_closing);
  file->attachment.may_move = true;
  memory_free((void *)pipe->pipe_fname);
  pipe->pipe_fname = path;
  return 0;
}

int transport_pipe_bind(uv_pipe_t *pipe, const char *name, size_t length) {
  int fd = descriptor_socket(AF_UNIX, SOCK_STREAM);
  if (fd < 0)
    return fd;
  int error =
      length > 0 && name[0] ? bind_to_file(pipe, fd, name, length) : bind_to_name(fd, name, length);
  if (!error)
    return transport_open_socket((uv_stream_t *)pipe, fd, SOCKET_OURS);
  descriptor_close(fd);
  return error;
}

int transport_pipe_connect(uv_pipe_t *pipe, const char *name, size_t length) {
  uv_stream_t *stream = (uv_stream_t *)pipe;
  if (stream_watcher(stream)->fd < 0) {
    int fd = descriptor_socket(AF_UNIX, SOCK_STREAM);
    if (fd < 0)
      return fd;
    transport_open_socket(stream, fd, SOCKET_OURS);
  }
  struct address address;
  int error = address_open(&address, name, length);
  if (!error)
    error = transport_connect_to(stream, (struct sockaddr *)&address.local, address.size);
  address_close(&address);
  return error;
}

int transport_pipe_name(const uv_pipe_t *pipe, bool peer, char *buffer, size_t *size) {
  if (!peer && pipe->pipe_fname && strlen(pipe->pipe_fname) > PATH_ROOM)
    return text_copy_out(pipe->pipe_fname, strlen(pipe->pipe_fname), buffer, size);
  struct sockaddr_un address = {0};
  int filled = sizeof address;
  int error = socket_name(stream_watcher(pipe)->fd, peer, (struct sockaddr *)&address, &filled);
  if (error) {
    *size = 0;
    return error;
  }
  size_t length =
      (size_t)filled > PATH_OFFSET ? SMALLER((size_t)filled - PATH_OFFSET, PATH_ROOM) : 0;
  if (address.sun_path[0] || !pipe_has_abstract_names() || length == 0)
    return text_copy_out(address.sun_path, strnlen(address.sun_path, length), buffer, size);
  bool fits = length <= *size;
  if (fits)
    memcpy(buffer, address.sun_path, length);
  *size = length;
  return fits ? 0 : UV_ENOBUFS;
}

/* By name, because fchmod() on a socket does not reach its file. */
int transport_pipe_chmod(uv_pipe_t *pipe, int flags) {
  char path[PATH_MAX] = "";
  size_t size = sizeof path;
  uv_stat_t status;
  int error = transport_pipe_name(pipe, false, path, &size);
  if (!error)
    error = os_fs_stat(path, LINKS_FOLLOW, &status);
  if (error)
    return error;
  const struct socket_file *file =
      (struct socket_file *)attachment_find(stream_of((uv_stream_t *)pipe), remove_when_closing);
  if (file && !is_same_file(file, &status))
    return UV_ENOENT;
  mode_t wanted = (flags & UV_READABLE ? S_IRUSR | S_IRGRP | S_IROTH : 0) |
                  (flags & UV_WRITABLE ? S_IWUSR | S_IWGRP | S_IWOTH : 0);
  if ((status.st_mode & wanted) == wanted)
    return 0;
  return os_fs_chmod(path, (int)((status.st_mode | wanted) & ~(mode_t)S_IFMT));
}

/* Only a Windows server needs instances; here the backlog does their work. */
void transport_pipe_instances(uv_pipe_t *pipe, int count) {
  (void)pipe;
  (void)count;
}

int transport_pipe_credentials(const uv_pipe_t *pipe, xuv_credentials_t *peer) {
  int fd = stream_watcher(pipe)->fd;
  struct sockaddr_storage own = {0};
  if (getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof own}) < 0)
    return -errno;
  /* Some systems give an unnamed Unix socket no family. */
  if (own.ss_family != AF_UNIX && own.ss_family != AF_UNSPEC)
    return UV_ENOTSOCK;
  int error = credentials_of_peer(fd, peer);
  return error == UV_EINVAL ? UV_ENOTCONN : error;
}
