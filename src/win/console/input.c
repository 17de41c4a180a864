/* Reading from the console: lines in normal mode, keys in the others. Either is turned into bytes
 * here, and the console is asked for more only when the stream has taken them all. */
#include "base/memory.h"
#include "console/console.h"
#include "console/keys.h"
#include "console/line.h"
#include "object_wait.h"

enum {
  RECORDS_PER_READ = 128,
  CAPACITY = 3 * LINE_MAX_UNITS + KEY_MAX_BYTES,
};

/* In all but the first, a report is queued or will be. */
enum input_state {
  INPUT_IDLE,
  INPUT_AWAITING_KEYS,
  INPUT_AWAITING_LINE,
  INPUT_REPORTING,
};

struct console_input {
  uv_tty_t *tty;
  HANDLE handle;
  enum input_state state;
  struct mail mail;
  struct object_wait keys;
  struct line_read *line;
  int error;
  WCHAR held;
  DWORD next_record, record_count; /* taken from the console, and not yet encoded */
  INPUT_RECORD records[RECORDS_PER_READ];
  size_t start, end;
  char bytes[CAPACITY];
};

static struct console_input *input_of(uv_stream_t *stream) {
  return console_of((uv_tty_t *)stream)->input;
}

static bool has_records(const struct console_input *input) {
  return input->next_record < input->record_count;
}

static bool has_input(const struct console_input *input) {
  return input->start < input->end || input->error || has_records(input);
}

/* Reading more records than there are would be fine, but reading from none would block. */
static void take_records(struct console_input *input) {
  DWORD count;
  if (!GetNumberOfConsoleInputEvents(input->handle, &count) ||
      (count > 0 && !ReadConsoleInputW(input->handle, input->records, RECORDS_PER_READ, &count))) {
    input->error = win_last_error();
    return;
  }
  input->next_record = 0;
  input->record_count = count;
}

/* Returns false if there was no room for all its repeats. */
static bool encode_key(struct console_input *input, KEY_EVENT_RECORD *key) {
  while (CAPACITY - input->end >= KEY_MAX_BYTES) {
    input->end += keys_encode(key, &input->held, input->bytes + input->end);
    if (key->wRepeatCount <= 1)
      return true;
    key->wRepeatCount--;
  }
  return false;
}

static void encode_records(struct console_input *input) {
  for (; has_records(input); input->next_record++) {
    INPUT_RECORD *record = &input->records[input->next_record];
    if (record->EventType == WINDOW_BUFFER_SIZE_EVENT)
      console_check_size();
    else if (record->EventType == KEY_EVENT && !line_is_interruption(&record->Event.KeyEvent) &&
             !encode_key(input, &record->Event.KeyEvent))
      break;
  }
}

static void take_line(struct console_input *input) {
  const WCHAR *units;
  size_t count;
  input->error = line_read_result(input->line, &units, &count);
  for (size_t i = 0; i < count; i++)
    input->end += keys_encode_text(units[i], &input->held, input->bytes + input->end);
  line_read_release(input->line);
  input->line = NULL;
}

static void on_keys(struct object_wait *keys);

void console_input_resume(struct console_input *input) {
  struct loop *loop = handle_loop(input->tty);
  if (input->state != INPUT_IDLE || !stream_is_reading(input->tty))
    return;
  if (!has_input(input) && console_of(input->tty)->mode == UV_TTY_MODE_NORMAL)
    input->error = line_read_start(loop, &input->mail, &input->line);
  else if (!has_input(input))
    input->error = object_wait_open(loop, &input->keys, on_keys);
  if (input->line) {
    input->state = INPUT_AWAITING_LINE;
  } else if (has_input(input)) {
    input->state = INPUT_REPORTING;
    mail_post(loop, &input->mail);
  } else {
    input->state = INPUT_AWAITING_KEYS;
    object_wait_start(&input->keys, input->handle);
  }
}

static void report(struct console_input *input) {
  uv_stream_t *stream = (uv_stream_t *)input->tty;
  encode_records(input);
  if (has_input(input)) {
    /* Nothing new may start while the callbacks run, nor be left to pause. */
    input->state = INPUT_REPORTING;
    stream_on_readable(stream);
    if (handle_is_closing(stream))
      return;
  }
  input->state = INPUT_IDLE;
  console_input_resume(input);
}

static void on_keys(struct object_wait *keys) {
  struct console_input *input = CONTAINER_OF(keys, struct console_input, keys);
  take_records(input);
  report(input);
}

static void deliver(struct loop *loop, struct mail *mail) {
  struct console_input *input = CONTAINER_OF(mail, struct console_input, mail);
  (void)loop;
  if (input->state == INPUT_AWAITING_LINE)
    take_line(input);
  report(input);
}

void console_input_pause(struct console_input *input) {
  if (input->state == INPUT_AWAITING_LINE) {
    line_read_interrupt(input->line);
  } else if (input->state == INPUT_AWAITING_KEYS) {
    object_wait_close(&input->keys);
    input->state = INPUT_IDLE;
  }
}

/* A program that sets STREAM_READABLE itself can try to read a screen, which never has input. */
void console_read_arm(uv_stream_t *stream) {
  if (input_of(stream))
    console_input_resume(input_of(stream));
}

void console_read_disarm(uv_stream_t *stream) {
  if (input_of(stream))
    console_input_pause(input_of(stream));
}

ssize_t console_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct console_input *input = input_of(stream);
  size_t size = SMALLER(input->end - input->start, buffer->len);
  if (size == 0) {
    int error = input->error;
    input->error = 0;
    return error ? error : UV_EAGAIN;
  }
  memcpy(buffer->base, input->bytes + input->start, size);
  input->start += size;
  if (input->start == input->end)
    input->start = input->end = 0;
  return (ssize_t)size;
}

int console_input_open(uv_tty_t *tty, struct console_input **result) {
  struct console_input *input = memory_allocate_zeroed(1, sizeof *input);
  if (!input)
    return UV_ENOMEM;
  input->tty = tty;
  input->mail.deliver = deliver;
  input->handle = console_open_device(L"CONIN$");
  if (input->handle != INVALID_HANDLE_VALUE) {
    *result = input;
    return 0;
  }
  int error = win_last_error();
  memory_free(input);
  return error;
}

HANDLE console_input_handle(const struct console_input *input) {
  return input->handle;
}

void console_input_close(struct console_input *input) {
  console_input_pause(input);
  if (input->line)
    line_read_release(input->line);
  mail_withdraw(handle_loop(input->tty), &input->mail);
  object_wait_close(&input->keys);
  CloseHandle(input->handle);
  memory_free(input);
}
