/* The places where the structs of Julia's fork of libuv differ. These give libuv's layouts;
 * xuv's build for Julia names a header with the others in UV__LAYOUT. */
#ifndef UV_LAYOUT_H
#define UV_LAYOUT_H

#ifdef UV__LAYOUT
#  include UV__LAYOUT
#else
#  define UV__LIBUV_ONLY(fields) fields
#  define UV__LIBUV_ORDER(first, second, third) first, second, third
#  define UV__LOOP_WORDS_FEWER 0
#  define UV__REQ_EXTRA
#  define UV__FS_EXTRA
#  define UV__PROCESS_OPTIONS_EXTRA
#  define UV__PASSWD_EXTRA
#  define UV__INTERFACE_EXTRA
#endif

#endif
