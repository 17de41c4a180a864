/* Pipes and Unix sockets: adopting descriptors, and names. A name that begins with a zero byte is
 * in Linux's abstract namespace, where every byte counts and there is no file. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/attachment.h"
#include "net/net.h"
#include "seam/os_fs.h"

#define PATH_OFFSET offsetof(struct sockaddr_un, sun_path)
#define PATH_ROOM sizeof(((struct sockaddr_un *)0)->sun_path)

int transport_pipe_open(uv_pipe_t *pipe, uv_file file) {
  int flags = fcntl(file, F_GETFL);
  int error = flags < 0 ? -errno : transport_open_socket((uv_stream_t *)pipe, file, SOCKET_FOREIGN);
  if (error)
    return error;
  return ((flags & O_ACCMODE) != O_WRONLY ? UV_READABLE : 0) |
         ((flags & O_ACCMODE) != O_RDONLY ? UV_WRITABLE : 0);
}

bool transport_pipe_name_fits(size_t length) {
  return length <= PATH_ROOM && (length > 0 || pipe_has_abstract_names());
}

static socklen_t make_address(const char *name, size_t length, struct sockaddr_un *address) {
  memset(address, 0, sizeof *address);
  address->sun_family = AF_UNIX;
  memcpy(address->sun_path, name, length);
  return (socklen_t)(address->sun_path[0] ? sizeof *address : PATH_OFFSET + length);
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

static int bind_to_file(uv_pipe_t *pipe, int fd, const struct sockaddr_un *address) {
  char *path = memory_copy_text(address->sun_path, strnlen(address->sun_path, PATH_ROOM));
  struct socket_file *file = memory_allocate(sizeof *file);
  uv_stat_t status;
  int error = path && file ? status_of(bind(fd, (const struct sockaddr *)address, sizeof *address))
                           : UV_ENOMEM;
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
  memory_free((void *)pipe->pipe_fname);
  pipe->pipe_fname = path;
  return 0;
}

int transport_pipe_bind(uv_pipe_t *pipe, const char *name, size_t length) {
  struct sockaddr_un address;
  socklen_t size = make_address(name, length, &address);
  int fd = descriptor_socket(AF_UNIX, SOCK_STREAM);
  if (fd < 0)
    return fd;
  int error = address.sun_path[0] ? bind_to_file(pipe, fd, &address)
                                  : status_of(bind(fd, (struct sockaddr *)&address, size));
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
  struct sockaddr_un address;
  socklen_t size = make_address(name, length, &address);
  return transport_connect_to(stream, (struct sockaddr *)&address, size);
}

int transport_pipe_name(const uv_pipe_t *pipe, bool peer, char *buffer, size_t *size) {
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
  char path[PATH_ROOM + 1] = "";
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
