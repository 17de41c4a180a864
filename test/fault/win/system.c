/* Scenarios for the loop, children, threads and facts about the system. */
#include <xuv.h>

#include "network.h"
#include "sweep.h"

static char text[4096];
#define ROOM text, (&(size_t){sizeof text})

static int calls;

static void on_timer(uv_timer_t *timer) {
  (void)timer;
  calls++;
}

static void on_async(uv_async_t *async) {
  (void)async;
  calls++;
}

static void send_late(void *async) {
  uv_sleep(5); /* so that the loop is most likely waiting */
  EXPECT_OK(uv_async_send(async));
}

static uv_thread_t thread;

static void join_thread(void) {
  EXPECT_OK(uv_thread_join(&thread));
}

SCENARIO(waits) {
  static uv_loop_t other;
  static uv_timer_t timer;
  static uv_async_t async;
  calls = 0;
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_async_init(loop, &async, on_async));
  allow_error(UV_EAGAIN); /* for a lack of threads */
  faults_begin();
  TRY(uv_loop_init(&other));
  EXPECT_OK(uv_loop_close(&other));
  EXPECT_OK(uv_timer_start(&timer, on_timer, 3, 3600000));
  AWAIT(calls == 1);
  TRY(uv_thread_create(&thread, send_late, &async));
  at_end(join_thread);
  AWAIT(calls == 2);
}

SCENARIO(threads) {
  uv_thread_t self = uv_thread_self();
  uv_sem_t semaphore;
  uv_key_t key;
  faults_begin();
  TRY(uv_sem_init(&semaphore, 0));
  uv_sem_destroy(&semaphore);
  TRY(uv_key_create(&key));
  uv_key_delete(&key);
  TRY(uv_thread_setname("name"));
  TRY(uv_thread_getname(&self, text, sizeof text));
  TRY(uv_thread_setpriority(self, UV_THREAD_PRIORITY_NORMAL));
  TRY(uv_thread_getaffinity(&self, text, sizeof text));
  TRY(uv_thread_setaffinity(&self, text, NULL, sizeof text));
  TRY(uv_getrusage_thread(&(uv_rusage_t){0}));
}

/* Children. One that is abandoned ends with its input. */

CHILD(copy_input) {
  for (int byte; (byte = getchar()) != EOF;)
    (void)putchar(byte);
  return 0;
}

static uv_process_t process;
static uv_pipe_t input, output;

static void on_exited(uv_process_t *handle, int64_t status, int signum) {
  (void)handle, (void)signum;
  observe(status, "an exit");
  calls++;
}

static uv_process_options_t prepare_child(uv_loop_t *loop) {
  static char *variables[] = {"ONE=1", NULL};
  char **command = child_command("copy_input", NULL);
  EXPECT_OK(uv_pipe_init(loop, &input, 0));
  EXPECT_OK(uv_pipe_init(loop, &output, 0));
  calls = 0;
  allow_error(UV_EIO); /* for random bytes */
  return (uv_process_options_t){on_exited, command[0], command, variables, .cwd = "\\"};
}

SCENARIO(children) {
  static uv_process_t watched;
  uv_process_options_t options = prepare_child(loop);
  uv_stdio_container_t stdio[] = {{UV_CREATE_PIPE | UV_READABLE_PIPE, {STREAM_OF(&input)}},
                                  {.flags = UV_IGNORE},
                                  {UV_INHERIT_FD, {.fd = 2}}};
  options.stdio = stdio;
  options.stdio_count = COUNT_OF(stdio);
  faults_begin();
  MUST(uv_spawn(loop, &process, &options));
  MUST(xuv_process_watch(loop, &watched, process.pid, on_exited));
  TRY(uv_process_kill(&process, SIGKILL));
  AWAIT(calls == 2);
}

SCENARIO(trees) {
  uv_process_options_t options = prepare_child(loop);
  faults_begin();
  MUST(xuv_spawn_tree(loop, &process, &options, NULL));
  MUST(uv_process_kill(&process, SIGKILL));
  AWAIT(calls == 1);
}

/* The program is missing, since each run would otherwise start two processes. */
SCENARIO(pseudo_consoles) {
  uv_process_options_t options = prepare_child(loop);
  options.file = ".\\missing";
  options.env = NULL;
  options.cwd = NULL;
  faults_begin();
  int error = xuv_spawn_pty(loop, &process, &options, &(xuv_pty_options_t){&input, &output, 9, 9});
  EXPECT_LT(error, 0);
  MUST(error == UV_ENOENT ? 0 : error);
}

/* The system */

static unsigned loopback_index(void) {
  unsigned index = 1;
  while (uv_if_indextoname(index, ROOM) != 0)
    EXPECT_LT(++index, 100);
  return index;
}

SCENARIO(names) {
  unsigned index = loopback_index();
  faults_begin();
  TRY(uv_chdir("."));
  TRY(uv_cwd(ROOM));
  TRY(uv_os_tmpdir(ROOM));
  TRY(uv_exepath(ROOM));
  TRY(uv_os_gethostname(ROOM));
  TRY(uv_os_uname(&(uv_utsname_t){0}));
  TRY(uv_if_indextoname(index, ROOM));
  TRY(uv_os_setenv("USERPROFILE", "C:\\"));
  TRY(uv_os_unsetenv("USERPROFILE"));
  TRY(uv_os_homedir(ROOM));
  EXPECT_EQ(text[1], ':');
}

SCENARIO(numeric_lookups) {
  uv_getaddrinfo_t forward;
  uv_getnameinfo_t reverse;
  const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST};
  allow_error(UV_EAI_MEMORY);
  faults_begin();
  TRY(uv_getaddrinfo(loop, &forward, NULL, "127.0.0.1", "80", &hints));
  uv_freeaddrinfo(forward.addrinfo);
  TRY(uv_getnameinfo(loop, &reverse, NULL, loopback(80), NI_NUMERICHOST | NI_NUMERICSERV));
}

SCENARIO(measures) {
  uv_cpu_info_t *cpus;
  uv_interface_address_t *addresses;
  int count, priority;
  faults_begin();
  TRY(uv_cpu_info(&cpus, &count));
  uv_free_cpu_info(cpus, count);
  TRY(uv_interface_addresses(&addresses, &count));
  uv_free_interface_addresses(addresses, count);
  EXPECT(uv_get_available_memory() > 0 || fault_has_harmed());
  TRY(uv_resident_set_memory(&(size_t){0}));
  TRY(uv_getrusage(&(uv_rusage_t){0}));
  TRY(uv_os_getpriority(0, &priority));
  TRY(uv_os_setpriority(0, priority));
}

SCENARIO(libraries) {
  uv_lib_t library;
  faults_begin();
  EXPECT(uv_dlopen("kernel32.dll", &library) == 0 || fault_has_harmed());
  uv_dlclose(&library);
  EXPECT_EQ(uv_dlopen(".\\missing.dll", &library), -1);
  EXPECT(strcmp(uv_dlerror(&library), "no error") != 0);
  uv_dlclose(&library);
}
