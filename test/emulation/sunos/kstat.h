/* From illumos's kstat(3KSTAT). Structures have only the members in use. */
#ifndef DECLARED_KSTAT_H
#define DECLARED_KSTAT_H

#include <stdint.h>

#define KSTAT_DATA_INT32 1
#define KSTAT_NAMED_STR_PTR(named) ((named)->value.str.addr.ptr)

typedef int kid_t;

typedef struct kstat {
  struct kstat *ks_next;
  char ks_module[31];
  int ks_instance;
} kstat_t;

typedef struct kstat_ctl {
  kstat_t *kc_chain;
} kstat_ctl_t;

typedef struct kstat_named {
  unsigned char data_type;
  union {
    struct {
      union {
        char *ptr;
      } addr;
    } str;
    int32_t i32;
    int64_t i64;
    uint64_t ui64;
  } value;
} kstat_named_t;

kstat_ctl_t *kstat_open(void);
int kstat_close(kstat_ctl_t *kc);
kid_t kstat_read(kstat_ctl_t *kc, kstat_t *ksp, void *buf);
kstat_t *kstat_lookup(kstat_ctl_t *kc, char *ks_module, int ks_instance, char *ks_name);
void *kstat_data_lookup(kstat_t *ksp, char *name);

#endif
