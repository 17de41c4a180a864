/* The process: its ids, priority, title and use of resources. */
#include "win.h"

#include "system/system.h"

#include <psapi.h>
#include <wchar.h>

uv_pid_t uv_os_getpid(void) {
  return (uv_pid_t)GetCurrentProcessId();
}

uv_pid_t uv_os_getppid(void) {
  /* PROCESS_BASIC_INFORMATION, whose last member the SDK leaves unnamed. */
  struct {
    ULONG_PTR others[5];
    ULONG_PTR parent;
  } basic;
  NTSTATUS status = NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &basic,
                                              sizeof basic, NULL);
  return status == 0 ? (uv_pid_t)basic.parent : -1;
}

/* Priority */

/* Each class covers the priorities from its own up to the next. */
static const struct {
  int priority;
  DWORD class;
} classes[] = {
    {UV_PRIORITY_LOW, IDLE_PRIORITY_CLASS},
    {UV_PRIORITY_BELOW_NORMAL, BELOW_NORMAL_PRIORITY_CLASS},
    {UV_PRIORITY_NORMAL, NORMAL_PRIORITY_CLASS},
    {UV_PRIORITY_ABOVE_NORMAL, ABOVE_NORMAL_PRIORITY_CLASS},
    {UV_PRIORITY_HIGH, HIGH_PRIORITY_CLASS},
    {UV_PRIORITY_HIGHEST, REALTIME_PRIORITY_CLASS},
};

static int open_process(uv_pid_t pid, DWORD access, HANDLE *process) {
  *process = OpenProcess(access, FALSE, pid != 0 ? (DWORD)pid : GetCurrentProcessId());
  if (*process != NULL)
    return 0;
  return GetLastError() == ERROR_INVALID_PARAMETER ? UV_ESRCH : win_last_error();
}

int os_priority_get(uv_pid_t pid, int *priority) {
  HANDLE process;
  int error = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION, &process);
  if (error)
    return error;
  DWORD class = GetPriorityClass(process);
  error = class == 0 ? win_last_error() : 0;
  CloseHandle(process);

  for (size_t i = 0; i < COUNT_OF(classes); i++) {
    if (classes[i].class == class) {
      *priority = classes[i].priority;
      return 0;
    }
  }
  return error ? error : UV_UNKNOWN;
}

int os_priority_set(uv_pid_t pid, int priority) {
  HANDLE process;
  int error = open_process(pid, PROCESS_SET_INFORMATION, &process);
  if (error)
    return error;
  size_t i = 0;
  while (priority < classes[i].priority)
    i++;
  error = SetPriorityClass(process, classes[i].class) ? 0 : win_last_error();
  CloseHandle(process);
  return error;
}

/* Resources */

static uv_timeval_t duration_of(FILETIME time) {
  uint64_t microseconds = ticks_of(time) / 10;
  return (uv_timeval_t){(long)(microseconds / 1000000), (long)(microseconds % 1000000)};
}

int os_usage(enum usage_scope scope, uv_rusage_t *usage) {
  FILETIME created, ended, kernel, user;
  if (scope == USAGE_OF_THREAD
          ? !GetThreadTimes(GetCurrentThread(), &created, &ended, &kernel, &user)
          : !GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user))
    return win_last_error();
  usage->ru_utime = duration_of(user);
  usage->ru_stime = duration_of(kernel);
  if (scope == USAGE_OF_THREAD)
    return 0;

  PROCESS_MEMORY_COUNTERS memory;
  IO_COUNTERS io;
  if (!GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory) ||
      !GetProcessIoCounters(GetCurrentProcess(), &io))
    return win_last_error();
  usage->ru_maxrss = memory.PeakWorkingSetSize / 1024;
  usage->ru_majflt = memory.PageFaultCount;
  usage->ru_inblock = io.ReadOperationCount;
  usage->ru_oublock = io.WriteOperationCount;
  return 0;
}

int os_resident_memory(size_t *bytes) {
  PROCESS_MEMORY_COUNTERS memory;
  if (!GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory))
    return win_last_error();
  *bytes = memory.WorkingSetSize;
  return 0;
}

/* The title is the console's. A process that has no console only remembers it. */

enum {
  TITLE_SIZE = 8192
};

void os_title_setup(int argc, char **argv) {
  (void)argc;
  (void)argv;
}

int os_title_initial(char **title) {
  WCHAR wide[TITLE_SIZE] = L"";
  GetConsoleTitleW(wide, TITLE_SIZE - 1);
  return wide_to_text(wide, -1, title);
}

int os_title_set(const char *title) {
  WCHAR *wide;
  int error = wide_from_text(title, &wide);
  if (!error && wcslen(wide) >= TITLE_SIZE)
    error = UV_ENOBUFS;
  if (!error)
    SetConsoleTitleW(wide);
  memory_free(wide);
  return error;
}
