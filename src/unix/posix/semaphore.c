/* Unnamed POSIX semaphores. */
#include <semaphore.h>

#include "unix.h"

int uv_sem_init(uv_sem_t *sem, unsigned int value) {
  return status_of(sem_init(sem, 0, value));
}

void uv_sem_destroy(uv_sem_t *sem) {
  sem_destroy(sem);
}

void uv_sem_post(uv_sem_t *sem) {
  sem_post(sem);
}

void uv_sem_wait(uv_sem_t *sem) {
  while (interrupted(sem_wait(sem)))
    continue;
}

int uv_sem_trywait(uv_sem_t *sem) {
  RETURN_UNINTERRUPTED(sem_trywait(sem));
}
