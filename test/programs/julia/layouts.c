/* Prints the layouts and constants of a uv.h, so that Julia's can be compared with the one that
 * xuv's build for it sees. julia.sh makes the table. */
#include <stddef.h>
#include <stdio.h>
#include <uv.h>

#define CONSTANT(name, value) printf("%s = %ld\n", #name, (long)(name));
#define TYPE(name, size, alignment) printf("%s: %zu\n", #name, sizeof(name));
#define FIELD(type, name, offset) printf("%s.%s: %zu\n", #type, #name, offsetof(type, name));

int main(void) {
#ifdef TABLE
#  include TABLE
  FIELD(uv_req_t, loop, 0)
  FIELD(uv_stream_t, io_watcher.fd, 0)
  FIELD(uv_process_options_t, cpumask, 0)
  FIELD(uv_process_options_t, cpumask_size, 0)
  FIELD(uv_passwd_t, gecos, 0)
  FIELD(uv_interface_address_t, broadcast, 0)
#endif
  return 0;
}
