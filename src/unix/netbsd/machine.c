/* The machine's processors and memory, and the program's size, file and use of resources. */
#include "bsd/sysctl.h"
#include "unix.h"

#include <limits.h>
#include <sys/sched.h>
#include <unistd.h>
#include <uvm/uvm_extern.h>

int os_list_cpus(struct inventory *cpus) {
  /* Only x86 has the two that are read by name. */
  char model[256] = "";
  uint64_t hertz = 0, rate;
  if (sysctlbyname("machdep.cpu_brand", model, &(size_t){sizeof model - 1}, NULL, 0) != 0)
    (void)SYSCTL_READ(model, sizeof model - 1, CTL_HW, HW_MODEL);
  sysctlbyname("machdep.tsc_freq", &hertz, &(size_t){sizeof hertz}, NULL, 0);

  int error = sysctl_sampling_rate(&rate);
  for (int i = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); i < count && !error; i++) {
    uint64_t samples[CPUSTATES];
    error = SYSCTL_READ(samples, sizeof samples, CTL_KERN, KERN_CP_TIME, i);
    if (!error)
      error = inventory_add_cpu(cpus, model, (int)(hertz / 1000000), &CPU_TICKS(samples), rate);
  }
  return error;
}

uint64_t uv_get_free_memory(void) {
  struct uvmexp_sysctl pages;
  int error = SYSCTL_READ(&pages, sizeof pages, CTL_VM, VM_UVMEXP2);
  return error ? 0 : bytes_in_pages((uint64_t)pages.free);
}

int os_resident_memory(size_t *bytes) {
  struct kinfo_proc2 self;
  int error = SYSCTL_READ(&self, sizeof self, CTL_KERN, KERN_PROC2, KERN_PROC_PID, getpid(),
                          (int)sizeof self, 1);
  if (!error)
    *bytes = (size_t)bytes_in_pages((uint64_t)self.p_vm_rssize);
  return error;
}

int os_program_path(char **path) {
  char text[PATH_MAX] = "";
  int error = SYSCTL_READ(text, sizeof text, CTL_KERN, KERN_PROC_ARGS, -1, KERN_PROC_PATHNAME);
  return error ? error : reply_copy(text, path);
}

/* NetBSD does not count by thread. */
int usage_read(enum usage_scope scope, struct rusage *usage) {
  return scope == USAGE_OF_THREAD ? UV_ENOTSUP : status_of(getrusage(RUSAGE_SELF, usage));
}
