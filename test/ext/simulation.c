/* Simulated worlds: time, hosts, jobs, lookups, what is refused, and what a world tells of itself.
 */
#include <signal.h>

#include "simulated.h"

static uv_timer_t timer, other_timer;
static uv_tcp_t server, client, accepted;
static char text[1 << 16];

static void start_timer(uv_timer_t *handle, uv_loop_t *loop, uv_timer_cb cb, uint64_t ms) {
  EXPECT_OK(uv_timer_init(loop, handle));
  EXPECT_OK(uv_timer_start(handle, cb, ms, 0));
}

/* Runs `cb` as alice's code. */
static void as_alice(uv_timer_cb cb) {
  start_timer(&timer, ALICE, cb, 5000);
  run_out();
}

static const char *read_back(FILE *file) {
  rewind(file);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  EXPECT_EQ(fclose(file), 0);
  return text;
}

/* Time */

static void note_time(uv_timer_t *handle) {
  note("%s:%u", (const char *)handle->data, (unsigned)uv_now(handle->loop));
}

WORLD_TEST(timers_of_all_hosts_fire_on_one_clock) {
  timer.data = "a", other_timer.data = "b";
  start_timer(&timer, ALICE, note_time, 86400000);
  start_timer(&other_timer, BOB, note_time, 30);
  EXPECT_EQ(xuv_world_run(world, SECOND), XUV_WORLD_TIME_UP);
  EXPECT_EQ(xuv_world_now(world), SECOND);
  EXPECT_NOTES("b:30");
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_EQ(xuv_world_now(world), 86400 * SECOND);
  EXPECT_NOTES("a:86400000");
}

static void read_every_clock(uv_timer_t *handle) {
  uv_timeval64_t day;
  EXPECT_EQ(uv_hrtime(), 5 * SECOND);
  uv_sleep(3600000);
  EXPECT_EQ(uv_now(handle->loop), 5000);
  uv_update_time(handle->loop);
  EXPECT_OK(uv_gettimeofday(&day));
  note("%u %u", (unsigned)uv_now(handle->loop), (unsigned)(day.tv_sec - 946684800));
  EXPECT_OK(uv_timer_start(handle, note_time, 1, 0));
}

WORLD_TEST(a_host_reads_virtual_clocks_and_its_sleep_holds_up_no_other) {
  timer.data = "a", other_timer.data = "b";
  start_timer(&other_timer, BOB, note_time, 6000);
  as_alice(read_every_clock);
  EXPECT_NOTES("3605000 3605 b:6000 a:3605001");
  uv_timeval64_t day;
  EXPECT_OK(uv_gettimeofday(&day));
  EXPECT_GT(day.tv_sec, 1500000000);
}

static void stop_loop(uv_timer_t *handle) {
  uv_stop(handle->loop);
}

static void do_nothing(uv_idle_t *idle) {
  (void)idle;
}

WORLD_TEST(a_busy_loop_lets_time_pass_and_uv_stop_ends_the_run) {
  static uv_idle_t idle;
  EXPECT_OK(uv_idle_init(ALICE, &idle));
  EXPECT_OK(uv_idle_start(&idle, do_nothing));
  start_timer(&timer, BOB, stop_loop, 2);
  EXPECT_EQ(run_out(), XUV_WORLD_STOPPED);
  EXPECT_EQ(xuv_world_now(world), 2 * MS);
}

WORLD_TEST(a_host_waits_between_its_prepare_and_check_callbacks) {
  static uv_prepare_t prepare;
  static uv_check_t check;
  EXPECT_OK(uv_prepare_init(ALICE, &prepare) || uv_prepare_start(&prepare, note_prepare));
  EXPECT_OK(uv_check_init(ALICE, &check) || uv_check_start(&check, note_check));
  start_timer(&timer, ALICE, note_timer, 20);
  xuv_world_run(world, 10 * MS);
  EXPECT_NOTES("prepare");
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK);
  EXPECT_NOTES("check timer prepare");
}

static void signal_async(uv_timer_t *handle) {
  EXPECT_OK(uv_async_send(handle->data));
}

WORLD_TEST(uv_run_on_one_host_runs_the_others_and_returns_when_nothing_can_happen) {
  static uv_async_t async;
  EXPECT_OK(uv_async_init(ALICE, &async, note_async));
  timer.data = &async;
  start_timer(&timer, BOB, signal_async, 70);
  EXPECT_NE(uv_run(ALICE, UV_RUN_ONCE), 0);
  EXPECT_NOTES("async");
  EXPECT_EQ(uv_now(ALICE), 70);
  EXPECT_NE(uv_run(ALICE, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("");
}

WORLD_TEST(an_async_send_wakes_another_host_at_once) {
  static uv_async_t async;
  EXPECT_OK(uv_async_init(ALICE, &async, note_async));
  timer.data = &async;
  start_timer(&timer, BOB, signal_async, 70);
  start_timer(&other_timer, BOB, note_timer, 71);
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK);
  EXPECT_NOTES("async timer");
}

/* Jobs */

static uv_work_t jobs[4];

static void work(uv_work_t *job) {
  uv_thread_t self = uv_thread_self();
  EXPECT(uv_thread_equal(&self, job->data));
  EXPECT_ERROR(uv_cancel((uv_req_t *)job), UV_EBUSY);
}

static void after_work(uv_work_t *job, int status) {
  note(status ? "%d:canceled" : "%d", (int)(job - jobs));
}

static void queue_jobs(xuv_pool_t *pool, uv_work_cb cb) {
  static uv_thread_t self;
  self = uv_thread_self();
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    jobs[i].data = &self;
    EXPECT_OK(xuv_queue_work(ALICE, pool, &jobs[i], cb, after_work));
  }
}

TEST_BARE(jobs_run_on_the_worlds_thread_in_an_order_that_the_seed_decides) {
  char orders[12][16];
  int different = 0;
  for (unsigned i = 0; i < COUNT_OF(orders); i++) {
    open_world(i / 2);
    queue_jobs(NULL, work);
    EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
    EXPECT_LE(xuv_world_now(world), MS + 10000);
    (void)snprintf(orders[i], sizeof orders[i], "%s", notes());
    EXPECT_NOTES(orders[i - i % 2]);
    different += strcmp(orders[i], orders[0]) != 0;
    EXPECT_OK(xuv_world_destroy(world));
  }
  EXPECT_GE(different, 6);
}

static void sleep_a_second(uv_work_t *job) {
  (void)job;
  uv_sleep(1000);
}

WORLD_TEST(a_pool_of_one_keeps_its_order_and_a_sleeping_job_leaves_the_loop_free) {
  xuv_pool_t *pool;
  EXPECT_OK(xuv_pool_create(&pool, 1));
  queue_jobs(pool, sleep_a_second);
  EXPECT_OK(uv_cancel((uv_req_t *)&jobs[2]));
  start_timer(&timer, ALICE, note_timer, 500);
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("2:canceled timer 0 1 3");
  EXPECT_EQ(xuv_world_now(world) / SECOND, 3);
  EXPECT_OK(xuv_pool_destroy(pool));
}

static uint8_t drawn[2][11];

static void on_random(uv_random_t *request, int status, void *buffer, size_t size) {
  (void)request, (void)buffer;
  note("%s:%d", status_name(status), (int)size);
}

static void draw(uv_timer_t *handle) {
  static uv_random_t request;
  EXPECT_OK(uv_random(NULL, NULL, drawn[0], sizeof drawn[0], 0, NULL));
  EXPECT_OK(uv_random(handle->loop, &request, drawn[1], sizeof drawn[1], 0, on_random));
}

TEST_BARE(random_bytes_follow_the_seed) {
  uint8_t runs[3][sizeof drawn];
  for (unsigned i = 0; i < 3; i++) {
    open_world(i / 2);
    as_alice(draw);
    EXPECT_NOTES("ok:11");
    memcpy(runs[i], drawn, sizeof drawn);
    EXPECT_OK(xuv_world_destroy(world));
  }
  EXPECT_MEM(runs[0], runs[1], sizeof drawn);
  EXPECT(memcmp(runs[0], runs[2], sizeof drawn) != 0 && memcmp(drawn[0], drawn[1], 11) != 0);
}

/* Names */

static void note_addresses(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  (void)request;
  if (status)
    note("%s", status_name(status));
  for (const struct addrinfo *each = addresses; each; each = each->ai_next) {
    EXPECT_OK(uv_ip_name(each->ai_addr, text, sizeof text));
    note("%s/%d", text, ntohs(((struct sockaddr_in *)(void *)each->ai_addr)->sin_port));
  }
  uv_freeaddrinfo(addresses);
}

static void look_up(const char *node, const char *service, int family, int flags) {
  uv_getaddrinfo_t request;
  struct addrinfo hints = {.ai_family = family, .ai_socktype = SOCK_STREAM, .ai_flags = flags};
  EXPECT_OK(uv_getaddrinfo(ALICE, &request, note_addresses, node, service, &hints));
  run_out();
}

WORLD_TEST(lookups_find_hosts_and_numbers_and_nothing_else) {
  add_host("carol.example", NULL);
  look_up("BOB.", "http", AF_UNSPEC, 0);
  EXPECT_NOTES("10.0.0.2/80 fd00::2/80");
  look_up("carol.example", "7", AF_UNSPEC, 0);
  look_up("localhost", NULL, AF_INET6, 0);
  look_up(NULL, "7", AF_INET, AI_PASSIVE);
  look_up("192.0.2.1", "7", AF_UNSPEC, AI_NUMERICHOST);
  EXPECT_NOTES("10.0.0.3/7 ::1/0 0.0.0.0/7 192.0.2.1/7");
  look_up("carol.example", "7", AF_INET6, 0);
  look_up("nobody.invalid", "7", AF_UNSPEC, 0);
  look_up("bob", "7", AF_UNSPEC, AI_NUMERICHOST);
  look_up("bob", "nonsense", AF_UNSPEC, 0);
  EXPECT_NOTES("EAI_NODATA EAI_NONAME EAI_NONAME EAI_SERVICE");

  uv_getnameinfo_t request;
  EXPECT_OK(uv_getnameinfo(ALICE, &request, NULL, at("fd00::2", 9), 0));
  EXPECT_STR(request.host, "bob");
  EXPECT_STR(request.service, "9");
  EXPECT_ERROR(uv_getnameinfo(ALICE, &request, NULL, at("10.9.9.9", 9), NI_NAMEREQD),
               UV_EAI_NONAME);
}

static void describe_self(uv_timer_t *handle) {
  uv_interface_address_t *addresses;
  int count;
  EXPECT(uv_default_loop() == handle->loop);
  EXPECT_OK(uv_os_gethostname(text, &(size_t){sizeof text}));
  note("%s", text);
  EXPECT_OK(uv_interface_addresses(&addresses, &count));
  for (int i = 0; i < count; i++) {
    EXPECT_OK(uv_ip_name((struct sockaddr *)&addresses[i].address, text, sizeof text));
    note("%s=%s", addresses[i].name, text);
  }
  uv_free_interface_addresses(addresses, count);
}

WORLD_TEST(a_host_knows_its_name_addresses_and_loop) {
  as_alice(describe_self);
  EXPECT_NOTES("alice lo=127.0.0.1 lo=::1 eth0=10.0.0.1 eth0=fd00::1");
}

/* Refusals */

static void never_called(void) {
  FAIL("a refused call had its callback");
}

static void try_what_is_real(uv_timer_t *handle) {
  static union uv_any_handle any[8];
  static uv_connect_t connect;
  uv_loop_t *loop = handle->loop, second;
  uv_process_options_t options = {.file = test_program()};
  uv_thread_t thread;
  uv_os_fd_t fd;
  EXPECT_ERROR(uv_spawn(loop, &any[0].process, &options), UV_ENOTSUP);
  EXPECT_ERROR(xuv_spawn_tree(loop, &any[7].process, &options, NULL), UV_ENOTSUP);
  EXPECT_ERROR(xuv_process_watch(loop, &any[1].process, uv_os_getpid(), NULL), UV_ENOTSUP);
  EXPECT_ERROR(uv_tty_init(loop, &any[2].tty, 1, 0), UV_ENOTSUP);
  EXPECT_ERROR(uv_poll_init(loop, &any[2].poll, 1), UV_ENOTSUP);
  EXPECT_OK(uv_signal_init(loop, &any[2].signal) || uv_fs_event_init(loop, &any[3].fs_event));
  EXPECT_ERROR(uv_signal_start(&any[2].signal, (uv_signal_cb)never_called, SIGINT), UV_ENOTSUP);
  EXPECT_ERROR(uv_fs_event_start(&any[3].fs_event, (uv_fs_event_cb)never_called, ".", 0),
               UV_ENOTSUP);
  EXPECT_ERROR(uv_pipe((uv_file[2]){0}, 0, 0), UV_ENOTSUP);
  EXPECT_ERROR(uv_socketpair(SOCK_STREAM, 0, (uv_os_sock_t[2]){0}, 0, 0), UV_ENOTSUP);
  EXPECT_OK(uv_pipe_init(loop, &any[4].pipe, 0));
  EXPECT_ERROR(uv_pipe_open(&any[4].pipe, 1), UV_ENOTSUP);
  EXPECT_ERROR(uv_pipe_bind(&any[4].pipe, pipe_name()), UV_ENOTSUP);
  uv_pipe_connect(&connect, &any[4].pipe, pipe_name(), note_connect);
  EXPECT_OK(uv_tcp_init(loop, &any[5].tcp) || uv_udp_init(loop, &any[6].udp));
  EXPECT_ERROR(uv_tcp_open(&any[5].tcp, 1), UV_ENOTSUP);
  EXPECT_ERROR(uv_udp_open(&any[6].udp, 1), UV_ENOTSUP);
  EXPECT_OK(uv_tcp_bind(&any[5].tcp, at("0.0.0.0", 0), 0));
  EXPECT_ERROR(uv_fileno(&any[5].handle, &fd), UV_ENOTSUP);
  EXPECT_ERROR(uv_thread_create(&thread, (uv_thread_cb)never_called, NULL), UV_ENOTSUP);
  EXPECT_ERROR(uv_kill(uv_os_getpid(), 0), UV_ENOTSUP);
  EXPECT_ERROR(uv_loop_init(&second), UV_ENOTSUP);
  EXPECT_ERROR(xuv_set_clock(loop, XUV_CLOCK_REAL), UV_ENOTSUP);
  EXPECT_ERROR(xuv_clock_advance(loop, 1), UV_ENOTSUP);
  EXPECT_EQ(uv_backend_fd(loop), -1);
  EXPECT_ERROR(run_out(), UV_EBUSY);
  EXPECT_ERROR(xuv_world_destroy(world), UV_EBUSY);
}

WORLD_TEST(what_cannot_be_simulated_is_refused) {
  as_alice(try_what_is_real);
  EXPECT_NOTES("connect:ENOTSUP");
}

TEST(a_host_and_a_real_loop_do_not_reach_each_other) {
  static uv_connect_t request;
  int port = tcp_listener(loop, &server, note_connection);
  open_world(1);
  EXPECT_OK(uv_tcp_init(ALICE, &client));
  EXPECT_OK(uv_tcp_connect(&request, &client, loopback(port), note_connect));
  run_out();
  settle(loop);
  EXPECT_NOTES("connect:ECONNREFUSED");
  EXPECT_OK(xuv_world_destroy(world));
  close_all(loop);
}

static int create(xuv_host_options_t options) {
  return xuv_host_create(world, NULL, &options);
}

WORLD_TEST(bad_hosts_and_links_are_refused) {
  static const char *const addresses[] = {"",        " 10.1.1.1", "::2",
                                          "0.0.0.0", "127.0.0.2", "224.0.0.1"};
  memset(text, 'a', 254);
  const char *const names[] = {NULL, "", "two words", "dot.", text};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    EXPECT_ERROR(create((xuv_host_options_t){.name = names[i]}), UV_EINVAL);
  for (size_t i = 0; i < COUNT_OF(addresses); i++)
    EXPECT_ERROR(create((xuv_host_options_t){.name = "c", .address = addresses[i]}), UV_EINVAL);
  EXPECT_ERROR(create((xuv_host_options_t){.name = "Bob"}), UV_EEXIST);
  EXPECT_ERROR(create((xuv_host_options_t){.name = "c", .address6 = "FD00::2"}), UV_EADDRINUSE);
  EXPECT_ERROR(create((xuv_host_options_t){.name = "c", .reserved = {text}}), UV_EINVAL);
  EXPECT_ERROR(xuv_world_set_link(world, NULL, NULL, &(xuv_link_t){.loss = 1.5}), UV_EINVAL);
  EXPECT_ERROR(xuv_world_set_link(world, alice, bob, &(xuv_link_t){.jitter = XUV_FOREVER}),
               UV_EINVAL);
  xuv_world_t *another;
  EXPECT_OK(xuv_world_create(&another, 0));
  EXPECT_ERROR(xuv_world_partition(another, alice, NULL), UV_EINVAL);
  EXPECT_EQ(xuv_world_run(another, XUV_FOREVER), XUV_WORLD_ENDED);
  EXPECT_OK(xuv_world_destroy(another));
}

/* Crashes */

static void start_noting(xuv_host_t *host, void *data) {
  note("start:%s", (const char *)data);
  start_timer(&other_timer, xuv_host_loop(host), note_timer, 1000);
}

static void end_noting(xuv_host_t *host, void *data) {
  EXPECT(!xuv_host_loop(host));
  note("end:%s", (const char *)data);
}

static xuv_host_t *add_noting_host(uv_close_cb close_cb) {
  xuv_host_t *host;
  xuv_host_options_t options = {
      .name = "c", .start_cb = start_noting, .close_cb = close_cb, .end_cb = end_noting};
  options.data = "c";
  EXPECT_OK(xuv_host_create(world, &host, &options));
  EXPECT_NOTES("start:c");
  return host;
}

WORLD_TEST(a_crash_cancels_and_closes_and_a_restart_begins_afresh) {
  xuv_host_t *host = add_noting_host(note_close);
  EXPECT_ERROR(xuv_host_restart(host), UV_EBUSY);
  EXPECT_OK(uv_queue_work(xuv_host_loop(host), &jobs[0], (uv_work_cb)never_called, after_work));
  EXPECT_OK(xuv_host_crash(host));
  EXPECT_NOTES("0:canceled close end:c");
  EXPECT_ERROR(xuv_host_crash(host), UV_EALREADY);
  EXPECT_EQ(xuv_world_run(world, SECOND), XUV_WORLD_ENDED);
  EXPECT_OK(xuv_host_restart(host));
  run_out();
  EXPECT_NOTES("start:c timer");
  EXPECT_EQ(xuv_world_now(world), 2 * SECOND);
}

static void crash_own_host(uv_timer_t *handle) {
  uv_fs_t request;
  EXPECT_OK(xuv_host_crash(handle->data));
  EXPECT_ERROR(xuv_host_restart(handle->data), UV_EBUSY);
  EXPECT_ERROR(uv_fs_mkdir(NULL, &request, "late", 0700, NULL), UV_EIO);
  EXPECT_ERROR(xuv_fs_replace(NULL, &request, "late", NULL, 0, 0600, NULL), UV_EIO);
  EXPECT_ERROR(uv_tcp_init_ex(handle->loop, &client, AF_INET), UV_ENETDOWN);
  note("crashed");
}

WORLD_TEST(a_host_that_crashes_itself_is_cut_off_at_once_and_closed_later) {
  timer.data = add_noting_host(NULL);
  start_timer(&timer, xuv_host_loop(timer.data), crash_own_host, 5);
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("crashed end:c");
}

static void open_again(uv_handle_t *handle) {
  EXPECT_OK(uv_timer_init(handle->loop, (uv_timer_t *)handle));
}

WORLD_TEST(a_crash_ends_a_program_that_keeps_opening_handles) {
  EXPECT_OK(xuv_host_crash(add_noting_host(open_again)));
  EXPECT_NOTES("end:c");
}

static void restart_other(xuv_host_t *host, void *data) {
  (void)host;
  note("%s", status_name(xuv_host_restart(*(xuv_host_t **)data)));
}

TEST_BARE(hosts_that_restart_each_other_do_not_outlive_their_world) {
  xuv_host_options_t first = {.name = "alice", .end_cb = restart_other, .data = &bob};
  xuv_host_options_t second = {.name = "bob", .end_cb = restart_other, .data = &alice};
  EXPECT_OK(xuv_world_create(&world, 1));
  EXPECT_OK(xuv_host_create(world, &alice, &first));
  EXPECT_OK(xuv_host_create(world, &bob, &second));
  EXPECT_OK(xuv_host_crash(alice));
  EXPECT_OK(xuv_host_crash(bob));
  EXPECT_NOTES("EBUSY ok");
  EXPECT_OK(xuv_world_destroy(world));
  EXPECT_NOTES("EBUSY");
}

WORLD_TEST(a_program_may_close_its_own_loop_and_be_restarted) {
  EXPECT_OK(uv_loop_close(ALICE));
  EXPECT(!ALICE);
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_OK(xuv_host_restart(alice));
  as_alice(note_timer);
  EXPECT_NOTES("timer");
}

/* Reports */

WORLD_TEST(a_stuck_world_says_what_each_host_waits_for) {
  FILE *file = fopen("report", "w+b");
  EXPECT_OK(xuv_host_crash(add_host("carol", NULL)));
  connect_hosts(&client, &accepted);
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK);
  xuv_world_print_waiting(world, file);
  EXPECT(strstr(read_back(file), "alice (10.0.0.1) waits for:\ntcp ") == text);
  EXPECT(strstr(text, "reading 10.0.0.1:") && strstr(text, " to 10.0.0.2:80 -> "));
  EXPECT(strstr(text, "\nbob (10.0.0.2) has nothing to do\ncarol (10.0.0.3) is down\n"));
}

static uint64_t send_and_digest(uint64_t seed, const char *message, FILE *timeline) {
  open_world(seed);
  EXPECT_OK(xuv_world_record(world, timeline));
  connect_hosts(&client, &accepted);
  EXPECT_EQ(uv_try_write(STREAM_OF(&client), text_buffer(message), 1), strlen(message));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  EXPECT_OK(xuv_world_partition(world, alice, bob) || xuv_world_heal(world, alice, bob));
  run_out();
  uint64_t digest = xuv_world_digest(world);
  EXPECT_OK(xuv_world_destroy(world));
  return digest;
}

TEST_BARE(the_digest_follows_the_seed_and_the_bytes_and_a_timeline_changes_nothing) {
  FILE *file = fopen("timeline", "w+b");
  uint64_t digest = send_and_digest(1, "hello", NULL);
  EXPECT(digest == send_and_digest(1, "hello", file));
  EXPECT(digest != send_and_digest(2, "hello", NULL));
  EXPECT(digest != send_and_digest(1, "hellp", NULL));
  read_back(file);
  EXPECT(strncmp(text, "[\n{", 3) == 0 && strcmp(text + strlen(text) - 4, "}\n]\n") == 0);
  EXPECT(strstr(text, "\"tid\":2,\"args\":{\"name\":\"bob\"}"));
  EXPECT(strstr(text, "\"name\":\"partition\"") && strstr(text, " 5 bytes\""));
  EXPECT(strstr(text, "\"name\":\"read\",\"pid\":1,\"tid\":2,\"cat\":\"callback\""));
}

static void run_a_world(void *digest) {
  static _Thread_local uv_udp_t udp;
  xuv_world_t *own;
  xuv_host_t *host;
  struct sockaddr_in address;
  uv_buf_t byte = uv_buf_init("x", 1);
  EXPECT_OK(uv_ip4_addr("127.0.0.1", 9, &address));
  for (int round = 0; round < 50; round++) {
    EXPECT_OK(xuv_world_create(&own, 7));
    EXPECT_OK(xuv_host_create(own, &host, &(xuv_host_options_t){.name = "h"}));
    EXPECT_OK(uv_udp_init(xuv_host_loop(host), &udp));
    EXPECT_OK(uv_udp_bind(&udp, (struct sockaddr *)&address, 0));
    EXPECT_EQ(uv_udp_try_send(&udp, &byte, 1, (struct sockaddr *)&address), 1);
    xuv_world_run(own, XUV_FOREVER);
    *(uint64_t *)digest += xuv_world_digest(own);
    EXPECT_OK(xuv_world_destroy(own));
  }
}

TEST_BARE(worlds_on_different_threads_do_not_disturb_each_other) {
  uv_thread_t threads[2];
  uint64_t digests[2] = {0};
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_thread_create(&threads[i], run_a_world, &digests[i]));
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
  EXPECT(digests[0] == digests[1]);
}
