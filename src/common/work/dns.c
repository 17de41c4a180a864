/* Looking up addresses and names. */
#include "work/dns.h"

#include <stdlib.h>

#include "base/address.h"
#include "base/idna.h"
#include "base/memory.h"
#include "seam/resolver.h"
#include "work/hosts_file.h"
#include "work/pool.h"

/* The arguments of a lookup that outlasts its call. The pointers lead into the same block. */
struct query {
  const char *node;
  const char *service;
  const struct addrinfo *hints;
  struct addrinfo hints_copy;
  bool for_connect;
  atomic_uint others; /* owners but one: a worker that has detached owns it too */
  char text[];
};

struct address_lookup {
  uv_req_t request;
  uv_loop_t *loop;
  uv_getaddrinfo_cb callback;
  struct query *query;
  int result;
};
OVERLAY(address_lookup, uv_getaddrinfo_t)
_Static_assert(sizeof(struct address_lookup) <= offsetof(uv_getaddrinfo_t, addrinfo), "no room");

struct name_lookup {
  uv_req_t request;
  uv_loop_t *loop;
  uv_getnameinfo_cb callback;
  struct sockaddr_in6 address; /* or the smaller sockaddr_in */
  int flags;
  int result;
};
OVERLAY(name_lookup, uv_getnameinfo_t)
_Static_assert(sizeof(struct name_lookup) <= offsetof(uv_getnameinfo_t, host), "no room");

static struct query *copy_query(const char *node, const char *service,
                                const struct addrinfo *hints) {
  size_t node_size = node ? strlen(node) + 1 : 0;
  size_t service_size = service ? strlen(service) + 1 : 0;
  struct query *query = memory_allocate_zeroed(1, sizeof *query + node_size + service_size);
  if (!query)
    return NULL;
  if (node)
    query->node = memcpy(query->text, node, node_size);
  if (service)
    query->service = memcpy(query->text + node_size, service, service_size);
  if (hints) {
    query->hints_copy = (struct addrinfo){.ai_flags = hints->ai_flags,
                                          .ai_family = hints->ai_family,
                                          .ai_socktype = hints->ai_socktype,
                                          .ai_protocol = hints->ai_protocol};
    query->hints = &query->hints_copy;
  }
  return query;
}

static void release_query(struct query *query) {
  if (atomic_fetch_sub(&query->others, 1) == 0)
    memory_free(query);
}

bool dns_port_is_out_of_range(const char *service) {
  long port = strtol(service, NULL, 10);
  return port < 0 || port > UINT16_MAX;
}

static int find_for_connect(const struct query *query, struct addrinfo **result) {
  char name[LONGEST_HOST_NAME + 1];
  (void)snprintf(name, sizeof name, "%s", query->node);
  if (hosts_file_rules_out(name, query->hints->ai_family))
    return UV_EAI_NODATA;
  return resolver_find_addresses(name, query->service, query->hints, result);
}

static void ask_resolver_for_addresses(uv_getaddrinfo_t *req) {
  struct query *query = address_lookup_of(req)->query;
  struct addrinfo *addresses = NULL;
  int result = UV_EAI_CANCELED;
  bool is_wanted;
  atomic_fetch_add(&query->others, 1);
  struct worker *worker = job_detach(req, &is_wanted);
  if (is_wanted && query->for_connect)
    result = find_for_connect(query, &addresses);
  else if (is_wanted)
    result = resolver_find_addresses(query->node, query->service, query->hints, &addresses);
  release_query(query);
  if (job_reattach(worker)) {
    address_lookup_of(req)->result = result;
    req->addrinfo = addresses;
  } else if (!result) {
    resolver_free_addresses(addresses);
  }
}

static void find_addresses(void *request) {
  uv_getaddrinfo_t *req = request;
  struct address_lookup *lookup = request;
  const struct query *query = lookup->query;
  struct loop *host = simulated_loop(req->loop);
  if (query->service && dns_port_is_out_of_range(query->service))
    lookup->result = UV_EAI_SERVICE;
  else if (host)
    lookup->result = host->simulator->find_addresses(host, query->node, query->service,
                                                     query->hints, &req->addrinfo);
  else
    ask_resolver_for_addresses(req);
}

static void deliver_addresses(struct loop *loop, void *request, int status) {
  uv_getaddrinfo_t *req = request;
  struct address_lookup *lookup = request;
  int result = status ? UV_EAI_CANCELED : lookup->result;
  release_query(lookup->query);
  if (result)
    req->addrinfo = NULL;
  DISPATCH(loop, "getaddrinfo", lookup->callback, req, result, req->addrinfo);
}

/* What both kinds of lookup need of their request and their loop. */
static int check_lookup(uv_loop_t *loop, const void *request, bool has_callback) {
  if (!request || (has_callback && !loop))
    return UV_EINVAL;
  return has_callback ? request_check(loop_of(loop), request) : 0;
}

static void describe_address_lookup(const uv_req_t *req, struct description *description) {
  const struct address_lookup *lookup = (const struct address_lookup *)req;
  const struct query *query = lookup->query;
  description_add(description, "%s", query->node ? query->node : query->service);
  description->callback = (any_function)lookup->callback;
}

static int look_up(uv_loop_t *loop, uv_getaddrinfo_t *req, uv_getaddrinfo_cb getaddrinfo_cb,
                   const char *node, const char *service, const struct addrinfo *hints,
                   bool for_connect) {
  static const struct job_kind kind = {UV_GETADDRINFO, find_addresses, deliver_addresses};
  char ascii[LONGEST_HOST_NAME + 1];
  if (node ? idna_to_ascii(node, ascii, sizeof ascii) < 0 : !service)
    return UV_EINVAL;
  int error = check_lookup(loop, req, getaddrinfo_cb != NULL);
  if (error)
    return error;

  struct address_lookup *lookup = address_lookup_of(req);
  job_init(req, UV_GETADDRINFO);
  req->loop = loop;
  req->addrinfo = NULL;
  lookup->callback = getaddrinfo_cb;
  lookup->query = copy_query(node ? ascii : NULL, service, hints);
  if (!lookup->query)
    return UV_ENOMEM;
  lookup->query->for_connect = for_connect;
  if (!getaddrinfo_cb) {
    find_addresses(req);
    error = lookup->result;
  } else {
    loop_of(loop)->describers[UV_GETADDRINFO] = describe_address_lookup;
    error = for_connect ? job_submit_apart(loop_of(loop), req, &kind, hints->ai_family == AF_INET6)
                        : job_submit(loop_of(loop), req, &kind);
  }
  if (error || !getaddrinfo_cb)
    release_query(lookup->query);
  return error;
}

int uv_getaddrinfo(uv_loop_t *loop, uv_getaddrinfo_t *req, uv_getaddrinfo_cb getaddrinfo_cb,
                   const char *node, const char *service, const struct addrinfo *hints) {
  return look_up(loop, req, getaddrinfo_cb, node, service, hints, false);
}

void uv_freeaddrinfo(struct addrinfo *ai) {
  if (ai && ai->ai_flags & ADDRESSES_SIMULATED)
    memory_free(ai);
  else if (ai)
    resolver_free_addresses(ai);
}

int dns_find_family(uv_loop_t *loop, uv_getaddrinfo_t *req, uv_getaddrinfo_cb cb, const char *host,
                    const char *service, int family) {
  struct addrinfo hints = {.ai_family = family, .ai_socktype = SOCK_STREAM};
  return look_up(loop, req, cb, host, service, &hints, true);
}

static void ask_resolver_for_names(uv_getnameinfo_t *req) {
  struct sockaddr_in6 address = name_lookup_of(req)->address;
  int flags = name_lookup_of(req)->flags;
  char host[sizeof req->host] = "", service[sizeof req->service] = "";
  bool is_wanted;
  struct worker *worker = job_detach(req, &is_wanted);
  int result = is_wanted ? resolver_find_names((struct sockaddr *)&address, flags, host, service)
                         : UV_EAI_CANCELED;
  if (!job_reattach(worker))
    return;
  name_lookup_of(req)->result = result;
  memcpy(req->host, host, sizeof host);
  memcpy(req->service, service, sizeof service);
}

static void find_names(void *request) {
  uv_getnameinfo_t *req = request;
  struct name_lookup *lookup = request;
  struct loop *host = simulated_loop(req->loop);
  if (host)
    lookup->result = host->simulator->find_names(host, (struct sockaddr *)&lookup->address,
                                                 lookup->flags, req->host, req->service);
  else
    ask_resolver_for_names(req);
}

static void deliver_names(struct loop *loop, void *request, int status) {
  uv_getnameinfo_t *req = request;
  const struct name_lookup *lookup = request;
  int result = status ? UV_EAI_CANCELED : lookup->result;
  DISPATCH(loop, "getnameinfo", lookup->callback, req, result, result ? NULL : req->host,
           result ? NULL : req->service);
}

static void describe_name_lookup(const uv_req_t *req, struct description *description) {
  const struct name_lookup *lookup = (const struct name_lookup *)req;
  description_add_address(description, "", &lookup->address);
  description->callback = (any_function)lookup->callback;
}

int uv_getnameinfo(uv_loop_t *loop, uv_getnameinfo_t *req, uv_getnameinfo_cb getnameinfo_cb,
                   const struct sockaddr *addr, int flags) {
  static const struct job_kind kind = {UV_GETNAMEINFO, find_names, deliver_names};
  if (!addr || address_size(addr) == 0)
    return UV_EINVAL;
  int error = check_lookup(loop, req, getnameinfo_cb != NULL);
  if (error)
    return error;

  struct name_lookup *lookup = name_lookup_of(req);
  job_init(req, UV_GETNAMEINFO);
  req->loop = loop;
  lookup->callback = getnameinfo_cb;
  lookup->flags = flags;
  memcpy(&lookup->address, addr, address_size(addr));
  if (getnameinfo_cb) {
    loop_of(loop)->describers[UV_GETNAMEINFO] = describe_name_lookup;
    return job_submit(loop_of(loop), req, &kind);
  }
  find_names(req);
  return lookup->result;
}
