/* The states of a processor, from OpenBSD's sysctl(2). */
#ifndef DECLARED_SYS_SCHED_H
#define DECLARED_SYS_SCHED_H

enum {
  CP_USER,
  CP_NICE,
  CP_SYS,
  CP_SPIN,
  CP_INTR,
  CP_IDLE,
  CPUSTATES
};

#endif
