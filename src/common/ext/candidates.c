/* The lookups of a connect by name. */
#include "ext/candidates.h"

#include "base/memory.h"
#include "work/dns.h"

enum family {
  IPV6,
  IPV4,
  FAMILIES
};

struct lookup {
  uv_getaddrinfo_t request;
  bool running;
  struct addrinfo *addresses;
  const struct addrinfo *untried;
};

struct candidates {
  void (*on_answer)(void *owner); /* NULL once released */
  void *owner;
  struct lookup lookups[FAMILIES];
  enum family turn;
  int error;
};

bool candidates_are_pending(const struct candidates *candidates, int family) {
  return (family != AF_INET && candidates->lookups[IPV6].running) ||
         (family != AF_INET6 && candidates->lookups[IPV4].running);
}

static void free_unless_pending(struct candidates *candidates) {
  if (candidates_are_pending(candidates, AF_UNSPEC))
    return;
  for (int family = 0; family < FAMILIES; family++)
    uv_freeaddrinfo(candidates->lookups[family].addresses);
  memory_free(candidates);
}

void candidates_release(struct candidates *candidates) {
  candidates->on_answer = NULL;
  for (int family = 0; family < FAMILIES; family++)
    if (candidates->lookups[family].running)
      uv_cancel((uv_req_t *)&candidates->lookups[family].request);
  free_unless_pending(candidates);
}

const struct sockaddr *candidates_take(struct candidates *candidates) {
  for (int tries = 0; tries < FAMILIES; tries++) {
    struct lookup *lookup = &candidates->lookups[candidates->turn];
    candidates->turn = candidates->turn == IPV6 ? IPV4 : IPV6;
    const struct addrinfo *entry = lookup->untried;
    if (entry) {
      lookup->untried = entry->ai_next;
      return entry->ai_addr;
    }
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

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  struct lookup *lookup = CONTAINER_OF(request, struct lookup, request);
  struct candidates *candidates = request->data;
  lookup->running = false;
  lookup->untried = lookup->addresses = addresses;
  if (status && is_missing_family(candidates->error))
    candidates->error = status;
  if (candidates->on_answer)
    candidates->on_answer(candidates->owner);
  else
    free_unless_pending(candidates);
}

int candidates_find(uv_loop_t *loop, const char *host, const char *service,
                    void (*on_answer)(void *owner), void *owner, struct candidates **result) {
  if (*service == '\0' || dns_port_is_out_of_range(service))
    return UV_EINVAL;
  struct candidates *candidates = memory_allocate_zeroed(1, sizeof *candidates);
  if (!candidates)
    return UV_ENOMEM;
  candidates->on_answer = on_answer;
  candidates->owner = owner;
  candidates->error = UV_EAI_NODATA;
  for (int family = 0; family < FAMILIES; family++) {
    struct lookup *lookup = &candidates->lookups[family];
    lookup->request.data = candidates;
    int error = dns_find_family(loop, &lookup->request, on_resolved, host, service,
                                family == IPV6 ? AF_INET6 : AF_INET);
    if (error) {
      candidates_release(candidates);
      return error;
    }
    lookup->running = true;
  }
  *result = candidates;
  return 0;
}
