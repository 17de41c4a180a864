/* The process title, and the program's arguments whose memory it may take. */
#include "base/setup.h"
#include "seam/thread.h"
#include "system/system.h"

static struct {
  uv_mutex_t mutex;
  char *text;       /* NULL until it is first set or read. */
  char **arguments; /* The copy that the program was given. */
} title;

static int create_mutex(void) {
  return uv_mutex_init(&title.mutex);
}

static void lock_for_fork(void) {
  uv_mutex_lock(&title.mutex);
}

static void unlock(void) {
  uv_mutex_unlock(&title.mutex);
}

static int register_fork_handlers(void) {
  return os_at_fork(lock_for_fork, unlock, unlock);
}

static int lock(void) {
  static const setup_step steps[] = {create_mutex, register_fork_handlers};
  static struct setup setup;
  int error = setup_run(&setup, steps, COUNT_OF(steps));
  if (!error)
    uv_mutex_lock(&title.mutex);
  return error;
}

/* One block holds the pointers and then the strings. */
static char **copy_arguments(size_t count, char **arguments) {
  size_t size = (count + 1) * sizeof(char *);
  for (size_t i = 0; i < count; i++)
    size += strlen(arguments[i]) + 1;
  char **copy = (char **)memory_allocate(size);
  if (copy == NULL)
    return NULL;

  char *next = (char *)&copy[count + 1];
  for (size_t i = 0; i < count; i++) {
    size_t length = strlen(arguments[i]) + 1;
    copy[i] = memcpy(next, arguments[i], length);
    next += length;
  }
  copy[count] = NULL;
  return copy;
}

char **uv_setup_args(int argc, char **argv) {
  if (argc <= 0 || argv == NULL || lock() != 0)
    return argv;
  /* Only the first call can have the memory that the system shows. */
  if (title.arguments == NULL) {
    title.arguments = copy_arguments((size_t)argc, argv);
    if (title.arguments != NULL) {
      os_title_setup(argc, argv);
      argv = title.arguments;
    }
  }
  unlock();
  return argv;
}

int uv_get_process_title(char *buffer, size_t size) {
  int error = reply_is_possible(buffer, &size) ? lock() : UV_EINVAL;
  if (error)
    return error;
  if (title.text == NULL)
    error = os_title_initial(&title.text);
  if (!error)
    error = text_copy_out(title.text, strlen(title.text), buffer, &size);
  unlock();
  return error;
}

int uv_set_process_title(const char *new_title) {
  int error = new_title != NULL ? lock() : UV_EINVAL;
  if (error)
    return error;
  char *copy = memory_copy_string(new_title);
  error = copy != NULL ? os_title_set(copy) : UV_ENOMEM;
  memory_free(error ? copy : title.text);
  if (!error)
    title.text = copy;
  unlock();
  return error;
}

void title_release(void) {
  memory_free(title.text);
  memory_free((void *)title.arguments);
  title.text = NULL;
  title.arguments = NULL;
}
