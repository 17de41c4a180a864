/* The fields that only Julia's structs have. */
#include "julia.h"

#include "base/memory.h"
#include "io/stream.h"

#include <ifaddrs.h>
#include <net/if.h>

/* Julia leaves a stream open while this, its `shutdown_req`, is set. */
SAME_FIELD(struct stream, shutdown, uv_stream_t, reserved_head[1]);

int xuv_julia_affinity_lend(const uv_process_options_t *options, char **own_mask) {
  *own_mask = NULL;
  if (!options->cpumask)
    return 0;
  int size = uv_cpumask_size();
  if (size < 0)
    return size;
  char *mask = memory_allocate((size_t)size);
  if (!mask)
    return UV_ENOMEM;
  uv_thread_t self = uv_thread_self();
  int error = uv_thread_setaffinity(&self, options->cpumask, mask, options->cpumask_size);
  if (error)
    memory_free(mask);
  else
    *own_mask = mask;
  return error;
}

void xuv_julia_affinity_restore(char *own_mask) {
  if (!own_mask)
    return;
  uv_thread_t self = uv_thread_self();
  (void)uv_thread_setaffinity(&self, own_mask, NULL, (size_t)uv_cpumask_size());
  memory_free(own_mask);
}

bool xuv_julia_user_fill(uv_passwd_t *user, const struct passwd *entry) {
  user->gecos = memory_copy_string(entry->pw_gecos ? entry->pw_gecos : "");
  return user->gecos != NULL;
}

void xuv_julia_user_free(uv_passwd_t *user) {
  memory_free(user->gecos);
  user->gecos = NULL;
}

void xuv_julia_interface_fill(uv_interface_address_t *item, const struct ifaddrs *entry) {
  if (entry->ifa_addr->sa_family == AF_INET && entry->ifa_flags & IFF_BROADCAST &&
      entry->ifa_broadaddr)
    memcpy(&item->broadcast, entry->ifa_broadaddr, sizeof item->broadcast);
}
