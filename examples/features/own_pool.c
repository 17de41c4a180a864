/* A pool of one thread, for a library that is not thread-safe. Its jobs run one at a time, in
 * order, and do not hold up the default pool. */

#include "../example.h"

#include <xuv.h>

static int last_row; /* Only the pool's one job touches this, so it needs no lock. */

struct insert {
  uv_work_t work;
  const char *name;
  int row;
};

static void run_insert(uv_work_t *work) {
  struct insert *insert = work->data;
  insert->row = ++last_row;
}

static void on_inserted(uv_work_t *work, int status) {
  struct insert *insert = work->data;
  MUST(status);
  printf("row %d: %s\n", insert->row, insert->name);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  struct insert inserts[] = {{.name = "ant"}, {.name = "bee"}, {.name = "cat"}};
  xuv_pool_t *database;
  MUST(xuv_pool_create(&database, 1));
  for (int i = 0; i < 3; i++) {
    inserts[i].work.data = &inserts[i];
    MUST(xuv_queue_work(loop, database, &inserts[i].work, run_insert, on_inserted));
  }
  uv_run(loop, UV_RUN_DEFAULT);
  MUST(xuv_pool_destroy(database));
  return MUST(uv_loop_close(loop));
}
