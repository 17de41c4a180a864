/* Network interfaces and their addresses. */
#include "win.h"

#include "seam/os.h"
#include "system/system.h"

#include <iphlpapi.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int os_interface_index(const char *name, unsigned *index) {
  bool is_number = *name != '\0' && name[strspn(name, "0123456789")] == '\0';
  unsigned long long found = is_number ? strtoull(name, NULL, 10) : if_nametoindex(name);
  *index = found <= UINT_MAX ? (unsigned)found : 0;
  return 0;
}

int os_interface_name(unsigned index, char *buffer, size_t *size) {
  NET_LUID id;
  WCHAR name[NDIS_IF_MAX_STRING_SIZE + 1];
  DWORD failure = ConvertInterfaceIndexToLuid(index, &id);
  if (!failure)
    failure = ConvertInterfaceLuidToNameW(&id, name, COUNT_OF(name));
  return failure ? uv_translate_sys_error((int)failure) : wide_reply(name, -1, buffer, size);
}

int os_interface_zone(unsigned index, char *buffer, size_t *size) {
  char number[16];
  return text_copy_out(number, (size_t)snprintf(number, sizeof number, "%u", index), buffer, size);
}

static void fill_mask(void *mask, size_t size, size_t bits) {
  for (size_t bit = 0; bit < bits && bit < size * 8; bit++)
    ((unsigned char *)mask)[bit / 8] |= (unsigned char)(0x80 >> bit % 8);
}

static int add_address(struct inventory *addresses, const char *name,
                       const IP_ADAPTER_ADDRESSES *adapter,
                       const IP_ADAPTER_UNICAST_ADDRESS *unicast) {
  uv_interface_address_t item;
  memset(&item, 0, sizeof item);
  const struct sockaddr *address = unicast->Address.lpSockaddr;
  if (address->sa_family == AF_INET) {
    memcpy(&item.address, address, sizeof item.address.address4);
    fill_mask(&item.netmask.netmask4.sin_addr, 4, unicast->OnLinkPrefixLength);
  } else if (address->sa_family == AF_INET6) {
    memcpy(&item.address, address, sizeof item.address.address6);
    fill_mask(&item.netmask.netmask6.sin6_addr, 16, unicast->OnLinkPrefixLength);
  } else {
    return 0;
  }
  item.netmask.netmask4.sin_family = address->sa_family;
  item.is_internal = adapter->IfType == IF_TYPE_SOFTWARE_LOOPBACK;
  if (adapter->PhysicalAddressLength == sizeof item.phys_addr)
    memcpy(item.phys_addr, adapter->PhysicalAddress, sizeof item.phys_addr);
  return inventory_add_address(addresses, name, &item);
}

static int add_adapter(struct inventory *addresses, const IP_ADAPTER_ADDRESSES *adapter) {
  char *name;
  int error = wide_to_text(adapter->FriendlyName, -1, &name);
  for (const IP_ADAPTER_UNICAST_ADDRESS *unicast = adapter->FirstUnicastAddress;
       unicast != NULL && !error; unicast = unicast->Next)
    error = add_address(addresses, name, adapter, unicast);
  memory_free(name);
  return error;
}

int os_list_addresses(struct inventory *addresses) {
  const ULONG flags = GAA_FLAG_SKIP_ANYCAST | GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER;
  IP_ADAPTER_ADDRESSES *all = NULL;
  ULONG size = 16384, failure;
  do {
    memory_free(all);
    all = memory_allocate(size);
    failure = all != NULL ? GetAdaptersAddresses(AF_UNSPEC, flags, NULL, all, &size)
                          : ERROR_NOT_ENOUGH_MEMORY;
  } while (failure == ERROR_BUFFER_OVERFLOW);

  int error = failure == ERROR_NO_DATA ? 0 : uv_translate_sys_error((int)failure);
  for (const IP_ADAPTER_ADDRESSES *adapter = failure ? NULL : all; adapter != NULL && !error;
       adapter = adapter->Next) {
    if (adapter->OperStatus == IfOperStatusUp)
      error = add_adapter(addresses, adapter);
  }
  memory_free(all);
  return error;
}
