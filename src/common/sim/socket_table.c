/* The numbers of simulated sockets. A provider is given only a number, so all worlds share one
 * table. Its pages never move, so finding a socket takes no lock. */
#include "seam/thread.h"
#include "sim/socket.h"

enum {
  FIRST_NUMBER = 0x40000000, /* no descriptor or handle is as high */
  PAGE_SLOTS = 256,
  PAGES = 4096,
};

struct slot {
  struct socket *socket;
  size_t next_free;
};

static struct {
  uv_mutex_t lock;
  size_t used;       /* slots that have ever had a socket */
  size_t count;      /* those that have one now */
  size_t first_free; /* if those two differ */
  struct slot *pages[PAGES];
} table;

static void lock(void) {
  uv_mutex_lock(&table.lock);
}

static void unlock(void) {
  uv_mutex_unlock(&table.lock);
}

int socket_table_set_up(void) {
  int error = uv_mutex_init(&table.lock);
  if (error)
    return error;
  error = os_at_fork(lock, unlock, unlock);
  if (error)
    uv_mutex_destroy(&table.lock);
  return error;
}

static struct slot *slot_at(size_t index) {
  return &table.pages[index / PAGE_SLOTS][index % PAGE_SLOTS];
}

static int add_free_slot(void) {
  size_t page = table.used / PAGE_SLOTS;
  if (page == PAGES)
    return UV_EMFILE;
  if (!table.pages[page])
    table.pages[page] = memory_allocate_zeroed(PAGE_SLOTS, sizeof(struct slot));
  if (!table.pages[page])
    return UV_ENOMEM;
  table.first_free = table.used++;
  return 0;
}

int socket_register(struct socket *socket) {
  lock();
  int error = table.count == table.used ? add_free_slot() : 0;
  if (!error) {
    struct slot *slot = slot_at(table.first_free);
    socket->number = (uv_os_sock_t)(FIRST_NUMBER + table.first_free);
    slot->socket = socket;
    table.first_free = slot->next_free;
    table.count++;
  }
  unlock();
  return error;
}

void socket_unregister(const struct socket *socket) {
  size_t index = (size_t)socket->number - FIRST_NUMBER;
  lock();
  *slot_at(index) = (struct slot){NULL, table.first_free};
  table.first_free = index;
  if (--table.count == 0) {
    for (size_t page = 0; page * PAGE_SLOTS < table.used; page++) {
      memory_free(table.pages[page]);
      table.pages[page] = NULL;
    }
    table.used = 0;
  }
  unlock();
}

struct socket *socket_numbered(uv_os_sock_t number) {
  size_t index = (size_t)number - FIRST_NUMBER;
  return index / PAGE_SLOTS < PAGES && table.pages[index / PAGE_SLOTS] ? slot_at(index)->socket
                                                                       : NULL;
}
