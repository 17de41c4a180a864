/* Locks and other ways for threads to wait for each other. None may move or be destroyed in use. */
#ifndef UV_SYNC_H
#define UV_SYNC_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Prepares a mutex, which its holder must not lock again.
 *  @return 0 or an error. */
UV_EXTERN int uv_mutex_init(uv_mutex_t *handle);

/** Prepares a mutex that its holder may lock again.
 *  @return 0 or an error. */
UV_EXTERN int uv_mutex_init_recursive(uv_mutex_t *handle);

/** Releases an unlocked mutex. */
UV_EXTERN void uv_mutex_destroy(uv_mutex_t *handle);

/** Waits for the mutex and takes it. */
UV_EXTERN void uv_mutex_lock(uv_mutex_t *handle);

/** Takes the mutex if it is free.
 *  @return 0 or UV_EBUSY. */
UV_EXTERN int uv_mutex_trylock(uv_mutex_t *handle);

/** Gives up a mutex that the caller holds. */
UV_EXTERN void uv_mutex_unlock(uv_mutex_t *handle);

/** Prepares a read-write lock.
 *  @return 0 or an error. */
UV_EXTERN int uv_rwlock_init(uv_rwlock_t *rwlock);

/** Releases an unlocked read-write lock. */
UV_EXTERN void uv_rwlock_destroy(uv_rwlock_t *rwlock);

/** Waits until there is no writer, and takes a share of the lock. */
UV_EXTERN void uv_rwlock_rdlock(uv_rwlock_t *rwlock);

/** Takes a share of the lock if that needs no wait.
 *  @return 0 or UV_EBUSY. */
UV_EXTERN int uv_rwlock_tryrdlock(uv_rwlock_t *rwlock);

/** Gives up a reader's share. */
UV_EXTERN void uv_rwlock_rdunlock(uv_rwlock_t *rwlock);

/** Waits until the lock is free, and takes all of it. */
UV_EXTERN void uv_rwlock_wrlock(uv_rwlock_t *rwlock);

/** Takes all of the lock if it is free.
 *  @return 0 or UV_EBUSY. */
UV_EXTERN int uv_rwlock_trywrlock(uv_rwlock_t *rwlock);

/** Gives up the writer's hold. */
UV_EXTERN void uv_rwlock_wrunlock(uv_rwlock_t *rwlock);

/** Prepares a semaphore with a count of `value`.
 *  @return 0 or an error. */
UV_EXTERN int uv_sem_init(uv_sem_t *sem, unsigned int value);

/** Releases a semaphore. */
UV_EXTERN void uv_sem_destroy(uv_sem_t *sem);

/** Adds one to the count. */
UV_EXTERN void uv_sem_post(uv_sem_t *sem);

/** Waits until the count is positive, and takes one from it. */
UV_EXTERN void uv_sem_wait(uv_sem_t *sem);

/** Takes one from the count if it is positive.
 *  @return 0 or UV_EAGAIN. */
UV_EXTERN int uv_sem_trywait(uv_sem_t *sem);

/** Prepares a condition variable.
 *  @return 0 or an error. */
UV_EXTERN int uv_cond_init(uv_cond_t *cond);

/** Releases a condition variable. */
UV_EXTERN void uv_cond_destroy(uv_cond_t *cond);

/** Wakes a waiter, if there is one. */
UV_EXTERN void uv_cond_signal(uv_cond_t *cond);

/** Wakes every waiter. */
UV_EXTERN void uv_cond_broadcast(uv_cond_t *cond);

/** Gives up `mutex`, waits to be woken, and takes it again. It can wake for no reason. */
UV_EXTERN void uv_cond_wait(uv_cond_t *cond, uv_mutex_t *mutex);

/** Like uv_cond_wait(), for at most `timeout` nanoseconds.
 *  @return 0 or UV_ETIMEDOUT. */
UV_EXTERN int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout);

/** Prepares a barrier for `count` threads.
 *  @return 0, UV_EINVAL if that is 0, or another error. */
UV_EXTERN int uv_barrier_init(uv_barrier_t *barrier, unsigned int count);

/** Releases a barrier, once its last waiters have left. */
UV_EXTERN void uv_barrier_destroy(uv_barrier_t *barrier);

/** Waits for the other threads.
 *  @return Nonzero in exactly one of them, which may clean up. */
UV_EXTERN int uv_barrier_wait(uv_barrier_t *barrier);

/** Runs `callback` once for a guard set to UV_ONCE_INIT. Other callers wait until it is done. */
UV_EXTERN void uv_once(uv_once_t *guard, void (*callback)(void));

#ifdef __cplusplus
}
#endif

#endif
