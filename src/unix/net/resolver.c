/* The C library's resolver. */
#include <netdb.h>

#include "base/address.h"
#include "seam/os_fs.h"
#include "seam/resolver.h"
#include "unix.h"

static const struct {
  int code;
  int error;
} errors[] = {
    {EAI_AGAIN, UV_EAI_AGAIN},           {EAI_BADFLAGS, UV_EAI_BADFLAGS},
    {EAI_FAMILY, UV_EAI_FAMILY},         {EAI_MEMORY, UV_EAI_MEMORY},
    {EAI_NONAME, UV_EAI_NONAME},         {EAI_OVERFLOW, UV_EAI_OVERFLOW},
    {EAI_SERVICE, UV_EAI_SERVICE},       {EAI_SOCKTYPE, UV_EAI_SOCKTYPE},
/* Those that POSIX does not require. */
#ifdef EAI_ADDRFAMILY
    {EAI_ADDRFAMILY, UV_EAI_ADDRFAMILY},
#endif
#ifdef EAI_BADHINTS
    {EAI_BADHINTS, UV_EAI_BADHINTS},
#endif
#ifdef EAI_NODATA
    {EAI_NODATA, UV_EAI_NODATA},
#endif
#ifdef EAI_PROTOCOL
    {EAI_PROTOCOL, UV_EAI_PROTOCOL},
#endif
};

static int status_of_lookup(int code) {
  if (code == 0)
    return 0;
  if (code == EAI_SYSTEM && errno != 0)
    return -errno;
  for (size_t i = 0; i < COUNT_OF(errors); i++)
    if (errors[i].code == code)
      return errors[i].error;
  return UV_EAI_FAIL;
}

int resolver_find_addresses(const char *node, const char *service, const struct addrinfo *hints,
                            struct addrinfo **result) {
  errno = 0;
  return status_of_lookup(getaddrinfo(node, service, hints, result));
}

uv_file resolver_open_hosts_file(void) {
  return os_fs_open("/etc/hosts", UV_FS_O_RDONLY, 0);
}

void resolver_free_addresses(struct addrinfo *addresses) {
  freeaddrinfo(addresses);
}

int resolver_find_names(const struct sockaddr *address, int flags, char host[NI_MAXHOST],
                        char service[NI_MAXSERV]) {
  errno = 0;
  return status_of_lookup(
      getnameinfo(address, address_size(address), host, NI_MAXHOST, service, NI_MAXSERV, flags));
}
