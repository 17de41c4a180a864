/* Winsock's resolver. */
#include "win.h"

#include "base/address.h"
#include "seam/os_fs.h"
#include "seam/resolver.h"

static int status_of_lookup(int code) {
  switch (code) {
  case 0: return 0;
  case WSATRY_AGAIN: return UV_EAI_AGAIN;
  case WSAEINVAL: return UV_EAI_BADFLAGS;
  case WSANO_RECOVERY: return UV_EAI_FAIL;
  case WSAEAFNOSUPPORT: return UV_EAI_FAMILY;
  case WSA_NOT_ENOUGH_MEMORY: return UV_EAI_MEMORY;
  case WSAHOST_NOT_FOUND: return UV_EAI_NONAME;
  case WSATYPE_NOT_FOUND: return UV_EAI_SERVICE;
  case WSAESOCKTNOSUPPORT: return UV_EAI_SOCKTYPE;
  default: return uv_translate_sys_error(code);
  }
}

/* The name is ASCII by now, so the narrow call loses nothing, and its result needs no copy. */
int resolver_find_addresses(const char *node, const char *service, const struct addrinfo *hints,
                            struct addrinfo **result) {
  int error = winsock_start();
  return error ? error : status_of_lookup(getaddrinfo(node, service, hints, result));
}

uv_file resolver_open_hosts_file(void) {
  static const char ending[] = "\\drivers\\etc\\hosts";
  WCHAR folder[MAX_PATH];
  char path[MAX_PATH + sizeof ending];
  size_t size = MAX_PATH;
  UINT length = GetSystemDirectoryW(folder, MAX_PATH);
  if (length == 0 || length >= MAX_PATH || wide_reply(folder, -1, path, &size) != 0)
    return UV_ENOENT;
  memcpy(path + size, ending, sizeof ending);
  return os_fs_open(path, UV_FS_O_RDONLY, 0);
}

void resolver_free_addresses(struct addrinfo *addresses) {
  freeaddrinfo(addresses);
}

static int narrow(const WCHAR *wide, char *text, size_t size) {
  return wide_reply(wide, -1, text, &size) == 0 ? 0 : UV_EAI_OVERFLOW;
}

int resolver_find_names(const struct sockaddr *address, int flags, char host[NI_MAXHOST],
                        char service[NI_MAXSERV]) {
  WCHAR wide_host[NI_MAXHOST];
  WCHAR wide_service[NI_MAXSERV];
  socklen_t size = (socklen_t)address_size(address);
  int error = winsock_start();
  if (!error)
    error = status_of_lookup(
        GetNameInfoW(address, size, wide_host, NI_MAXHOST, wide_service, NI_MAXSERV, flags));
  /* The number stands in for a name that cannot be found, also for want of a name server. */
  if (error == UV_EAI_AGAIN && !(flags & NI_NAMEREQD))
    error = status_of_lookup(GetNameInfoW(address, size, wide_host, NI_MAXHOST, wide_service,
                                          NI_MAXSERV, flags | NI_NUMERICHOST));
  if (!error)
    error = narrow(wide_host, host, NI_MAXHOST);
  return error ? error : narrow(wide_service, service, NI_MAXSERV);
}
