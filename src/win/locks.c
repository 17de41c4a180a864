/* Mutexes, read-write locks, semaphores, conditions and once. */
#include "win.h"

#include <limits.h>

#include "base/base.h"

/* A critical section is recursive whether or not that is asked for. */
int uv_mutex_init(uv_mutex_t *handle) {
  InitializeCriticalSection(handle);
  return 0;
}

int uv_mutex_init_recursive(uv_mutex_t *handle) {
  return uv_mutex_init(handle);
}

void uv_mutex_destroy(uv_mutex_t *handle) {
  DeleteCriticalSection(handle);
}

void uv_mutex_lock(uv_mutex_t *handle) {
  EnterCriticalSection(handle);
}

int uv_mutex_trylock(uv_mutex_t *handle) {
  return TryEnterCriticalSection(handle) ? 0 : UV_EBUSY;
}

void uv_mutex_unlock(uv_mutex_t *handle) {
  LeaveCriticalSection(handle);
}

int uv_rwlock_init(uv_rwlock_t *rwlock) {
  InitializeSRWLock(&rwlock->lock);
  return 0;
}

void uv_rwlock_destroy(uv_rwlock_t *rwlock) {
  (void)rwlock; /* it holds nothing */
}

void uv_rwlock_rdlock(uv_rwlock_t *rwlock) {
  AcquireSRWLockShared(&rwlock->lock);
}

int uv_rwlock_tryrdlock(uv_rwlock_t *rwlock) {
  return TryAcquireSRWLockShared(&rwlock->lock) ? 0 : UV_EBUSY;
}

void uv_rwlock_rdunlock(uv_rwlock_t *rwlock) {
  ReleaseSRWLockShared(&rwlock->lock);
}

void uv_rwlock_wrlock(uv_rwlock_t *rwlock) {
  AcquireSRWLockExclusive(&rwlock->lock);
}

int uv_rwlock_trywrlock(uv_rwlock_t *rwlock) {
  return TryAcquireSRWLockExclusive(&rwlock->lock) ? 0 : UV_EBUSY;
}

void uv_rwlock_wrunlock(uv_rwlock_t *rwlock) {
  ReleaseSRWLockExclusive(&rwlock->lock);
}

int uv_sem_init(uv_sem_t *sem, unsigned int value) {
  if (value > INT_MAX)
    return UV_EINVAL;
  *sem = CreateSemaphoreW(NULL, (LONG)value, INT_MAX, NULL);
  return *sem ? 0 : win_last_error();
}

void uv_sem_destroy(uv_sem_t *sem) {
  CloseHandle(*sem);
}

void uv_sem_post(uv_sem_t *sem) {
  ReleaseSemaphore(*sem, 1, NULL);
}

void uv_sem_wait(uv_sem_t *sem) {
  WaitForSingleObject(*sem, INFINITE);
}

int uv_sem_trywait(uv_sem_t *sem) {
  switch (WaitForSingleObject(*sem, 0)) {
  case WAIT_OBJECT_0: return 0;
  case WAIT_TIMEOUT: return UV_EAGAIN;
  default: return win_last_error();
  }
}

int uv_cond_init(uv_cond_t *cond) {
  InitializeConditionVariable(&cond->cond_var);
  return 0;
}

void uv_cond_destroy(uv_cond_t *cond) {
  (void)cond; /* it holds nothing */
}

void uv_cond_signal(uv_cond_t *cond) {
  WakeConditionVariable(&cond->cond_var);
}

void uv_cond_broadcast(uv_cond_t *cond) {
  WakeAllConditionVariable(&cond->cond_var);
}

void uv_cond_wait(uv_cond_t *cond, uv_mutex_t *mutex) {
  SleepConditionVariableCS(&cond->cond_var, mutex, INFINITE);
}

int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout) {
  /* A wait may end up to a tick early. */
  uint64_t now = uv_hrtime();
  uint64_t end = saturating_add(now, timeout);
  do {
    uint64_t milliseconds = saturating_add(end - now, NS_PER_MS - 1) / NS_PER_MS;
    if (SleepConditionVariableCS(&cond->cond_var, mutex, (DWORD)SMALLER(milliseconds, MAXLONG)))
      return 0;
    now = uv_hrtime();
  } while (now < end);
  return UV_ETIMEDOUT;
}

void uv_once(uv_once_t *guard, void (*callback)(void)) {
  BOOL is_first;
  if (InitOnceBeginInitialize(&guard->init_once, 0, &is_first, NULL) && is_first) {
    callback();
    InitOnceComplete(&guard->init_once, 0, NULL);
  }
}
