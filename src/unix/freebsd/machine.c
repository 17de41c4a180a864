/* The machine's processors and memory, and the program's size and file. */
#include "bsd/sysctl.h"

#include "unix.h"

#include <limits.h>
#include <stdio.h>
#include <sys/user.h>

static int megahertz_of(size_t cpu) {
  char name[48];
  (void)snprintf(name, sizeof name, "dev.cpu.%zu.freq", cpu);
  int megahertz = 0;
  if (sysctlbyname(name, &megahertz, &(size_t){sizeof megahertz}, NULL, 0) != 0)
    sysctlbyname("hw.clockrate", &megahertz, &(size_t){sizeof megahertz}, NULL, 0);
  return megahertz;
}

static int add_cpus(struct inventory *cpus, const long *samples, size_t count) {
  char model[256] = "";
  (void)SYSCTL_READ(model, sizeof model - 1, CTL_HW, HW_MODEL);
  uint64_t rate;
  int error = sysctl_sampling_rate(&rate);
  for (size_t i = 0; i < count && !error; i++, samples += CPUSTATES) {
    struct uv_cpu_times_s ticks = CPU_TICKS(samples);
    /* A number that no processor has is all zeros. */
    if (ticks.user + ticks.sys + ticks.idle > 0)
      error = inventory_add_cpu(cpus, model, megahertz_of(i), &ticks, rate);
  }
  return error;
}

int os_list_cpus(struct inventory *cpus) {
  size_t size;
  if (sysctlbyname("kern.cp_times", NULL, &size, NULL, 0) != 0)
    return -errno;
  long *samples = memory_allocate(size);
  if (samples == NULL)
    return UV_ENOMEM;
  int error = status_of(sysctlbyname("kern.cp_times", samples, &size, NULL, 0));
  if (!error)
    error = add_cpus(cpus, samples, size / sizeof *samples / CPUSTATES);
  memory_free(samples);
  return error;
}

uint64_t uv_get_free_memory(void) {
  unsigned pages = 0;
  sysctlbyname("vm.stats.vm.v_free_count", &pages, &(size_t){sizeof pages}, NULL, 0);
  return bytes_in_pages(pages);
}

int os_resident_memory(size_t *bytes) {
  struct kinfo_proc self;
  int error = SYSCTL_READ(&self, sizeof self, CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid());
  if (!error)
    *bytes = (size_t)bytes_in_pages((uint64_t)self.ki_rssize);
  return error;
}

int os_program_path(char **path) {
  char text[PATH_MAX] = "";
  int error = SYSCTL_READ(text, sizeof text, CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1);
  return error ? error : reply_copy(text, path);
}
