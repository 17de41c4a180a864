/* The machine's processors and memory, and the program's size and file. */
#include "bsd/sysctl.h"

#include <errno.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <stdlib.h>
#include <unistd.h>

static int add_cpus(struct inventory *cpus, const processor_cpu_load_info_data_t *loads,
                    natural_t count) {
  /* Either may be missing: Apple's own processors give no frequency. */
  char model[256] = "";
  uint64_t hertz = 0;
  sysctlbyname("machdep.cpu.brand_string", model, &(size_t){sizeof model - 1}, NULL, 0);
  sysctlbyname("hw.cpufrequency", &hertz, &(size_t){sizeof hertz}, NULL, 0);

  int error = 0;
  for (natural_t i = 0; i < count && !error; i++) {
    struct uv_cpu_times_s ticks = {.user = loads[i].cpu_ticks[CPU_STATE_USER],
                                   .nice = loads[i].cpu_ticks[CPU_STATE_NICE],
                                   .sys = loads[i].cpu_ticks[CPU_STATE_SYSTEM],
                                   .idle = loads[i].cpu_ticks[CPU_STATE_IDLE]};
    error = inventory_add_cpu(cpus, model, (int)(hertz / 1000000), &ticks,
                              (uint64_t)sysconf(_SC_CLK_TCK));
  }
  return error;
}

int os_list_cpus(struct inventory *cpus) {
  natural_t count;
  processor_info_array_t loads;
  mach_msg_type_number_t words;
  host_t host = mach_host_self();
  kern_return_t result = host_processor_info(host, PROCESSOR_CPU_LOAD_INFO, &count, &loads, &words);
  mach_port_deallocate(mach_task_self(), host);
  if (result != KERN_SUCCESS)
    return UV_EINVAL;
  int error = add_cpus(cpus, (const void *)loads, count);
  vm_deallocate(mach_task_self(), (vm_address_t)loads, words * sizeof *loads);
  return error;
}

uint64_t uv_get_free_memory(void) {
  vm_statistics64_data_t pages;
  mach_msg_type_number_t words = HOST_VM_INFO64_COUNT;
  host_t host = mach_host_self();
  kern_return_t result = host_statistics64(host, HOST_VM_INFO64, (host_info64_t)&pages, &words);
  mach_port_deallocate(mach_task_self(), host);
  return result == KERN_SUCCESS ? (uint64_t)pages.free_count * vm_kernel_page_size : 0;
}

int os_resident_memory(size_t *bytes) {
  mach_task_basic_info_data_t task;
  mach_msg_type_number_t words = MACH_TASK_BASIC_INFO_COUNT;
  if (task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&task, &words) != KERN_SUCCESS)
    return UV_EINVAL;
  *bytes = (size_t)task.resident_size;
  return 0;
}

int os_program_path(char **path) {
  char started[2 * PATH_MAX], resolved[PATH_MAX];
  if (_NSGetExecutablePath(started, &(uint32_t){sizeof started}) != 0)
    return UV_ENAMETOOLONG;
  return realpath(started, resolved) != NULL ? reply_copy(resolved, path) : -errno;
}
