/* Semaphores, and conditions that time out by the monotonic clock. */
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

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
  int result;
  do
    result = sem_trywait(sem);
  while (interrupted(result));
  return status_of(result);
}

int uv_cond_init(uv_cond_t *cond) {
  pthread_condattr_t attributes;
  int error = pthread_condattr_init(&attributes);
  if (error)
    return -error;
  error = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  if (!error)
    error = pthread_cond_init(cond, &attributes);
  pthread_condattr_destroy(&attributes);
  return -error;
}

int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  uint64_t now = (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
  uint64_t deadline = saturating_add(now, timeout);
  time.tv_sec = (time_t)SMALLER(deadline / NS_PER_SECOND, INT32_MAX);
  time.tv_nsec = (long)(deadline % NS_PER_SECOND);
  return -pthread_cond_timedwait(cond, mutex, &time);
}
