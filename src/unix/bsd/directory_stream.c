/* The BSDs have nothing beyond kqueue to watch a directory with. */
#include "notify/kqueue/directory_stream.h"

int directory_stream_open(struct file_watch *watch, int directory,
                          struct directory_stream **result) {
  (void)watch;
  (void)directory;
  (void)result;
  return UV_ENOSYS;
}

void directory_stream_close(struct directory_stream *stream) {
  (void)stream;
}
