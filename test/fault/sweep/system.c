/* Scenarios for facts about the system, and for threads and locks. */
#include <errno.h>
#include <unistd.h>

#include "scenario.h"

static char text[4096];
#define ROOM                                                                                       \
  text, &(size_t) {                                                                                \
    sizeof text                                                                                    \
  }

SCENARIO(names) {
  uv_utsname_t system;
  struct sockaddr_in6 address;
  faults_begin();
  TRY(uv_chdir("."));
  TRY(uv_cwd(ROOM));
  int error = uv_cwd(text, &(size_t){2});
  MUST(error == UV_ENOBUFS ? 0 : error);
  TRY(uv_exepath(ROOM));
  EXPECT(text[0] == '/');
  TRY(uv_os_gethostname(ROOM));
  TRY(uv_os_uname(&system));
  TRY(uv_if_indextoname(1, ROOM));
  TRY(uv_ip6_addr("fe80::1%lo", 0, &address));
  EXPECT_EQ(address.sin6_scope_id, 1);
  TRY(uv_os_setenv("HOME", "/"));
  TRY(uv_os_unsetenv("HOME"));
  TRY(uv_os_homedir(ROOM));
  uv_group_t group;
  TRY(uv_os_get_group(&group, 0));
  uv_os_free_group(&group);
}

SCENARIO(titles) {
  static char name[] = "a program", *arguments[] = {name, NULL};
  allow_error(UV_ENOBUFS);
  faults_begin();
  EXPECT_STR(uv_setup_args(1, arguments)[0], name);
  MUST(uv_set_process_title("new"));
  TRY(uv_get_process_title(text, sizeof text));
  EXPECT_STR(text, "new");
}

SCENARIO(inventories) {
  uv_env_item_t *variables;
  uv_cpu_info_t *cpus;
  uv_interface_address_t *addresses;
  int count;
  EXPECT(clearenv() == 0 && setenv("ONE", "1", 1) == 0 && setenv("TWO", "2", 1) == 0);
  faults_begin();
  TRY(uv_os_environ(&variables, &count));
  EXPECT_EQ(count, 2);
  uv_os_free_environ(variables, count);
  TRY(uv_cpu_info(&cpus, &count));
  EXPECT_GT(count, 0);
  uv_free_cpu_info(cpus, count);
  TRY(uv_interface_addresses(&addresses, &count));
  uv_free_interface_addresses(addresses, count);
}

static void measure_machine(void) {
  double uptime, load[3] = {-1, -1, -1};
  TRY(uv_uptime(&uptime));
  uv_loadavg(load);
  EXPECT(uptime > 0 && load[2] >= 0);
  EXPECT(uv_get_total_memory() > 0 || fault_has_harmed());
}

SCENARIO(measures) {
  uv_rusage_t usage;
  size_t resident;
  int priority;
  faults_begin();
  measure_machine();
  (void)uv_get_constrained_memory();
  TRY(uv_resident_set_memory(&resident));
  TRY(uv_getrusage(&usage));
  TRY(uv_os_getpriority(0, &priority));
  TRY(uv_os_setpriority(0, priority));
}

SCENARIO(measures_without_procfs) {
  inject_refusal(CALL_open, ENOENT);
  faults_begin();
  measure_machine();
  EXPECT_GE(uv_available_parallelism(), 1);
}

SCENARIO(locks) {
  uv_mutex_t mutex;
  uv_rwlock_t rwlock;
  uv_sem_t semaphore;
  uv_barrier_t barrier;
  uv_key_t key;
  faults_begin();
  TRY(uv_mutex_init_recursive(&mutex));
  uv_mutex_destroy(&mutex);
  TRY(uv_rwlock_init(&rwlock));
  TRY(uv_rwlock_tryrdlock(&rwlock));
  uv_rwlock_rdlock(&rwlock);
  uv_rwlock_rdunlock(&rwlock);
  uv_rwlock_rdunlock(&rwlock);
  EXPECT_OK(uv_rwlock_trywrlock(&rwlock));
  uv_rwlock_wrunlock(&rwlock);
  uv_rwlock_destroy(&rwlock);
  TRY(uv_sem_init(&semaphore, 2));
  uv_sem_wait(&semaphore);
  EXPECT_OK(uv_sem_trywait(&semaphore));
  EXPECT_ERROR(uv_sem_trywait(&semaphore), UV_EAGAIN);
  uv_sem_destroy(&semaphore);
  TRY(uv_barrier_init(&barrier, 1));
  EXPECT_EQ(uv_barrier_wait(&barrier), 1);
  uv_barrier_destroy(&barrier);
  TRY(uv_key_create(&key));
  uv_key_delete(&key);
}

static uv_thread_t thread;
static uv_sem_t may_end;

static void linger(void *unused) {
  (void)unused;
  uv_sem_wait(&may_end);
}

static void end_thread(void) {
  uv_sem_post(&may_end);
  EXPECT_OK(uv_thread_join(&thread));
  uv_sem_destroy(&may_end);
}

SCENARIO(threads) {
  uv_thread_t self = uv_thread_self();
  int priority;
  EXPECT_OK(uv_sem_init(&may_end, 0));
  faults_begin();
  TRY(uv_thread_create(&thread, linger, NULL));
  at_end(end_thread);
  TRY(uv_thread_setname("name"));
  TRY(uv_thread_getname(&self, text, sizeof text));
  TRY(uv_thread_getpriority(self, &priority));
  TRY(uv_thread_setpriority(thread, UV_THREAD_PRIORITY_NORMAL));
  TRY(uv_thread_getaffinity(&thread, text, sizeof text));
  TRY(uv_thread_setaffinity(&thread, text, NULL, sizeof text));
  TRY(uv_thread_getcpu());
}
