/* Mutexes, read-write locks, once and the untimed side of conditions, on POSIX threads. */
#include <pthread.h>

#include "unix.h"

/* EAGAIN is a lock that is held too many times over, which to the caller is as good as busy. */
static int status_of_attempt(int error) {
  return error == EAGAIN ? UV_EBUSY : -error;
}

int uv_mutex_init(uv_mutex_t *handle) {
  return -pthread_mutex_init(handle, NULL);
}

int uv_mutex_init_recursive(uv_mutex_t *handle) {
  pthread_mutexattr_t attributes;
  int error = pthread_mutexattr_init(&attributes);
  if (error)
    return -error;
  error = pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  if (!error)
    error = pthread_mutex_init(handle, &attributes);
  pthread_mutexattr_destroy(&attributes);
  return -error;
}

void uv_mutex_destroy(uv_mutex_t *handle) {
  pthread_mutex_destroy(handle);
}

void uv_mutex_lock(uv_mutex_t *handle) {
  pthread_mutex_lock(handle);
}

int uv_mutex_trylock(uv_mutex_t *handle) {
  return status_of_attempt(pthread_mutex_trylock(handle));
}

void uv_mutex_unlock(uv_mutex_t *handle) {
  pthread_mutex_unlock(handle);
}

int uv_rwlock_init(uv_rwlock_t *rwlock) {
  return -pthread_rwlock_init(rwlock, NULL);
}

void uv_rwlock_destroy(uv_rwlock_t *rwlock) {
  pthread_rwlock_destroy(rwlock);
}

void uv_rwlock_rdlock(uv_rwlock_t *rwlock) {
  while (pthread_rwlock_rdlock(rwlock) == EAGAIN)
    uv_sleep(1); /* until one of too many readers leaves */
}

int uv_rwlock_tryrdlock(uv_rwlock_t *rwlock) {
  return status_of_attempt(pthread_rwlock_tryrdlock(rwlock));
}

void uv_rwlock_rdunlock(uv_rwlock_t *rwlock) {
  pthread_rwlock_unlock(rwlock);
}

void uv_rwlock_wrlock(uv_rwlock_t *rwlock) {
  pthread_rwlock_wrlock(rwlock);
}

int uv_rwlock_trywrlock(uv_rwlock_t *rwlock) {
  return status_of_attempt(pthread_rwlock_trywrlock(rwlock));
}

void uv_rwlock_wrunlock(uv_rwlock_t *rwlock) {
  pthread_rwlock_unlock(rwlock);
}

void uv_cond_destroy(uv_cond_t *cond) {
  pthread_cond_destroy(cond);
}

void uv_cond_signal(uv_cond_t *cond) {
  pthread_cond_signal(cond);
}

void uv_cond_broadcast(uv_cond_t *cond) {
  pthread_cond_broadcast(cond);
}

void uv_cond_wait(uv_cond_t *cond, uv_mutex_t *mutex) {
  pthread_cond_wait(cond, mutex);
}

void uv_once(uv_once_t *guard, void (*callback)(void)) {
  pthread_once(guard, callback);
}
