/* Network interfaces and their addresses. */
#include "base/abi.h"
#include "base/address.h"
#include "net/net.h"
#include "seam/os.h"
#include "system/system.h"

#include <ifaddrs.h>
#include <net/if.h>

int os_interface_index(const char *name, unsigned *index) {
  errno = 0;
  *index = if_nametoindex(name);
  bool is_shortage = errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS;
  return *index == 0 && is_shortage ? -errno : 0;
}

int os_interface_name(unsigned index, char *buffer, size_t *size) {
  char name[IF_NAMESIZE];
  if (if_indextoname(index, name) == NULL)
    return -errno;
  return text_copy_out(name, strlen(name), buffer, size);
}

int os_interface_zone(unsigned index, char *buffer, size_t *size) {
  return os_interface_name(index, buffer, size);
}

/* Where addresses carry their length, a mask may leave out its trailing zeros. */
#ifdef SIN6_LEN
#  define MASK_SIZE(mask, full) SMALLER((mask)->sa_len, full)
#else
#  define MASK_SIZE(mask, full) (full)
#endif

/* An alias such as "eth0:1" has the hardware of "eth0". */
static bool is_same_device(const char *device, const char *name) {
  size_t length = strlen(device);
  return strncmp(device, name, length) == 0 && (name[length] == '\0' || name[length] == ':');
}

static void find_hardware(const struct ifaddrs *all, const char *name, char physical[6]) {
  for (const struct ifaddrs *entry = all; entry != NULL; entry = entry->ifa_next) {
    if (entry->ifa_addr != NULL && is_same_device(entry->ifa_name, name) &&
        link_address_read(entry->ifa_addr, physical))
      return;
  }
}

/* The size of the entry's address, or 0 if it is not one to list. */
static size_t listed_size(const struct ifaddrs *entry) {
  if (entry->ifa_addr == NULL || !(entry->ifa_flags & IFF_UP) || !(entry->ifa_flags & IFF_RUNNING))
    return 0;
  return address_size(entry->ifa_addr);
}

int os_list_addresses(struct inventory *addresses) {
  struct ifaddrs *all;
  if (getifaddrs(&all) != 0)
    return -errno;

  int error = 0;
  for (const struct ifaddrs *entry = all; entry != NULL && !error; entry = entry->ifa_next) {
    size_t size = listed_size(entry);
    if (size == 0)
      continue;
    uv_interface_address_t item;
    memset(&item, 0, sizeof item);
    item.is_internal = (entry->ifa_flags & IFF_LOOPBACK) != 0;
    memcpy(&item.address, entry->ifa_addr, size);
    if (entry->ifa_netmask != NULL)
      memcpy(&item.netmask, entry->ifa_netmask, MASK_SIZE(entry->ifa_netmask, size));
    item.netmask.netmask4.sin_family = entry->ifa_addr->sa_family;
    ABI_INTERFACE_FILL(&item, entry);
    find_hardware(all, entry->ifa_name, item.phys_addr);
    error = inventory_add_address(addresses, entry->ifa_name, &item);
  }
  freeifaddrs(all);
  return error;
}
