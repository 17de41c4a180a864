/* Mach's semaphores, since macOS has no unnamed POSIX ones. */
#include <mach/mach.h>

#include "unix.h"

int uv_sem_init(uv_sem_t *sem, unsigned int value) {
  if (value > INT32_MAX)
    return UV_EINVAL;
  kern_return_t result = semaphore_create(mach_task_self(), sem, SYNC_POLICY_FIFO, (int)value);
  if (result == KERN_SUCCESS)
    return 0;
  return result == KERN_INVALID_ARGUMENT ? UV_EINVAL : UV_ENOMEM;
}

void uv_sem_destroy(uv_sem_t *sem) {
  semaphore_destroy(mach_task_self(), *sem);
}

void uv_sem_post(uv_sem_t *sem) {
  semaphore_signal(*sem);
}

void uv_sem_wait(uv_sem_t *sem) {
  while (semaphore_wait(*sem) == KERN_ABORTED)
    continue;
}

int uv_sem_trywait(uv_sem_t *sem) {
  kern_return_t result;
  do
    result = semaphore_timedwait(*sem, (mach_timespec_t){0, 0});
  while (result == KERN_ABORTED);
  if (result == KERN_SUCCESS)
    return 0;
  return result == KERN_OPERATION_TIMED_OUT ? UV_EAGAIN : UV_EINVAL;
}
