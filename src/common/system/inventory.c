/* The lists that a user receives and frees: variables, processors and interface addresses. */
#include "system/system.h"

#include <limits.h>

#include "loop/loop.h"

/* Appends `item`, which owns `text`: NULL if that could not be allocated, and freed on failure. */
static int append(struct inventory *list, const void *item, size_t size, char *text) {
  if (text == NULL)
    return UV_ENOMEM;
  if (list->count == list->capacity) {
    size_t capacity = (size_t)list->capacity * 2 + 8;
    void *items = capacity <= INT_MAX ? memory_resize(list->items, capacity, size) : NULL;
    if (items == NULL) {
      memory_free(text);
      return UV_ENOMEM;
    }
    list->items = items;
    list->capacity = (int)capacity;
  }
  memcpy((char *)list->items + (size_t)list->count++ * size, item, size);
  return 0;
}

/* Variables */

int inventory_add_variable(struct inventory *variables, const char *entry, size_t shortest_name) {
  const char *equals = strlen(entry) > shortest_name ? strchr(entry + shortest_name, '=') : NULL;
  if (equals == NULL)
    return 0;

  uv_env_item_t item = {.name = memory_copy_string(entry)};
  if (item.name != NULL) {
    item.name[equals - entry] = '\0';
    item.value = &item.name[equals - entry + 1];
  }
  return append(variables, &item, sizeof item, item.name);
}

int uv_os_environ(uv_env_item_t **envitems, int *count) {
  if (envitems == NULL || count == NULL)
    return UV_EINVAL;

  struct inventory list = {0};
  int error = os_list_variables(&list);
  if (error)
    uv_os_free_environ(list.items, list.count);
  *envitems = error ? NULL : list.items;
  *count = error ? 0 : list.count;
  return error;
}

void uv_os_free_environ(uv_env_item_t *envitems, int count) {
  for (int i = 0; i < count; i++)
    memory_free(envitems[i].name);
  memory_free(envitems);
}

/* Processors */

int inventory_add_cpu(struct inventory *cpus, const char *model, int megahertz,
                      const struct uv_cpu_times_s *ticks, uint64_t ticks_per_second) {
  uv_cpu_info_t item = {.model = memory_copy_string(*model ? model : "unknown"),
                        .speed = megahertz,
                        .cpu_times = {.user = ticks->user * 1000 / ticks_per_second,
                                      .nice = ticks->nice * 1000 / ticks_per_second,
                                      .sys = ticks->sys * 1000 / ticks_per_second,
                                      .idle = ticks->idle * 1000 / ticks_per_second,
                                      .irq = ticks->irq * 1000 / ticks_per_second}};
  return append(cpus, &item, sizeof item, (char *)item.model);
}

int uv_cpu_info(uv_cpu_info_t **cpu_infos, int *count) {
  if (cpu_infos == NULL || count == NULL)
    return UV_EINVAL;

  struct inventory list = {0};
  int error = os_list_cpus(&list);
  if (error)
    uv_free_cpu_info(list.items, list.count);
  *cpu_infos = error ? NULL : list.items;
  *count = error ? 0 : list.count;
  return error;
}

void uv_free_cpu_info(uv_cpu_info_t *cpu_infos, int count) {
  for (int i = 0; i < count; i++)
    memory_free((char *)cpu_infos[i].model);
  memory_free(cpu_infos);
}

/* Interface addresses */

int inventory_add_address(struct inventory *addresses, const char *name,
                          const uv_interface_address_t *address) {
  uv_interface_address_t item = *address;
  item.name = memory_copy_string(name);
  return append(addresses, &item, sizeof item, item.name);
}

int uv_interface_addresses(uv_interface_address_t **addresses, int *count) {
  if (addresses == NULL || count == NULL)
    return UV_EINVAL;

  struct inventory list = {0};
  struct loop *host = simulated_loop(NULL);
  int error = host ? host->simulator->list_addresses(host, &list) : os_list_addresses(&list);
  if (error)
    uv_free_interface_addresses(list.items, list.count);
  *addresses = error ? NULL : list.items;
  *count = error ? 0 : list.count;
  return error;
}

void uv_free_interface_addresses(uv_interface_address_t *addresses, int count) {
  for (int i = 0; i < count; i++)
    memory_free(addresses[i].name);
  memory_free(addresses);
}
