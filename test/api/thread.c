/* Threads: their life, names, priority, affinity and local storage. */
#include "gate.h"
#include "probes.h"

static void store_self(void *result) {
  *(uv_thread_t *)result = uv_thread_self();
}

static void wait_at_gate(void *unused) {
  (void)unused;
  gate_pass();
}

static void run_on_a_thread(uv_thread_cb body, void *argument) {
  uv_thread_t thread;
  EXPECT_OK(uv_thread_create(&thread, body, argument));
  EXPECT_OK(uv_thread_join(&thread));
}

static void compare_with_self(void *creator) {
  uv_thread_t self = uv_thread_self();
  gate_pass();
  EXPECT(uv_thread_equal(&self, &self));
  EXPECT(!uv_thread_equal(&self, &((uv_thread_t *)creator)[0]));
  EXPECT(uv_thread_equal(&self, &((uv_thread_t *)creator)[1]));
  note("ran");
}

TEST_BARE(a_thread_gets_its_argument_and_is_who_its_creator_was_told) {
  uv_thread_t threads[2] = {uv_thread_self()};
  EXPECT_OK(uv_thread_create(&threads[1], compare_with_self, threads));
  gate_open();
  EXPECT_OK(uv_thread_join(&threads[1]));
  EXPECT_NOTES("ran");
}

static void post(void *semaphore) {
  gate_pass();
  uv_sem_post(semaphore);
}

TEST_BARE(a_detached_thread_runs_on) {
  static uv_sem_t done;
  uv_thread_t thread;
  EXPECT_OK(uv_sem_init(&done, 0));
  EXPECT_OK(uv_thread_create(&thread, post, &done));
  EXPECT_OK(uv_thread_detach(&thread));
  gate_open();
  uv_sem_wait(&done);
}

static void use_stack(void *size) {
  volatile char page[4096];
  page[0] = page[sizeof page - 1] = 1;
  if (*(size_t *)size > sizeof page) {
    *(size_t *)size -= sizeof page;
    use_stack(size);
  }
  EXPECT_EQ(page[0], 1);
}

static void run_with_stack(unsigned flags, size_t stack_size, size_t used) {
  uv_thread_options_t options = {flags, stack_size};
  uv_thread_t thread;
  EXPECT_OK(uv_thread_create_ex(&thread, &options, use_stack, &used));
  EXPECT_OK(uv_thread_join(&thread));
  EXPECT_LE(used, 4096);
}

TEST_BARE(a_thread_gets_the_stack_it_asks_for) {
  run_with_stack(UV_THREAD_HAS_STACK_SIZE, 32 << 20, 12 << 20);
}

TEST_BARE(a_stack_size_of_zero_or_without_its_flag_means_the_default) {
  run_with_stack(UV_THREAD_HAS_STACK_SIZE, 0, 512 << 10);
  run_with_stack(UV_THREAD_NO_FLAGS, 1, 512 << 10);
}

TEST_BARE(a_tiny_or_odd_stack_size_is_rounded_up) {
  static const size_t sizes[] = {1, 4097, (1 << 20) + 1};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, sizes[i]};
    uv_thread_t thread;
    uv_thread_t seen;
    EXPECT_OK(uv_thread_create_ex(&thread, &options, store_self, &seen));
    EXPECT_OK(uv_thread_join(&thread));
  }
}

TEST_BARE(an_impossible_stack_or_a_missing_body_is_an_error) {
  DIFFERS("no-abort");
  SKIP_IF(under_sanitizer(), "a sanitizer ends the program first");
  uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, SIZE_MAX};
  uv_thread_t thread;
  EXPECT_LT(uv_thread_create_ex(&thread, &options, wait_at_gate, NULL), 0);
  EXPECT_ERROR(uv_thread_create(&thread, NULL, NULL), UV_EINVAL);
}

/* Names */

static const char *name_of(uv_thread_t thread, size_t size) {
  static char name[256];
  memset(name, 'x', sizeof name);
  EXPECT_OK(uv_thread_getname(&thread, name, size));
  return name;
}

static void take_name(void *name) {
  EXPECT_OK(uv_thread_setname(name));
  gate_pass();
}

TEST_BARE(each_thread_has_its_own_name_which_others_can_read) {
  uv_thread_t thread;
  EXPECT_OK(uv_thread_setname("first"));
  EXPECT_OK(uv_thread_create(&thread, take_name, "caf\xC3\xA9"));
  gate_await(1);
  EXPECT_STR(name_of(uv_thread_self(), 64), "first");
  if (!SKIP_PART_IF(under_qemu(), "QEMU does not give another thread's name"))
    EXPECT_STR(name_of(thread, 64), "caf\xC3\xA9");
  gate_open();
  EXPECT_OK(uv_thread_join(&thread));
}

TEST_BARE(a_name_is_cut_to_the_system_s_limit_and_to_the_buffer) {
  static const char whole[] = "a name that is longer than Linux allows";
  EXPECT_OK(uv_thread_setname(whole));
  const char *name = name_of(uv_thread_self(), 256);
  EXPECT_GE(strlen(name), 15);
  EXPECT_MEM(name, whole, strlen(name));
  EXPECT_STR(name_of(uv_thread_self(), 7), "a name");
  EXPECT_STR(name_of(uv_thread_self(), 1), "");
}

TEST_BARE(names_need_a_string_and_a_buffer) {
  uv_thread_t self = uv_thread_self();
  char name[16];
  EXPECT_ERROR(uv_thread_setname(NULL), UV_EINVAL);
  EXPECT_ERROR(uv_thread_getname(&self, NULL, sizeof name), UV_EINVAL);
  EXPECT_ERROR(uv_thread_getname(&self, name, 0), UV_EINVAL);
}

/* Priority */

TEST_BARE(a_priority_must_be_one_of_the_five) {
  EXPECT_ERROR(uv_thread_setpriority(uv_thread_self(), UV_THREAD_PRIORITY_HIGHEST + 1), UV_EINVAL);
  EXPECT_ERROR(uv_thread_setpriority(uv_thread_self(), UV_THREAD_PRIORITY_LOWEST - 1), UV_EINVAL);
  EXPECT_ERROR(uv_thread_getpriority(uv_thread_self(), NULL), UV_EINVAL);
}

static void lower_priority(void *result) {
  EXPECT_OK(uv_thread_setpriority(uv_thread_self(), UV_THREAD_PRIORITY_LOWEST));
  EXPECT_OK(uv_thread_getpriority(uv_thread_self(), result));
}

TEST_BARE(a_thread_may_lower_its_own_priority) {
  int usual;
  int lowered;
  int after;
  EXPECT_OK(uv_thread_getpriority(uv_thread_self(), &usual));
  SKIP_IF(niceness() > 0 && !as_root(), "the priority is low already");
  run_on_a_thread(lower_priority, &lowered);
  EXPECT_OK(uv_thread_getpriority(uv_thread_self(), &after));
  EXPECT_NE(lowered, usual);
  EXPECT_EQ(after, usual);
}

/* Affinity */

enum {
  MASK_ROOM = 4096
};

static size_t mask_size(void) {
  int size = uv_cpumask_size();
#if defined(__APPLE__) || defined(__OpenBSD__) || defined(__sun)
  EXPECT_ERROR(size, UV_ENOTSUP);
  SKIP("threads have no affinity here");
#endif
  EXPECT(size > 0 && size <= MASK_ROOM);
  return (size_t)size;
}

TEST_BARE(a_thread_stays_on_the_processor_it_is_confined_to) {
  static char allowed[MASK_ROOM];
  static char only[MASK_ROOM];
  static char seen[MASK_ROOM];
  size_t size = mask_size();
  uv_thread_t self = uv_thread_self();
  EXPECT_OK(uv_thread_getaffinity(&self, allowed, size));
  int last = (int)size - 1;
  while (!allowed[last])
    EXPECT_GE(--last, 0);

  only[last] = 1;
  EXPECT_OK(uv_thread_setaffinity(&self, only, seen, size));
  EXPECT_MEM(seen, allowed, size);
  EXPECT_OK(uv_thread_getaffinity(&self, seen, MASK_ROOM));
  EXPECT_MEM(seen, only, size);
  EXPECT_GE(uv_thread_getcpu(), 0);
  EXPECT_OK(uv_thread_setaffinity(&self, allowed, NULL, size));
  EXPECT_OK(uv_thread_getaffinity(&self, seen, size));
  EXPECT_MEM(seen, allowed, size);
}

TEST_BARE(a_mask_must_be_large_enough_and_name_a_processor) {
  static char mask[MASK_ROOM];
  size_t size = mask_size();
  uv_thread_t self = uv_thread_self();
  EXPECT_ERROR(uv_thread_setaffinity(&self, mask, NULL, size), UV_EINVAL);
  EXPECT_ERROR(uv_thread_getaffinity(&self, mask, size - 1), UV_EINVAL);
  mask[0] = 1;
  EXPECT_ERROR(uv_thread_setaffinity(&self, mask, NULL, size - 1), UV_EINVAL);
}

/* Local storage */

static void use_key(void *key) {
  int own;
  EXPECT(uv_key_get(key) == NULL);
  uv_key_set(key, &own);
  EXPECT(uv_key_get(key) == &own);
}

TEST_BARE(a_key_starts_empty_and_has_a_value_for_each_thread) {
  uv_key_t keys[2];
  EXPECT_OK(uv_key_create(&keys[0]));
  EXPECT_OK(uv_key_create(&keys[1]));
  uv_key_set(&keys[0], keys);
  run_on_a_thread(use_key, &keys[0]);
  EXPECT(uv_key_get(&keys[0]) == keys);
  EXPECT(uv_key_get(&keys[1]) == NULL);
  uv_key_delete(&keys[0]);
  uv_key_delete(&keys[1]);
}

TEST_BARE(a_deleted_key_is_given_back_and_forgets_its_value) {
  for (int i = 0; i < 5000; i++) {
    uv_key_t key;
    EXPECT_OK(uv_key_create(&key));
    use_key(&key);
    uv_key_delete(&key);
  }
}
