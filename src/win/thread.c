/* Threads and their keys. A uv_thread_t is a handle, and a thread keeps its own in a slot. */
#include "win.h"

#include <errno.h>
#include <limits.h>
#include <process.h>

#include "base/memory.h"
#include "seam/thread.h"

struct start {
  uv_thread_cb entry;
  void *argument;
  HANDLE handle;
};

static uv_once_t slots_once = UV_ONCE_INIT;
static DWORD own_handle;      /* a thread's that we made, which its creator closes */
static DWORD borrowed_handle; /* any other thread's, closed as that thread ends */

static void WINAPI close_borrowed_handle(void *handle) {
  CloseHandle(handle);
}

static void make_slots(void) {
  runtime_prepare();
  own_handle = TlsAlloc();
  borrowed_handle = FlsAlloc(close_borrowed_handle);
}

static unsigned __stdcall thread_main(void *argument) {
  struct start start = *(struct start *)argument;
  memory_free(argument);
  TlsSetValue(own_handle, start.handle);
  start.entry(start.argument);
  return 0;
}

int thread_start(uv_thread_t *thread, size_t stack_size, uv_thread_cb entry, void *argument) {
  if (stack_size > UINT_MAX)
    return UV_EINVAL;
  uv_once(&slots_once, make_slots);
  struct start *start = memory_allocate(sizeof *start);
  if (!start)
    return UV_ENOMEM;

  /* Without the second flag the whole stack would be committed at once. */
  unsigned flags = CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION;
  uintptr_t made = _beginthreadex(NULL, (unsigned)stack_size, thread_main, start, flags, NULL);
  if (made == 0) {
    memory_free(start);
    return errno == EINVAL ? UV_EINVAL : UV_EAGAIN;
  }
  *thread = (HANDLE)made; /* NOLINT(performance-no-int-to-ptr) */
  *start = (struct start){entry, argument, *thread};
  ResumeThread(*thread);
  return 0;
}

/* A thread has no signal mask, and takes its settings from the process. */
int thread_start_masked(uv_thread_t *thread, size_t stack_size, uv_thread_cb entry,
                        void *argument) {
  return thread_start(thread, stack_size, entry, argument);
}

void thread_settings_save(struct thread_settings *settings) {
  (void)settings;
}

void thread_settings_apply(const struct thread_settings *settings) {
  (void)settings;
}

void thread_settings_unmask(const struct thread_settings *settings) {
  (void)settings;
}

int uv_thread_join(uv_thread_t *tid) {
  if (GetThreadId(*tid) == GetCurrentThreadId())
    return UV_EINVAL;
  if (WaitForSingleObject(*tid, INFINITE) != WAIT_OBJECT_0)
    return win_last_error();
  return uv_thread_detach(tid);
}

int uv_thread_detach(uv_thread_t *tid) {
  return CloseHandle(*tid) ? 0 : win_last_error();
}

uv_thread_t uv_thread_self(void) {
  uv_once(&slots_once, make_slots);
  HANDLE self = TlsGetValue(own_handle);
  if (!self)
    self = FlsGetValue(borrowed_handle);
  if (self)
    return self;
  HANDLE process = GetCurrentProcess();
  if (!DuplicateHandle(process, GetCurrentThread(), process, &self, 0, FALSE,
                       DUPLICATE_SAME_ACCESS))
    return GetCurrentThread(); /* which names this thread only to itself */
  FlsSetValue(borrowed_handle, self);
  return self;
}

int uv_thread_equal(const uv_thread_t *t1, const uv_thread_t *t2) {
  return *t1 == *t2;
}

int uv_key_create(uv_key_t *key) {
  key->tls_index = TlsAlloc();
  return key->tls_index == TLS_OUT_OF_INDEXES ? UV_ENOMEM : 0;
}

void uv_key_delete(uv_key_t *key) {
  TlsFree(key->tls_index);
}

void *uv_key_get(uv_key_t *key) {
  return TlsGetValue(key->tls_index);
}

void uv_key_set(uv_key_t *key, void *value) {
  TlsSetValue(key->tls_index, value);
}

uint64_t os_address_space_limit(void) {
  return UINT64_MAX;
}

/* Windows has no fork. */
int os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  (void)before;
  (void)in_parent;
  (void)in_child;
  return 0;
}

/* By the time a DLL is told of an exit, Windows has ended every other thread. */
void os_at_exit(void (*callback)(void)) {
  (void)callback;
}
