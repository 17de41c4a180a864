/* Connected pairs of pipe ends. Those of CreatePipe() cannot be overlapped, so these have names. */
#include "pipe/pipe.h"
#include "pipe/state.h"
#include "seam/resolver.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>

struct pair {
  HANDLE server;
  HANDLE client;
};

static DWORD overlap_for(unsigned flags) {
  return flags & UV_NONBLOCK_PIPE ? FILE_FLAG_OVERLAPPED : 0;
}

/* There is one instance, so once our own client has it nobody else can. `client_flags` are those
 * of a stdio container. */
static int create_pair(unsigned server_flags, unsigned client_flags, bool inheritable,
                       struct pair *pair) {
  unsigned long long random[2];
  int error = os_random(random, sizeof random);
  if (error)
    return error;
  char name[64];
  (void)snprintf(name, sizeof name, "\\\\.\\pipe\\" PAIR_PREFIX "%llx-%llx", random[0], random[1]);
  bool reads = client_flags & UV_READABLE_PIPE;
  bool writes = client_flags & UV_WRITABLE_PIPE;
  DWORD direction = reads == writes ? PIPE_ACCESS_DUPLEX
                    : reads         ? PIPE_ACCESS_OUTBOUND
                                    : PIPE_ACCESS_INBOUND;
  pair->server = CreateNamedPipeA(
      name, direction | overlap_for(server_flags) | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BUFFER_SIZE, PIPE_BUFFER_SIZE, 0, NULL);
  if (pair->server == INVALID_HANDLE_VALUE)
    return win_last_error();

  DWORD access = FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES | (reads ? GENERIC_READ : 0) |
                 (writes ? GENERIC_WRITE : 0);
  SECURITY_ATTRIBUTES security = {.nLength = sizeof security, .bInheritHandle = inheritable};
  pair->client =
      CreateFileA(name, access, 0, &security, OPEN_EXISTING, overlap_for(client_flags), NULL);
  if (pair->client != INVALID_HANDLE_VALUE)
    return 0;
  error = win_last_error();
  CloseHandle(pair->server);
  return error;
}

int uv_pipe(uv_file fds[2], int read_flags, int write_flags) {
  if (simulated_loop(NULL))
    return UV_ENOTSUP;
  struct pair pair = {0};
  unsigned writer = UV_WRITABLE_PIPE | ((unsigned)write_flags & UV_NONBLOCK_PIPE);
  int error = create_pair((unsigned)read_flags, writer, false, &pair);
  if (error)
    return error;
  int reading = _open_osfhandle((intptr_t)pair.server, _O_NOINHERIT);
  int writing = reading < 0 ? -1 : _open_osfhandle((intptr_t)pair.client, _O_NOINHERIT);
  if (writing < 0) {
    if (reading < 0)
      CloseHandle(pair.server);
    else
      _close(reading);
    CloseHandle(pair.client);
    return UV_EMFILE;
  }
  fds[0] = reading;
  fds[1] = writing;
  return 0;
}

int winpipe_open_for_child(uv_pipe_t *handle, unsigned flags, HANDLE *child_end) {
  struct winpipe *pipe = winpipe_of(handle);
  if (pipe_is_taken(pipe))
    return UV_EBUSY;
  struct pair pair = {0};
  int error =
      create_pair(UV_NONBLOCK_PIPE, flags | (pipe->ipc ? UV_NONBLOCK_PIPE : 0), true, &pair);
  if (error)
    return error;
  transport_of(pipe)->handle = pair.server;
  *child_end = pair.client;
  return 0;
}
