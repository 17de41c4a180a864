/* A world's name service. It knows the hosts, "localhost" and numbers, and makes no query. */
#include <stdlib.h>

#include "sim/world.h"
#include "system/system.h"

enum {
  MOST_ANSWERS = 4 /* two families and two types of socket */
};

struct answers {
  struct addrinfo entries[MOST_ANSWERS];
  union socket_address addresses[MOST_ANSWERS];
  char name[LONGEST_NAME + 1];
  unsigned count;
};

static int lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_name(const char *sought, const char *name) {
  for (; *name; name++, sought++)
    if (lower_case(*sought) != lower_case(*name))
      return false;
  return *sought == '\0' || strcmp(sought, ".") == 0;
}

xuv_host_t *host_named(const xuv_world_t *world, const char *name) {
  for (unsigned i = 0; i < world->host_count; i++)
    if (is_name(name, world->hosts[i]->name))
      return world->hosts[i];
  return NULL;
}

/* The caller has checked that a number is in range. */
static int find_port(const char *service, int flags, uint16_t *port) {
  bool is_number = !service || service[strspn(service, "0123456789")] == '\0';
  if (is_number)
    *port = service ? (uint16_t)strtol(service, NULL, 10) : 0;
  else if (flags & AI_NUMERICSERV)
    return UV_EAI_NONAME;
  else if (strcmp(service, "http") == 0)
    *port = 80;
  else if (strcmp(service, "https") == 0)
    *port = 443;
  else
    return UV_EAI_SERVICE;
  return 0;
}

/* Gives 0, UV_EAI_NONAME, or UV_EAI_NODATA if the name is of the other family only. */
static int find_ip(const xuv_world_t *world, const char **node, int flags, int family,
                   struct ip *ip) {
  if (!*node) {
    *ip = flags & AI_PASSIVE ? ip_any(family) : ip_loopback(family);
    return 0;
  }
  if (ip_parse(*node, family, ip))
    return 0;
  if (ip_parse(*node, family == AF_INET ? AF_INET6 : AF_INET, ip))
    return UV_EAI_NODATA;
  const xuv_host_t *host = host_named(world, *node);
  if (flags & AI_NUMERICHOST || (!host && !is_name(*node, "localhost")))
    return UV_EAI_NONAME;
  if (!host) {
    *ip = ip_loopback(family);
    return 0;
  }
  *node = host->name;
  *ip = family == AF_INET ? host->ip4 : host->ip6;
  return ip_is_any(ip) ? UV_EAI_NODATA : 0;
}

static void add_answers(struct answers *answers, const struct endpoint *endpoint, int family,
                        const struct addrinfo *hints) {
  static const int types[][2] = {{SOCK_STREAM, IPPROTO_TCP}, {SOCK_DGRAM, IPPROTO_UDP}};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if ((hints->ai_socktype && hints->ai_socktype != types[i][0]) ||
        (hints->ai_protocol && hints->ai_protocol != types[i][1]))
      continue;
    struct addrinfo *entry = &answers->entries[answers->count];
    union socket_address *address = &answers->addresses[answers->count];
    *entry = (struct addrinfo){.ai_flags = hints->ai_flags | ADDRESSES_SIMULATED,
                               .ai_family = family,
                               .ai_socktype = types[i][0],
                               .ai_protocol = types[i][1],
                               .ai_addrlen = endpoint_write(endpoint, family, address),
                               .ai_addr = &address->any};
    if (answers->count++ > 0)
      entry[-1].ai_next = entry;
  }
}

int names_find_addresses(struct loop *loop, const char *node, const char *service,
                         const struct addrinfo *hints, struct addrinfo **result) {
  static const struct addrinfo no_hints;
  static const int families[] = {AF_INET, AF_INET6};
  struct endpoint endpoint;
  hints = hints ? hints : &no_hints;
  int error = find_port(service, hints->ai_flags, &endpoint.port);
  if (error)
    return error;
  struct answers *answers = memory_allocate_zeroed(1, sizeof *answers);
  if (!answers)
    return UV_EAI_MEMORY;
  error = UV_EAI_FAMILY;
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    if (hints->ai_family != AF_UNSPEC && hints->ai_family != families[i])
      continue;
    int status = find_ip(host_of(loop)->world, &node, hints->ai_flags, families[i], &endpoint.ip);
    if (!status)
      add_answers(answers, &endpoint, families[i], hints);
    if (error != UV_EAI_SOCKTYPE)
      error = status ? status : UV_EAI_SOCKTYPE;
  }
  if (answers->count == 0) {
    memory_free(answers);
    return error;
  }
  if (node && hints->ai_flags & AI_CANONNAME) {
    (void)snprintf(answers->name, sizeof answers->name, "%s", node);
    answers->entries->ai_canonname = answers->name;
  }
  *result = answers->entries;
  return 0;
}

int names_find_names(struct loop *loop, const struct sockaddr *address, int flags,
                     char name[NI_MAXHOST], char service[NI_MAXSERV]) {
  struct endpoint endpoint;
  (void)endpoint_read(address, &endpoint);
  bool may_name = !(flags & NI_NUMERICHOST) && !ip_is_any(&endpoint.ip);
  const xuv_host_t *host = may_name ? host_at(host_of(loop), &endpoint.ip) : NULL;
  if (host)
    (void)snprintf(name, NI_MAXHOST, "%s", ip_is_loopback(&endpoint.ip) ? "localhost" : host->name);
  else if (flags & NI_NAMEREQD)
    return UV_EAI_NONAME;
  else
    ip_format(&endpoint.ip, name);
  (void)snprintf(service, NI_MAXSERV, "%d", endpoint.port);
  return 0;
}

int names_list_addresses(struct loop *loop, struct inventory *addresses) {
  const xuv_host_t *host = host_of(loop);
  const struct ip ips[] = {ip_loopback(AF_INET), ip_loopback(AF_INET6), host->ip4, host->ip6};
  int error = 0;
  for (size_t i = 0; i < COUNT_OF(ips) && !error && !ip_is_any(&ips[i]); i++) {
    uv_interface_address_t entry = {.is_internal = ip_is_loopback(&ips[i])};
    struct endpoint mask = {0};
    memset(&mask.ip, 0xff, sizeof mask.ip); /* each host is a network of its own */
    (void)endpoint_write(&(struct endpoint){ips[i], 0}, ip_family(&ips[i]), (void *)&entry.address);
    (void)endpoint_write(&mask, ip_family(&ips[i]), (void *)&entry.netmask);
    error = inventory_add_address(addresses, entry.is_internal ? "lo" : "eth0", &entry);
  }
  return error;
}
