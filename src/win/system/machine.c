/* The machine: its processors, memory, uptime and version. */
#include "win.h"

#include "proc/job.h"
#include "system/system.h"

#include <stdio.h>
#include <wchar.h>

/* Reads a string of HKEY_LOCAL_MACHINE. It is left empty if it is missing or does not fit. */
static void read_registry_text(const WCHAR *key, const WCHAR *name, char *text, size_t size) {
  WCHAR wide[256];
  DWORD bytes = sizeof wide;
  text[0] = '\0';
  if (RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, NULL, wide, &bytes) == 0)
    wide_reply(wide, -1, text, &size);
}

/* SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION, some of whose members the SDK leaves unnamed. */
struct processor_times {
  uint64_t idle, kernel, user, deferred, interrupt;
  ULONG interrupt_count;
};

static int add_cpu(struct inventory *cpus, const struct processor_times *times) {
  WCHAR key[64];
  swprintf(key, COUNT_OF(key), L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\%d", cpus->count);
  char model[256];
  read_registry_text(key, L"ProcessorNameString", model, sizeof model);
  DWORD megahertz, size = sizeof megahertz;
  if (RegGetValueW(HKEY_LOCAL_MACHINE, key, L"~MHz", RRF_RT_REG_DWORD, NULL, &megahertz, &size))
    megahertz = 0;

  /* The kernel's time includes the idle time. */
  struct uv_cpu_times_s ticks = {.user = times->user,
                                 .sys = times->kernel - SMALLER(times->idle, times->kernel),
                                 .idle = times->idle,
                                 .irq = times->interrupt};
  return inventory_add_cpu(cpus, model, (int)megahertz, &ticks, TICKS_PER_SECOND);
}

/* The system answers for the calling thread's group, of at most 64 processors. */
int os_list_cpus(struct inventory *cpus) {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  struct processor_times times[64];
  ULONG size = SMALLER(system.dwNumberOfProcessors, 64) * (ULONG)sizeof *times;
  int error = win_status_error(
      NtQuerySystemInformation(SystemProcessorPerformanceInformation, times, size, &size));
  for (size_t i = 0; !error && i < size / sizeof *times; i++)
    error = add_cpu(cpus, &times[i]);
  return error;
}

long os_usable_cpus(void) {
  /* A process with threads in several groups has no mask. */
  DWORD_PTR allowed, present;
  if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) || allowed == 0)
    return (long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  long count = 0;
  for (; allowed != 0; allowed &= allowed - 1)
    count++;
  return count;
}

void uv_loadavg(double avg[3]) {
  /* Windows keeps none. */
  avg[0] = avg[1] = avg[2] = 0;
}

int os_uptime(double *seconds) {
  *seconds = (double)GetTickCount64() / 1000;
  return 0;
}

/* Memory */

uint64_t uv_get_free_memory(void) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  return GlobalMemoryStatusEx(&memory) ? memory.ullAvailPhys : 0;
}

uint64_t uv_get_total_memory(void) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

uint64_t uv_get_constrained_memory(void) {
  return job_object_memory_limit();
}

/* What the process can still commit takes its job's limit into account. */
uint64_t os_memory_headroom(void) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  if (job_object_memory_limit() == 0)
    return UINT64_MAX;
  return GlobalMemoryStatusEx(&memory) ? memory.ullAvailPageFile : 0;
}

/* Version */

static const char *architecture(void) {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  switch (system.wProcessorArchitecture) {
  case PROCESSOR_ARCHITECTURE_AMD64: return "x86_64";
  case PROCESSOR_ARCHITECTURE_ARM64: return "arm64";
  case PROCESSOR_ARCHITECTURE_INTEL: return "i686";
  case PROCESSOR_ARCHITECTURE_ARM: return "arm";
  default: return "unknown";
  }
}

int os_identity(uv_utsname_t *identity) {
  /* GetVersionEx answers by the program's manifest. */
  OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
  int error = win_status_error(RtlGetVersion(&version));
  if (error)
    return error;

  snprintf(identity->sysname, sizeof identity->sysname, "Windows_NT");
  snprintf(identity->machine, sizeof identity->machine, "%s", architecture());
  snprintf(identity->release, sizeof identity->release, "%lu.%lu.%lu", version.dwMajorVersion,
           version.dwMinorVersion, version.dwBuildNumber);
  read_registry_text(L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion", L"ProductName",
                     identity->version, sizeof identity->version);

  /* Windows 11, which begins at build 22000, has kept the old product name. */
  static const char ten[] = "Windows 10";
  if (version.dwBuildNumber >= 22000 && strncmp(identity->version, ten, sizeof ten - 1) == 0)
    identity->version[sizeof ten - 2] = '1';
  return 0;
}
