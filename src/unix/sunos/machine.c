/* The machine's processors, memory, load and uptime, and the program's size and file. */
#include "system/system_unix.h"

#include "unix.h"

#include <fcntl.h>
#include <kstat.h>
#include <procfs.h>
#include <sys/loadavg.h>

/* One of a processor's statistics, or NULL. It lasts until its table is read again. */
static const kstat_named_t *statistic(kstat_t *table, const char *name) {
  return kstat_data_lookup(table, (char *)name);
}

static uint64_t microseconds(kstat_t *table, const char *name) {
  const kstat_named_t *nanoseconds = statistic(table, name);
  return nanoseconds != NULL ? nanoseconds->value.ui64 / 1000 : 0;
}

static int add_cpu(struct inventory *cpus, kstat_ctl_t *chain, kstat_t *description) {
  /* A processor that is offline has no times. */
  kstat_t *times = kstat_lookup(chain, (char *)"cpu", description->ks_instance, (char *)"sys");
  if (times == NULL || kstat_read(chain, times, NULL) < 0 ||
      kstat_read(chain, description, NULL) < 0)
    return 0;

  const kstat_named_t *brand = statistic(description, "brand");
  const kstat_named_t *clock = statistic(description, "clock_MHz");
  const char *model = brand != NULL ? KSTAT_NAMED_STR_PTR(brand) : NULL;
  int megahertz = 0;
  if (clock != NULL)
    megahertz = clock->data_type == KSTAT_DATA_INT32 ? clock->value.i32 : (int)clock->value.i64;
  struct uv_cpu_times_s ticks = {.user = microseconds(times, "cpu_nsec_user"),
                                 .sys = microseconds(times, "cpu_nsec_kernel"),
                                 .idle = microseconds(times, "cpu_nsec_idle"),
                                 .irq = microseconds(times, "cpu_nsec_intr")};
  return inventory_add_cpu(cpus, model != NULL ? model : "", megahertz, &ticks, 1000000);
}

int os_list_cpus(struct inventory *cpus) {
  kstat_ctl_t *chain = kstat_open();
  if (chain == NULL)
    return -errno;
  int error = 0;
  for (kstat_t *table = chain->kc_chain; table != NULL && !error; table = table->ks_next) {
    if (strcmp(table->ks_module, "cpu_info") == 0)
      error = add_cpu(cpus, chain, table);
  }
  kstat_close(chain);
  return error;
}

uint64_t uv_get_free_memory(void) {
  long pages = sysconf(_SC_AVPHYS_PAGES);
  return pages > 0 ? bytes_in_pages((uint64_t)pages) : 0;
}

void uv_loadavg(double avg[3]) {
  if (getloadavg(avg, 3) != 3)
    avg[0] = avg[1] = avg[2] = 0;
}

int os_uptime(double *seconds) {
  /* The monotonic clock starts at boot. */
  uv_timespec64_t age = {0};
  int error = uv_clock_gettime(UV_CLOCK_MONOTONIC, &age);
  *seconds = (double)age.tv_sec + age.tv_nsec / 1e9;
  return error;
}

int os_resident_memory(size_t *bytes) {
  int fd = open("/proc/self/psinfo", O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return -errno;
  psinfo_t self;
  ssize_t size = count_of(read(fd, &self, sizeof self));
  descriptor_close(fd);
  if (size != sizeof self)
    return size < 0 ? (int)size : UV_EIO;
  *bytes = self.pr_rssize * 1024;
  return 0;
}

int os_program_path(char **path) {
  return link_target_copy("/proc/self/path/a.out", path);
}
