/* The machine's processors, load and uptime, and the program's file. */
#include "system/system_unix.h"

#include "procfs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

/* The present frequency, on machines that scale it. */
static void read_megahertz(uint64_t cpu, int *megahertz) {
  char path[96], text[32];
  const char *next = text;
  uint64_t kilohertz;
  if (snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%" PRIu64 "/cpufreq/scaling_cur_freq",
               cpu) > 0 &&
      procfs_read_short(path, text, sizeof text) == 0 && procfs_take_number(&next, &kilohertz))
    *megahertz = (int)(kilohertz / 1000);
}

static int add_cpus(struct inventory *cpus, const char *statistics, const char *descriptions) {
  uint64_t number, ticks_per_second = (uint64_t)sysconf(_SC_CLK_TCK);
  struct uv_cpu_times_s times;
  int error = 0;
  while (!error && procfs_take_cpu_times(&statistics, &number, &times)) {
    struct cpu_description cpu;
    procfs_take_cpu_description(&descriptions, number, &cpu);
    read_megahertz(number, &cpu.megahertz);
    error = inventory_add_cpu(cpus, cpu.model, cpu.megahertz, &times, ticks_per_second);
  }
  return error;
}

int os_list_cpus(struct inventory *cpus) {
  char *statistics, *descriptions;
  int error = procfs_read("/proc/stat", &statistics);
  if (error)
    return error;
  /* A sandbox may hide the descriptions, and the times are still worth having. */
  error = procfs_read("/proc/cpuinfo", &descriptions);
  if (error != UV_ENOMEM)
    error = add_cpus(cpus, statistics, error ? "" : descriptions);
  memory_free(statistics);
  memory_free(descriptions);
  return error;
}

/* Reads `count` numbers such as 12.34, whatever the locale. Containers may substitute these files,
 * so they go before the system calls that give the same. */
static bool read_hundredths(const char *path, double *values, int count) {
  char text[128];
  if (procfs_read_short(path, text, sizeof text) != 0)
    return false;
  const char *next = text;
  for (int i = 0; i < count; i++) {
    uint64_t whole, hundredths;
    if (!procfs_take_number(&next, &whole) || *next++ != '.' ||
        !procfs_take_number(&next, &hundredths))
      return false;
    values[i] = (double)(whole * 100 + hundredths) / 100;
  }
  return true;
}

void uv_loadavg(double avg[3]) {
  if (read_hundredths("/proc/loadavg", avg, 3))
    return;
  struct sysinfo machine;
  bool is_known = sysinfo(&machine) == 0;
  for (int i = 0; i < 3; i++)
    avg[i] = is_known ? (double)machine.loads[i] / (1 << SI_LOAD_SHIFT) : 0;
}

int os_uptime(double *seconds) {
  if (read_hundredths("/proc/uptime", seconds, 1))
    return 0;
  struct timespec age;
  if (clock_gettime(CLOCK_BOOTTIME, &age) != 0)
    return -errno;
  *seconds = (double)age.tv_sec + (double)age.tv_nsec / 1e9;
  return 0;
}

int os_program_path(char **path) {
  return link_target_copy("/proc/self/exe", path);
}
