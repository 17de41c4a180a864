/* The machine's processors and memory, and the program's size. */
#include "bsd/sysctl.h"

#include <sys/sched.h>
#include <unistd.h>
#include <uvm/uvmexp.h>

int os_list_cpus(struct inventory *cpus) {
  char model[256] = "";
  int megahertz = 0;
  (void)SYSCTL_READ(model, sizeof model - 1, CTL_HW, HW_MODEL);
  (void)SYSCTL_READ(&megahertz, sizeof megahertz, CTL_HW, HW_CPUSPEED);

  uint64_t rate;
  int error = sysctl_sampling_rate(&rate);
  for (int i = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); i < count && !error; i++) {
    uint64_t samples[CPUSTATES];
    error = SYSCTL_READ(samples, sizeof samples, CTL_KERN, KERN_CPTIME2, i);
    if (!error)
      error = inventory_add_cpu(cpus, model, megahertz, &CPU_TICKS(samples), rate);
    else if (error == UV_ENODEV) /* It is offline. */
      error = 0;
  }
  return error;
}

uint64_t uv_get_free_memory(void) {
  struct uvmexp pages;
  int error = SYSCTL_READ(&pages, sizeof pages, CTL_VM, VM_UVMEXP);
  return error ? 0 : bytes_in_pages((uint64_t)pages.free);
}

int os_resident_memory(size_t *bytes) {
  struct kinfo_proc self;
  int error = SYSCTL_READ(&self, sizeof self, CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid(),
                          (int)sizeof self, 1);
  if (!error)
    *bytes = (size_t)bytes_in_pages((uint64_t)self.p_vm_rssize);
  return error;
}
