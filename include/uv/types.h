/* What every other header needs: linkage, system types and the names of the main structs. */
#ifndef UV_TYPES_H
#define UV_TYPES_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "layout.h"

#ifdef _WIN32
#  include "win.h"
#else
#  include "unix.h"
#endif

#if defined(BUILDING_UV_SHARED) && defined(USING_UV_SHARED)
#  error "BUILDING_UV_SHARED and USING_UV_SHARED exclude each other."
#endif

/** Marks an exported function. On Windows, define USING_UV_SHARED when linking to the DLL. */
#ifndef UV_EXTERN
#  if defined(_WIN32) && defined(BUILDING_UV_SHARED)
#    define UV_EXTERN __declspec(dllexport)
#  elif defined(_WIN32) && defined(USING_UV_SHARED)
#    define UV_EXTERN __declspec(dllimport)
#  elif !defined(_WIN32) && defined(__GNUC__)
#    define UV_EXTERN __attribute__((visibility("default")))
#  else
#    define UV_EXTERN
#  endif
#endif

/** The links of a private list. */
struct uv__queue {
  struct uv__queue *next;
  struct uv__queue *prev;
};

/* Each struct is described where it is defined. */
typedef struct uv_async_s uv_async_t;
typedef struct uv_check_s uv_check_t;
typedef struct uv_connect_s uv_connect_t;
typedef struct uv_cpu_info_s uv_cpu_info_t;
typedef struct uv_dir_s uv_dir_t;
typedef struct uv_dirent_s uv_dirent_t;
typedef struct uv_env_item_s uv_env_item_t;
typedef struct uv_fs_event_s uv_fs_event_t;
typedef struct uv_fs_poll_s uv_fs_poll_t;
typedef struct uv_fs_s uv_fs_t;
typedef struct uv_getaddrinfo_s uv_getaddrinfo_t;
typedef struct uv_getnameinfo_s uv_getnameinfo_t;
typedef struct uv_group_s uv_group_t;
typedef struct uv_handle_s uv_handle_t;
typedef struct uv_idle_s uv_idle_t;
typedef struct uv_interface_address_s uv_interface_address_t;
typedef struct uv_loop_s uv_loop_t;
typedef struct uv_metrics_s uv_metrics_t;
typedef struct uv_passwd_s uv_passwd_t;
typedef struct uv_pipe_s uv_pipe_t;
typedef struct uv_poll_s uv_poll_t;
typedef struct uv_prepare_s uv_prepare_t;
typedef struct uv_process_s uv_process_t;
typedef struct uv_random_s uv_random_t;
typedef struct uv_req_s uv_req_t;
typedef struct uv_shutdown_s uv_shutdown_t;
typedef struct uv_signal_s uv_signal_t;
typedef struct uv_statfs_s uv_statfs_t;
typedef struct uv_stream_s uv_stream_t;
typedef struct uv_tcp_s uv_tcp_t;
typedef struct uv_timer_s uv_timer_t;
typedef struct uv_tty_s uv_tty_t;
typedef struct uv_udp_s uv_udp_t;
typedef struct uv_udp_send_s uv_udp_send_t;
typedef struct uv_utsname_s uv_utsname_t;
typedef struct uv_work_s uv_work_t;
typedef struct uv_write_s uv_write_t;

#endif
