/* How the structs of Julia's fork of libuv differ: see uv/layout.h. */
#ifndef XUV_JULIA_LAYOUT_H
#define XUV_JULIA_LAYOUT_H

/* Its times have 64 bits of seconds and 32 of the fraction. Only here is that two longs. */
#if !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#  error "the build for Julia needs a 64-bit little-endian system"
#endif

#define UV__LIBUV_ONLY(fields)
#define UV__LIBUV_ORDER(first, second, third) third, first, second
#define UV__LOOP_WORDS_FEWER 5
#define UV__REQ_EXTRA uv_loop_t *loop;
#define UV__FS_EXTRA double reserved_time;
#define UV__PASSWD_EXTRA char *gecos;
#define UV__PROCESS_OPTIONS_EXTRA                                                                  \
  char *cpumask;                                                                                   \
  size_t cpumask_size;
#define UV__INTERFACE_EXTRA                                                                        \
  union {                                                                                          \
    struct sockaddr_in broadcast4;                                                                 \
  } broadcast;

/* Its length is a size_t, so calls.c has the function of this name. */
#define uv_buf_init xuv_buf_init_32

#endif
