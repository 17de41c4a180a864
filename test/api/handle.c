/* What all handles and requests have in common. */
#include "network.h"

static union uv_any_handle any;

static int init_async(uv_loop_t *loop, uv_async_t *async) {
  return uv_async_init(loop, async, NULL);
}

static int init_as(uv_loop_t *loop, uv_handle_type type) {
  switch (type) {
  case UV_ASYNC: return init_async(loop, &any.async);
  case UV_CHECK: return uv_check_init(loop, &any.check);
  case UV_FS_EVENT: return uv_fs_event_init(loop, &any.fs_event);
  case UV_FS_POLL: return uv_fs_poll_init(loop, &any.fs_poll);
  case UV_IDLE: return uv_idle_init(loop, &any.idle);
  case UV_NAMED_PIPE: return uv_pipe_init(loop, &any.pipe, 0);
  case UV_PREPARE: return uv_prepare_init(loop, &any.prepare);
  case UV_TCP: return uv_tcp_init(loop, &any.tcp);
  case UV_TIMER: return uv_timer_init(loop, &any.timer);
  case UV_UDP: return uv_udp_init(loop, &any.udp);
  default: return uv_signal_init(loop, &any.signal);
  }
}

static const uv_handle_type types[] = {UV_ASYNC, UV_CHECK,      UV_FS_EVENT, UV_FS_POLL,
                                       UV_IDLE,  UV_NAMED_PIPE, UV_PREPARE,  UV_TCP,
                                       UV_TIMER, UV_UDP,        UV_SIGNAL};

static void scribble_on_close(uv_handle_t *handle) {
  EXPECT(uv_is_closing(handle) && !uv_is_active(handle));
  note_close(handle);
  memset(&any, 0x5a, sizeof any);
}

TEST(every_type_starts_from_dirty_memory_keeps_its_data_and_closes_later) {
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    memset(&any, 0xa5, sizeof any);
    uv_handle_set_data(&any.handle, "h");
    any.handle.u.fd = 42;
    EXPECT_OK(init_as(loop, types[i]));
    EXPECT_STR(uv_handle_get_data(&any.handle), "h");
    EXPECT_EQ(uv_handle_get_type(&any.handle), types[i]);
    EXPECT(uv_handle_get_loop(&any.handle) == loop);
    EXPECT(uv_has_ref(&any.handle) && !uv_is_closing(&any.handle));
    EXPECT_EQ(uv_is_active(&any.handle), types[i] == UV_ASYNC);
    uv_close(&any.handle, scribble_on_close);
    EXPECT(uv_is_closing(&any.handle) && !uv_is_active(&any.handle));
    EXPECT(types[i] == UV_ASYNC || on_windows() || any.handle.u.fd == 42);
    EXPECT_NOTES("");
    AWAIT_NOTES(loop, "h:close");
  }
}

TEST(a_handle_without_a_descriptor_has_no_fileno_or_buffer_size) {
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    bool could = types[i] == UV_TCP || types[i] == UV_UDP || types[i] == UV_NAMED_PIPE;
    uv_os_fd_t descriptor;
    int size = 0;
    EXPECT_OK(init_as(loop, types[i]));
    EXPECT_ERROR(uv_fileno(&any.handle, &descriptor), could ? UV_EBADF : UV_EINVAL);
    if (!on_windows())
      EXPECT_ERROR(uv_send_buffer_size(&any.handle, &size), could ? UV_EBADF : UV_ENOTSUP);
    close_all(loop);
  }
}

TEST(buffer_sizes_are_read_with_zero_and_set_otherwise) {
  int (*const calls[])(uv_handle_t *, int *) = {uv_send_buffer_size, uv_recv_buffer_size};
  udp_bound(loop, &any.udp);
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    int size = 20000;
    EXPECT_OK(calls[i](&any.handle, &size));
    size = 0;
    EXPECT_OK(calls[i](&any.handle, &size));
    /* Linux doubles it. */
    EXPECT(size == 20000 || size == 40000);
    EXPECT_ERROR(calls[i](&any.handle, NULL), UV_EINVAL);
    EXPECT_ERROR(calls[i](NULL, &size), UV_EINVAL);
  }
  close_all(loop);
}

TEST(a_closing_handle_has_no_fileno) {
  uv_os_fd_t descriptor;
  udp_bound(loop, &any.udp);
  EXPECT_OK(uv_fileno(&any.handle, &descriptor));
  CLOSE(&any, NULL);
  EXPECT_ERROR(uv_fileno(&any.handle, &descriptor), UV_EBADF);
  close_all(loop);
}

TEST(references_are_a_flag_and_not_a_count) {
  EXPECT_OK(init_as(loop, UV_ASYNC));
  uv_ref(&any.handle);
  uv_ref(&any.handle);
  uv_unref(&any.handle);
  EXPECT(!uv_has_ref(&any.handle) && !uv_loop_alive(loop));
  uv_unref(&any.handle);
  uv_ref(&any.handle);
  EXPECT(uv_has_ref(&any.handle) && uv_loop_alive(loop));
  CLOSE(&any, NULL);
  uv_unref(&any.handle);
  uv_ref(&any.handle);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(loop->active_handles, 0);
}

static uv_timer_t timers[3] = {{.data = "a"}, {.data = "b"}, {.data = "c"}};

TEST(close_callbacks_run_newest_first) {
  for (size_t i = 0; i < COUNT_OF(timers); i++) {
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
    CLOSE(&timers[i], note_close);
  }
  AWAIT_NOTES(loop, "c:close b:close a:close");
}

static void close_another(uv_handle_t *handle) {
  note_close(handle);
  CLOSE(&timers[1], note_close);
}

TEST(a_close_from_a_close_callback_waits_for_the_next_iteration) {
  EXPECT_OK(uv_timer_init(loop, &timers[0]));
  EXPECT_OK(uv_timer_init(loop, &timers[1]));
  CLOSE(&timers[0], close_another);
  EXPECT_NE(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_NOTES("a:close");
  AWAIT_NOTES(loop, "b:close");
}

TEST_BARE(every_type_has_a_name_and_a_size) {
#define CHECK_HANDLE(TYPE, name)                                                                   \
  EXPECT_STR(uv_handle_type_name(UV_##TYPE), #name);                                               \
  EXPECT_EQ(uv_handle_size(UV_##TYPE), sizeof(uv_##name##_t));
#define CHECK_REQUEST(TYPE, name)                                                                  \
  EXPECT_STR(uv_req_type_name(UV_##TYPE), #name);                                                  \
  EXPECT_EQ(uv_req_size(UV_##TYPE), sizeof(uv_##name##_t));
  UV_HANDLE_TYPE_MAP(CHECK_HANDLE)
  UV_REQ_TYPE_MAP(CHECK_REQUEST)
  EXPECT_STR(uv_handle_type_name(UV_FILE), "file");
  EXPECT_STR(uv_handle_type_name(UV_UNKNOWN_HANDLE), NULL);
  EXPECT_STR(uv_handle_type_name(UV_HANDLE_TYPE_MAX), NULL);
  EXPECT_STR(uv_req_type_name(UV_UNKNOWN_REQ), NULL);
  EXPECT_STR(uv_req_type_name(UV_REQ_TYPE_MAX), NULL);
  EXPECT_EQ(uv_handle_size(UV_FILE), SIZE_MAX);
  EXPECT_EQ(uv_handle_size(UV_UNKNOWN_HANDLE), SIZE_MAX);
  EXPECT_EQ(uv_req_size(UV_UNKNOWN_REQ), SIZE_MAX);
}

TEST(a_network_request_has_a_type_and_data_and_cannot_be_cancelled) {
  uv_udp_send_t send;
  uv_req_t *request = (uv_req_t *)&send;
  int port = udp_bound(loop, &any.udp);
  uv_req_set_data(request, "r");
  EXPECT_OK(uv_udp_send(&send, &any.udp, text_buffer("x"), 1, loopback(port), note_send));
  EXPECT_EQ(uv_req_get_type(request), UV_UDP_SEND);
  EXPECT_STR(uv_req_get_data(request), "r");
  EXPECT_ERROR(uv_cancel(request), UV_EINVAL);
  AWAIT_NOTES(loop, "r:send:ok");
  close_all(loop);
}

static bool prints(void (*print)(uv_loop_t *, FILE *), const char *flags, void *handle) {
  char text[4096] = "";
  char line[64];
  FILE *file = fopen("handles", "w+");
  EXPECT(file);
  print(test_loop(), file);
  EXPECT_EQ(fseek(file, 0, SEEK_SET), 0);
  EXPECT_LT(fread(text, 1, sizeof text - 1, file), sizeof text - 1);
  EXPECT_EQ(fclose(file), 0);
  (void)snprintf(line, sizeof line, "[%s] timer    %p\n", flags, handle);
  return strstr(text, line) != NULL;
}

TEST(printing_shows_each_handle_with_its_flags) {
  for (size_t i = 0; i < COUNT_OF(timers); i++)
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
  EXPECT_OK(uv_timer_start(&timers[1], note_timer, 1000, 0));
  EXPECT_OK(uv_timer_start(&timers[2], note_timer, 1000, 0));
  uv_unref(HANDLE_OF(&timers[2]));
  EXPECT(prints(uv_print_all_handles, "R--", &timers[0]));
  EXPECT(prints(uv_print_all_handles, "RA-", &timers[1]));
  EXPECT(!prints(uv_print_active_handles, "R--", &timers[0]));
  EXPECT(prints(uv_print_active_handles, "-A-", &timers[2]));
  close_all(loop);
}
