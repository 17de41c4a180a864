/* What a thread inherits from the one that starts it. */
#include <signal.h>

#include "thread_unix.h"

_Static_assert(sizeof(sigset_t) <= sizeof((struct thread_settings){0}.signal_mask), "no room");

void thread_settings_save(struct thread_settings *settings) {
  pthread_t self = pthread_self();
  struct sched_param parameters = {0};
  pthread_sigmask(SIG_SETMASK, NULL, (sigset_t *)settings->signal_mask);
  settings->has_cpus = uv_thread_getaffinity(&self, settings->cpus, sizeof settings->cpus) == 0;
  settings->has_policy = pthread_getschedparam(self, &settings->policy, &parameters) == 0;
  settings->priority = parameters.sched_priority;
  settings->has_niceness = thread_get_niceness(&settings->niceness) == 0;
}

/* Only what differs is set: a sandbox may end the process for trying. */
void thread_settings_apply(const struct thread_settings *settings) {
  struct thread_settings now = {0};
  thread_settings_save(&now);
  if (settings->has_cpus && memcmp(settings->cpus, now.cpus, sizeof now.cpus) != 0)
    (void)thread_set_affinity(pthread_self(), settings->cpus);
  if (settings->has_policy &&
      (settings->policy != now.policy || settings->priority != now.priority))
    (void)pthread_setschedparam(pthread_self(), settings->policy,
                                &(struct sched_param){.sched_priority = settings->priority});
  if (settings->has_niceness && settings->niceness != now.niceness)
    (void)thread_set_niceness(settings->niceness);
}

void thread_settings_unmask(const struct thread_settings *settings) {
  pthread_sigmask(SIG_SETMASK, (const sigset_t *)settings->signal_mask, NULL);
}
