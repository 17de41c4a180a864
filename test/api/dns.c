/* Looking up addresses and names. Only numbers and IPv4's localhost are asked for: neither needs a
 * name server. */
#include "gate.h"
#include "network.h"

static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                        .ai_socktype = SOCK_STREAM};

static void note_first(int status, struct addrinfo *list) {
  char host[64];
  EXPECT_EQ(list != NULL, status == 0);
  if (status) {
    note("%s", status_name(status));
    return;
  }
  EXPECT_OK(uv_ip_name(list->ai_addr, host, sizeof host));
  union address address;
  memcpy(&address, list->ai_addr, list->ai_addrlen);
  note("%s/%d", host, port_of(&address));
  uv_freeaddrinfo(list);
}

static void note_addresses(uv_getaddrinfo_t *request, int status, struct addrinfo *list) {
  EXPECT(request->loop == test_loop());
  EXPECT_EQ(request->type, UV_GETADDRINFO);
  EXPECT(request->addrinfo == list);
  note_first(status, list);
}

static void note_names(uv_getnameinfo_t *request, int status, const char *host,
                       const char *service) {
  EXPECT(request->loop == test_loop());
  EXPECT_EQ(request->type, UV_GETNAMEINFO);
  EXPECT(host == (status ? NULL : request->host));
  EXPECT(service == (status ? NULL : request->service));
  if (status)
    note("%s", status_name(status));
  else
    note("%s/%s", host, service);
}

/* Asks with a callback and without one. */
static void expect_addresses(const char *node, const char *service, const struct addrinfo *hints,
                             const char *expected) {
  uv_getaddrinfo_t request;
  EXPECT_OK(uv_getaddrinfo(test_loop(), &request, note_addresses, node, service, hints));
  EXPECT_NOTES("");
  EXPECT_OK(uv_run(test_loop(), UV_RUN_DEFAULT));
  EXPECT_NOTES(expected);
  int status = uv_getaddrinfo(test_loop(), &request, NULL, node, service, hints);
  note_first(status, request.addrinfo);
  EXPECT_NOTES(expected);
  EXPECT(!uv_loop_alive(test_loop()));
}

TEST(a_number_that_is_no_port_is_not_cut_to_one) {
  expect_addresses("127.0.0.1", "65535", &numeric, "127.0.0.1/65535");
  DIFFERS("port-range");
  static const char *const numbers[] = {
      "65536", "108805",     " 108805",     "+108805",
      "-1",    "4294967376", "-4294967216", "18446744073709551696"};
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    expect_addresses("127.0.0.1", numbers[i], &numeric, "EAI_SERVICE");
}

TEST(numbers_resolve_to_themselves) {
  expect_addresses("127.0.0.1", "80", &numeric, "127.0.0.1/80");
  expect_addresses("::1", "443", &numeric, "::1/443");
}

TEST(localhost_is_the_loopback_address) {
  expect_addresses("localhost", "8080", &(struct addrinfo){.ai_family = AF_INET}, "127.0.0.1/8080");
}

TEST(the_node_the_service_or_the_hints_may_be_left_out) {
  struct addrinfo hints = {.ai_family = AF_INET};
  expect_addresses("127.0.0.1", NULL, &hints, "127.0.0.1/0");
  expect_addresses("127.0.0.1", "7", NULL, "127.0.0.1/7");
  expect_addresses(NULL, "80", &hints, "127.0.0.1/80");
  hints.ai_flags = AI_PASSIVE;
  expect_addresses(NULL, "80", &hints, "0.0.0.0/80");
}

TEST(hints_narrow_the_list) {
  struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
  uv_getaddrinfo_t request;
  EXPECT_OK(uv_getaddrinfo(loop, &request, NULL, "127.0.0.1", "53", &hints));
  for (const struct addrinfo *entry = request.addrinfo; entry; entry = entry->ai_next) {
    EXPECT_EQ(entry->ai_family, AF_INET);
    EXPECT_EQ(entry->ai_socktype, SOCK_DGRAM);
    EXPECT_EQ(entry->ai_addrlen, sizeof(struct sockaddr_in));
  }
  uv_freeaddrinfo(request.addrinfo);
  uv_freeaddrinfo(NULL);
}

TEST(a_failed_lookup_gives_its_error_and_no_list) {
  expect_addresses("localhost", "80", &numeric, "EAI_NONAME");
  expect_addresses("127.0.0.1", "80", &(struct addrinfo){.ai_family = 12345}, "EAI_FAMILY");
}

TEST(a_lookup_with_nothing_to_find_or_an_impossible_name_is_refused_at_once) {
  uv_getaddrinfo_t request;
  char long_name[300] = "";
  memset(long_name, '1', sizeof long_name - 1);
  EXPECT_ERROR(uv_getaddrinfo(loop, &request, note_addresses, NULL, NULL, &numeric), UV_EINVAL);
  EXPECT_ERROR(uv_getaddrinfo(loop, NULL, note_addresses, "::1", NULL, &numeric), UV_EINVAL);
  EXPECT_ERROR(uv_getaddrinfo(loop, &request, note_addresses, "", NULL, &numeric), UV_EINVAL);
  EXPECT_ERROR(uv_getaddrinfo(loop, &request, note_addresses, "\xFF", NULL, &numeric), UV_EINVAL);
  EXPECT_ERROR(uv_getaddrinfo(loop, &request, NULL, long_name, NULL, &numeric), UV_EINVAL);
  EXPECT(!uv_loop_alive(loop));
}

TEST(the_arguments_of_a_lookup_are_copied) {
  char node[] = "127.0.0.1";
  char service[] = "80";
  struct addrinfo hints = numeric;
  union address address;
  uv_getaddrinfo_t forward;
  uv_getnameinfo_t reverse;
  EXPECT_OK(uv_ip4_addr("127.0.0.2", 81, &address.ip4));
  occupy_pool(loop);
  EXPECT_OK(uv_getaddrinfo(loop, &forward, note_addresses, node, service, &hints));
  EXPECT_OK(
      uv_getnameinfo(loop, &reverse, note_names, &address.any, NI_NUMERICHOST | NI_NUMERICSERV));
  node[8] = service[0] = '9';
  hints.ai_family = AF_INET6;
  memset(&address, 0, sizeof address);
  gate_open();
  AWAIT_NOTES(loop, "127.0.0.1/80 127.0.0.2/81");
}

TEST(waiting_lookups_can_be_cancelled) {
  uv_getaddrinfo_t forward;
  uv_getnameinfo_t reverse;
  occupy_pool(loop);
  EXPECT_OK(uv_getaddrinfo(loop, &forward, note_addresses, "127.0.0.1", NULL, &numeric));
  EXPECT_OK(uv_getnameinfo(loop, &reverse, note_names, loopback(80), NI_NUMERICHOST));
  EXPECT_OK(uv_cancel((uv_req_t *)&forward));
  EXPECT_OK(uv_cancel((uv_req_t *)&reverse));
  AWAIT_NOTES(loop, "EAI_CANCELED EAI_CANCELED");
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

static void count_lookup(uv_getaddrinfo_t *request, int status, struct addrinfo *list) {
  union address address;
  EXPECT_OK(status);
  memcpy(&address, list->ai_addr, list->ai_addrlen);
  *(int *)request->data = port_of(&address);
  uv_freeaddrinfo(list);
}

TEST(many_lookups_at_once_each_get_their_own_answer) {
  static uv_getaddrinfo_t requests[100];
  static int ports[COUNT_OF(requests)];
  for (int i = 0; i < (int)COUNT_OF(requests); i++) {
    char service[16];
    (void)snprintf(service, sizeof service, "%d", 1000 + i);
    requests[i].data = &ports[i];
    EXPECT_OK(uv_getaddrinfo(loop, &requests[i], count_lookup, "127.0.0.1", service, &numeric));
  }
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  for (int i = 0; i < (int)COUNT_OF(requests); i++)
    EXPECT_EQ(ports[i], 1000 + i);
}

static void expect_names(const struct sockaddr *address, int flags, const char *expected) {
  uv_getnameinfo_t request;
  EXPECT_OK(uv_getnameinfo(test_loop(), &request, note_names, address, flags));
  EXPECT_NOTES("");
  EXPECT_OK(uv_run(test_loop(), UV_RUN_DEFAULT));
  EXPECT_NOTES(expected);
  memset(&request, 'x', sizeof request);
  EXPECT_OK(uv_getnameinfo(test_loop(), &request, NULL, address, flags));
  note("%s/%s", request.host, request.service);
  EXPECT_NOTES(expected);
}

TEST(addresses_of_both_families_are_named_in_numbers) {
  expect_names(loopback(80), NI_NUMERICHOST | NI_NUMERICSERV, "127.0.0.1/80");
  expect_names(loopback6(65535), NI_NUMERICHOST | NI_NUMERICSERV, "::1/65535");
}

TEST(the_loopback_address_has_a_name) {
  uv_getnameinfo_t request;
  EXPECT_OK(uv_getnameinfo(loop, &request, NULL, loopback(80), NI_NAMEREQD | NI_NUMERICSERV));
  EXPECT(request.host[0] != '\0' && strcmp(request.host, "127.0.0.1") != 0);
}

TEST(only_an_ip_address_can_be_named) {
  union address nowhere = {0};
  uv_getnameinfo_t request;
  EXPECT_ERROR(uv_getnameinfo(loop, &request, note_names, &nowhere.any, 0), UV_EINVAL);
  EXPECT_ERROR(uv_getnameinfo(loop, &request, note_names, NULL, 0), UV_EINVAL);
  EXPECT_ERROR(uv_getnameinfo(loop, NULL, note_names, loopback(80), NI_NUMERICHOST), UV_EINVAL);
  EXPECT(!uv_loop_alive(loop));
}
