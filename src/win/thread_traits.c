/* A thread's name, priority, processors and state. */
#include "win.h"

#include "base/memory.h"
#include "seam/thread.h"

enum {
  LONGEST_NAME = 32766,
  THREAD_INFORMATION_SYSTEM_THREAD = 40,
  KERNEL_STATE_WAITING = 5,
};

/* SYSTEM_THREAD_INFORMATION, whose fields winternl.h leaves unnamed. */
struct kernel_thread {
  LARGE_INTEGER times[3];
  ULONG wait_time;
  void *start_address;
  HANDLE process_id;
  HANDLE thread_id;
  LONG priority;
  LONG base_priority;
  ULONG context_switches;
  ULONG state;
  ULONG wait_reason;
};

typedef HRESULT(WINAPI *set_name_function)(HANDLE, const WCHAR *);
typedef HRESULT(WINAPI *get_name_function)(HANDLE, WCHAR **);

/* Names came with Windows 10, version 1607. */
static any_function find_naming_function(const char *name) {
  return (any_function)GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), name);
}

static int status_of_result(HRESULT result) {
  return FAILED(result) ? uv_translate_sys_error(HRESULT_CODE(result)) : 0;
}

int thread_set_name(const char *name) {
  set_name_function describe = (set_name_function)find_naming_function("SetThreadDescription");
  WCHAR *wide;
  int error = describe ? wide_from_text(name, &wide) : UV_ENOSYS;
  if (error)
    return error;
  if (wcslen(wide) > LONGEST_NAME)
    wide[LONGEST_NAME] = L'\0';
  error = status_of_result(describe(GetCurrentThread(), wide));
  memory_free(wide);
  return error;
}

int thread_get_name(uv_thread_t thread, char *name, size_t size) {
  get_name_function ask = (get_name_function)find_naming_function("GetThreadDescription");
  WCHAR *wide;
  int error = ask ? status_of_result(ask(thread, &wide)) : UV_ENOSYS;
  if (error)
    return error;
  char *whole;
  error = wide_to_text(wide, -1, &whole);
  LocalFree(wide);
  if (error)
    return error;
  size_t length = strnlen(whole, size - 1);
  memcpy(name, whole, length);
  name[length] = '\0';
  memory_free(whole);
  return 0;
}

_Static_assert(UV_THREAD_PRIORITY_HIGHEST == THREAD_PRIORITY_HIGHEST, "the scales differ");

/* Joining a thread closes its handle. */
static int priority_error(void) {
  return GetLastError() == ERROR_INVALID_HANDLE ? UV_ESRCH : win_last_error();
}

int thread_set_priority(uv_thread_t thread, int priority) {
  return SetThreadPriority(thread, priority) ? 0 : priority_error();
}

int thread_get_priority(uv_thread_t thread, int *priority) {
  int answer = GetThreadPriority(thread);
  if (answer == THREAD_PRIORITY_ERROR_RETURN)
    return priority_error();
  *priority = answer;
  return 0;
}

/* A mask covers the thread's own group of processors. */
int uv_cpumask_size(void) {
  return (int)sizeof(KAFFINITY) * 8;
}

int thread_set_affinity(uv_thread_t thread, const char *mask) {
  KAFFINITY bits = 0;
  for (int cpu = 0; cpu < uv_cpumask_size(); cpu++)
    bits |= (KAFFINITY)(mask[cpu] != 0) << cpu;
  return SetThreadAffinityMask(thread, bits) ? 0 : win_last_error();
}

int thread_get_affinity(uv_thread_t thread, char *mask) {
  GROUP_AFFINITY affinity;
  if (!GetThreadGroupAffinity(thread, &affinity))
    return win_last_error();
  for (int cpu = 0; cpu < uv_cpumask_size(); cpu++)
    mask[cpu] = (char)(affinity.Mask >> cpu & 1);
  return 0;
}

int uv_thread_getcpu(void) {
  return (int)GetCurrentProcessorNumber();
}

void thread_probe_self(struct thread_probe *probe) {
  probe->thread = uv_thread_self();
}

uint64_t thread_probe_cpu_time(const struct thread_probe *probe) {
  FILETIME created, ended, kernel, user;
  if (!GetThreadTimes(probe->thread, &created, &ended, &kernel, &user))
    return 0;
  return (ticks_of(kernel) + ticks_of(user)) * NS_PER_TICK;
}

enum run_state thread_probe_state(const struct thread_probe *probe) {
  struct kernel_thread answer;
  THREADINFOCLASS kind = (THREADINFOCLASS)THREAD_INFORMATION_SYSTEM_THREAD;
  if (NtQueryInformationThread(probe->thread, kind, &answer, sizeof answer, NULL) != 0)
    return RUN_STATE_UNKNOWN;
  return answer.state == KERNEL_STATE_WAITING ? RUN_STATE_WAITING : RUN_STATE_RUNNABLE;
}
