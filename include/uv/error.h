/* Error codes, their names and their messages. */
#ifndef UV_ERROR_H
#define UV_ERROR_H

#include "errno.h"
#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Applies `XX(name, message)` to every error. */
#define UV_ERRNO_MAP(XX)                                                                           \
  XX(E2BIG, "argument list too long")                                                              \
  XX(EACCES, "permission denied")                                                                  \
  XX(EADDRINUSE, "address already in use")                                                         \
  XX(EADDRNOTAVAIL, "address not available")                                                       \
  XX(EAFNOSUPPORT, "address family not supported")                                                 \
  XX(EAGAIN, "resource temporarily unavailable")                                                   \
  XX(EAI_ADDRFAMILY, "address family not supported")                                               \
  XX(EAI_AGAIN, "temporary failure")                                                               \
  XX(EAI_BADFLAGS, "bad ai_flags value")                                                           \
  XX(EAI_BADHINTS, "invalid value for hints")                                                      \
  XX(EAI_CANCELED, "request canceled")                                                             \
  XX(EAI_FAIL, "permanent failure")                                                                \
  XX(EAI_FAMILY, "ai_family not supported")                                                        \
  XX(EAI_MEMORY, "out of memory")                                                                  \
  XX(EAI_NODATA, "no address")                                                                     \
  XX(EAI_NONAME, "unknown node or service")                                                        \
  XX(EAI_OVERFLOW, "argument buffer overflow")                                                     \
  XX(EAI_PROTOCOL, "resolved protocol is unknown")                                                 \
  XX(EAI_SERVICE, "service not available for socket type")                                         \
  XX(EAI_SOCKTYPE, "socket type not supported")                                                    \
  XX(EALREADY, "connection already in progress")                                                   \
  XX(EBADF, "bad file descriptor")                                                                 \
  XX(EBUSY, "resource busy or locked")                                                             \
  XX(ECANCELED, "operation canceled")                                                              \
  XX(ECHARSET, "invalid Unicode character")                                                        \
  XX(ECONNABORTED, "software caused connection abort")                                             \
  XX(ECONNREFUSED, "connection refused")                                                           \
  XX(ECONNRESET, "connection reset by peer")                                                       \
  XX(EDESTADDRREQ, "destination address required")                                                 \
  XX(EEXIST, "file already exists")                                                                \
  XX(EFAULT, "bad address in system call argument")                                                \
  XX(EFBIG, "file too large")                                                                      \
  XX(EHOSTUNREACH, "host is unreachable")                                                          \
  XX(EINTR, "interrupted system call")                                                             \
  XX(EINVAL, "invalid argument")                                                                   \
  XX(EIO, "i/o error")                                                                             \
  XX(EISCONN, "socket is already connected")                                                       \
  XX(EISDIR, "illegal operation on a directory")                                                   \
  XX(ELOOP, "too many symbolic links encountered")                                                 \
  XX(EMFILE, "too many open files")                                                                \
  XX(EMSGSIZE, "message too long")                                                                 \
  XX(ENAMETOOLONG, "name too long")                                                                \
  XX(ENETDOWN, "network is down")                                                                  \
  XX(ENETUNREACH, "network is unreachable")                                                        \
  XX(ENFILE, "file table overflow")                                                                \
  XX(ENOBUFS, "no buffer space available")                                                         \
  XX(ENODEV, "no such device")                                                                     \
  XX(ENOENT, "no such file or directory")                                                          \
  XX(ENOMEM, "not enough memory")                                                                  \
  XX(ENONET, "machine is not on the network")                                                      \
  XX(ENOPROTOOPT, "protocol not available")                                                        \
  XX(ENOSPC, "no space left on device")                                                            \
  XX(ENOSYS, "function not implemented")                                                           \
  XX(ENOTCONN, "socket is not connected")                                                          \
  XX(ENOTDIR, "not a directory")                                                                   \
  XX(ENOTEMPTY, "directory not empty")                                                             \
  XX(ENOTSOCK, "socket operation on non-socket")                                                   \
  XX(ENOTSUP, "operation not supported on socket")                                                 \
  XX(EOVERFLOW, "value too large for defined data type")                                           \
  XX(EPERM, "operation not permitted")                                                             \
  XX(EPIPE, "broken pipe")                                                                         \
  XX(EPROTO, "protocol error")                                                                     \
  XX(EPROTONOSUPPORT, "protocol not supported")                                                    \
  XX(EPROTOTYPE, "protocol wrong type for socket")                                                 \
  XX(ERANGE, "result too large")                                                                   \
  XX(EROFS, "read-only file system")                                                               \
  XX(ESHUTDOWN, "cannot send after transport endpoint shutdown")                                   \
  XX(ESPIPE, "invalid seek")                                                                       \
  XX(ESRCH, "no such process")                                                                     \
  XX(ETIMEDOUT, "connection timed out")                                                            \
  XX(ETXTBSY, "text file is busy")                                                                 \
  XX(EXDEV, "cross-device link not permitted")                                                     \
  XX(UNKNOWN, "unknown error")                                                                     \
  XX(EOF, "end of file")                                                                           \
  XX(ENXIO, "no such device or address")                                                           \
  XX(EMLINK, "too many links")                                                                     \
  XX(EHOSTDOWN, "host is down")                                                                    \
  XX(EREMOTEIO, "remote I/O error")                                                                \
  XX(ENOTTY, "inappropriate ioctl for device")                                                     \
  XX(EFTYPE, "inappropriate file type or format")                                                  \
  XX(EILSEQ, "illegal byte sequence")                                                              \
  XX(ESOCKTNOSUPPORT, "socket type not supported")                                                 \
  XX(ENODATA, "no data available")                                                                 \
  XX(EUNATCH, "protocol driver not attached")                                                      \
  XX(ENOEXEC, "exec format error")

/** Every error is negative, so a result of 0 or more is a success. Values differ between
 *  systems. */
typedef enum {
#define UV__ENUMERATE(name, message) UV_##name = UV__##name,
  UV_ERRNO_MAP(UV__ENUMERATE)
#undef UV__ENUMERATE
  UV_ERRNO_MAX = UV__EOF - 1
} uv_errno_t;

/** The exit status of a child that other code has reaped. libuv has no such code, so it is left
 *  out of UV_ERRNO_MAP, but it has a name and a message. */
#define UV_ECHILD UV__CODE(ECHILD, 4019)

/** The name of an error, such as "ENOENT". The text is never freed. */
UV_EXTERN const char *uv_err_name(int err);

/** Writes the name of an error to `buf`, cut to `buflen` bytes with the NUL.
 *  @return `buf`. */
UV_EXTERN char *uv_err_name_r(int err, char *buf, size_t buflen);

/** The message for an error, such as "broken pipe". The text is never freed. */
UV_EXTERN const char *uv_strerror(int err);

/** Writes the message for an error to `buf`, cut to `buflen` bytes with the NUL.
 *  @return `buf`. */
UV_EXTERN char *uv_strerror_r(int err, char *buf, size_t buflen);

/** Turns an errno, or on Windows a GetLastError() value, into an error code. A value that is
 *  already one is returned as it is. */
UV_EXTERN int uv_translate_sys_error(int sys_errno);

#ifdef __cplusplus
}
#endif

#endif
