/* The lookups of a connect by name. */
#include "connect/candidates.h"

#include "base/address.h"
#include "base/memory.h"
#include "loop/dispatch.h"
#include "seam/socket.h"
#include "work/dns.h"
#include "work/pool.h"

enum {
  IPV6,
  IPV4,
  FAMILIES
};

struct xuv_lookup_s {
  uv_getaddrinfo_t request; /* unused with a resolver of the user's */
  struct candidates *candidates;
  int family;
  bool running;
  union socket_address *addresses;
  size_t count, tried;
};

struct candidates {
  struct loop *loop;
  void (*on_answer)(void *owner); /* NULL once released */
  void *owner;
  struct deferred answered;
  xuv_lookup_t lookups[FAMILIES];
  unsigned turn;
  int error;
};

bool candidates_are_pending(const struct candidates *candidates, int family) {
  return (family != AF_INET && candidates->lookups[IPV6].running) ||
         (family != AF_INET6 && candidates->lookups[IPV4].running);
}

static void free_unless_pending(struct candidates *candidates) {
  if (candidates_are_pending(candidates, AF_UNSPEC))
    return;
  for (int index = 0; index < FAMILIES; index++)
    memory_free(candidates->lookups[index].addresses);
  memory_free(candidates);
}

void candidates_release(struct candidates *candidates) {
  candidates->on_answer = NULL;
  deferred_cancel(&candidates->answered);
  for (int index = 0; index < FAMILIES; index++)
    job_abandon(&candidates->lookups[index].request);
  free_unless_pending(candidates);
}

const struct sockaddr *candidates_take(struct candidates *candidates) {
  for (int tries = 0; tries < FAMILIES; tries++) {
    xuv_lookup_t *lookup = &candidates->lookups[candidates->turn++ % FAMILIES];
    if (lookup->tried < lookup->count)
      return &lookup->addresses[lookup->tried++].any;
  }
  return NULL;
}

int candidates_error(const struct candidates *candidates) {
  return candidates->error;
}

/* That a name lacks one family says less than why the other lookup failed. */
static bool is_missing_family(int error) {
  return error == UV_EAI_ADDRFAMILY || error == UV_EAI_NODATA || error == UV_EAI_FAMILY;
}

static int keep_addresses(xuv_lookup_t *lookup, const struct addrinfo *entries) {
  size_t most = 0;
  for (const struct addrinfo *entry = entries; entry; entry = entry->ai_next)
    most++;
  if (most > 0 && !(lookup->addresses = memory_allocate_zeroed(most, sizeof *lookup->addresses)))
    return UV_ENOMEM;
  for (const struct addrinfo *entry = entries; entry; entry = entry->ai_next)
    if (entry->ai_addr && entry->ai_addr->sa_family == lookup->family)
      memcpy(&lookup->addresses[lookup->count++], entry->ai_addr, address_size(entry->ai_addr));
  return 0;
}

static void call_owner(struct deferred *deferred) {
  struct candidates *candidates = CONTAINER_OF(deferred, struct candidates, answered);
  candidates->on_answer(candidates->owner);
}

void xuv_lookup_answer(xuv_lookup_t *lookup, int status, const struct addrinfo *addresses) {
  struct candidates *candidates = lookup->candidates;
  lookup->running = false;
  if (!candidates->on_answer) {
    free_unless_pending(candidates);
    return;
  }
  if (status >= 0)
    status = keep_addresses(lookup, addresses);
  if (status && is_missing_family(candidates->error))
    candidates->error = status;
  deferred_queue(&candidates->loop->pending, &candidates->answered, call_owner);
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  dispatch_is_own(request->loop);
  xuv_lookup_answer((xuv_lookup_t *)request, status, addresses);
  uv_freeaddrinfo(addresses);
}

int candidates_find(uv_loop_t *loop, const char *host, const char *service,
                    const xuv_connect_options_t *options, void (*on_answer)(void *owner),
                    void *owner, struct candidates **result) {
  if (*service == '\0' || dns_port_is_out_of_range(service))
    return UV_EINVAL;
  struct candidates *candidates = memory_allocate_zeroed(1, sizeof *candidates);
  if (!candidates)
    return UV_ENOMEM;
  candidates->loop = loop_of(loop);
  candidates->on_answer = on_answer;
  candidates->owner = owner;
  candidates->error = UV_EAI_NODATA;
  deferred_init(&candidates->answered);
  for (int index = 0; index < FAMILIES; index++) {
    xuv_lookup_t *lookup = &candidates->lookups[index];
    lookup->candidates = candidates;
    lookup->family = index == IPV6 ? AF_INET6 : AF_INET;
    if (options->family != AF_UNSPEC && options->family != lookup->family)
      continue;
    int error = options->resolve ? 0
                                 : dns_find_family(loop, &lookup->request, on_resolved, host,
                                                   service, lookup->family);
    if (error) {
      candidates_release(candidates);
      return error;
    }
    lookup->running = true;
  }
  *result = candidates;
  return 0;
}

/* `candidates` may be gone once the last lookup has been handed out. */
void candidates_ask(struct candidates *candidates, const char *host, const char *service,
                    const xuv_connect_options_t *options) {
  if (options->family != AF_INET)
    options->resolve(&candidates->lookups[IPV6], host, service, AF_INET6, options->data);
  if (options->family != AF_INET6)
    options->resolve(&candidates->lookups[IPV4], host, service, AF_INET, options->data);
}
