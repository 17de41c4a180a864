/* Lookups, with a resolver of our own in place of the C library's. */
#include <errno.h>
#include <netdb.h>

#include "gate.h"
#include "job.h"
#include "network.h"

static char asked[256];
static int answer = EAI_NONAME;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *node, const char *service, const struct addrinfo *hints,
                struct addrinfo **list) {
  (void)service, (void)hints, (void)list;
  if (strcmp(node, "slow.test") == 0)
    gate_pass();
  else
    (void)snprintf(asked, sizeof asked, "%s", node);
  errno = EMFILE;
  return answer;
}

int getnameinfo(const struct sockaddr *address, socklen_t size, char *host, socklen_t host_size,
                char *service, socklen_t service_size, int flags) {
  (void)address, (void)size, (void)host_size, (void)service_size, (void)flags;
  host[0] = service[0] = '\0';
  errno = EMFILE;
  return answer;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static const char *as_asked(const char *name) {
  uv_getaddrinfo_t request;
  EXPECT_ERROR(uv_getaddrinfo(test_loop(), &request, NULL, name, NULL, NULL), UV_EAI_NONAME);
  return asked;
}

TEST(international_names_reach_the_resolver_in_punycode) {
  EXPECT_STR(as_asked("Plain.test."), "Plain.test.");
  EXPECT_STR(as_asked("caf\xC3\xA9.test"), "xn--caf-dma.test");
  EXPECT_STR(as_asked("\xE2\x98\x83\xE3\x80\x82test"), "xn--n3h.test");
}

static void note_names(uv_getnameinfo_t *request, int status, const char *host,
                       const char *service) {
  (void)request;
  EXPECT(!host && !service);
  note("%s", status_name(status));
}

TEST(each_error_of_the_resolver_has_its_code) {
  static const int errors[][2] = {
      {EAI_AGAIN, UV_EAI_AGAIN},       {EAI_BADFLAGS, UV_EAI_BADFLAGS},
      {EAI_FAIL, UV_EAI_FAIL},         {EAI_FAMILY, UV_EAI_FAMILY},
      {EAI_MEMORY, UV_EAI_MEMORY},     {EAI_NONAME, UV_EAI_NONAME},
      {EAI_OVERFLOW, UV_EAI_OVERFLOW}, {EAI_SERVICE, UV_EAI_SERVICE},
      {EAI_SOCKTYPE, UV_EAI_SOCKTYPE}, {EAI_SYSTEM, UV_EMFILE},
  };
  for (size_t i = 0; i < COUNT_OF(errors); i++) {
    uv_getaddrinfo_t forward;
    uv_getnameinfo_t reverse;
    answer = errors[i][0];
    EXPECT_ERROR(uv_getaddrinfo(loop, &forward, NULL, "a.test", NULL, NULL), errors[i][1]);
    EXPECT_OK(uv_getnameinfo(loop, &reverse, note_names, loopback(80), 0));
    EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
    EXPECT_NOTES(uv_err_name(errors[i][1]));
  }
}

TEST(an_unknown_error_of_the_resolver_is_a_failure) {
  DIFFERS("no-abort");
  uv_getaddrinfo_t request;
  answer = -12345;
  EXPECT_ERROR(uv_getaddrinfo(loop, &request, NULL, "a.test", NULL, NULL), UV_EAI_FAIL);
}

static uv_getaddrinfo_t lookups[300];
static size_t answered;

static void count_answer(uv_getaddrinfo_t *request, int status, struct addrinfo *list) {
  (void)request, (void)list;
  EXPECT_ERROR(status, UV_EAI_NONAME);
  answered++;
}

static void ask_slow_server(uv_loop_t *loop, size_t count) {
  for (size_t i = 0; i < count; i++)
    EXPECT_OK(uv_getaddrinfo(loop, &lookups[i], count_answer, "slow.test", NULL, NULL));
}

static void note_file(uv_fs_t *request) {
  note_status(NULL, "file", request->result);
  uv_fs_req_cleanup(request);
}

static void expect_file_work_to_pass_lookups(uv_loop_t *loop) {
  uv_fs_t request;
  ask_slow_server(loop, COUNT_OF(lookups));
  gate_await(2);
  uv_sleep(50);
  EXPECT_OK(uv_fs_mkdir(loop, &request, "folder", 0700, note_file));
  AWAIT_NOTES(loop, "file:ok");
  EXPECT_EQ(answered, 0);
}

static void let_lookups_end(uv_loop_t *loop) {
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(answered, COUNT_OF(lookups));
}

TEST(slow_lookups_cannot_starve_file_work) {
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  expect_file_work_to_pass_lookups(loop);
  let_lookups_end(loop);
}

TEST(lookups_get_half_of_a_pool_of_fixed_size) {
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "4"));
  expect_file_work_to_pass_lookups(loop);
  EXPECT_EQ(gate_arrivals(), 2);
  let_lookups_end(loop);
}

TEST(slow_lookups_do_not_hold_up_a_quick_one) {
  DIFFERS("elastic-pool");
  uv_getaddrinfo_t quick;
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  ask_slow_server(loop, 8);
  EXPECT_OK(uv_getaddrinfo(loop, &quick, count_answer, "quick.test", NULL, NULL));
  RUN_UNTIL(loop, answered == 1);
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

CHILD(exit_during_a_lookup) {
  ask_slow_server(uv_default_loop(), 1);
  gate_await(1);
  return 0;
}

TEST(exit_abandons_a_lookup_that_stays_blocked) {
  DIFFERS("exit-abandons-blocked");
  static struct job job;
  job_prepare(&job, child_command("exit_during_a_lookup", NULL));
  EXPECT_STR(job_run(&job), "");
}
