/* Finds the file for a request, following no link, and composes the head of the reply. */

#include "server.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static void check_next_name(struct connection *connection);

static const char *status_line(enum http_status status) {
  switch (status) {
  case HTTP_OK: return "200 OK";
  case HTTP_MOVED: return "301 Moved Permanently";
  case HTTP_BAD_REQUEST: return "400 Bad Request";
  case HTTP_FORBIDDEN: return "403 Forbidden";
  case HTTP_NOT_FOUND: return "404 Not Found";
  case HTTP_METHOD_NOT_ALLOWED: return "405 Method Not Allowed";
  case HTTP_CONTENT_TOO_LARGE: return "413 Content Too Large";
  case HTTP_URI_TOO_LONG: return "414 URI Too Long";
  case HTTP_HEADERS_TOO_LARGE: return "431 Request Header Fields Too Large";
  case HTTP_UNAVAILABLE: return "503 Service Unavailable";
  default: return "500 Internal Server Error";
  }
}

static enum http_status status_of(int error) {
  switch (error) {
  case UV_ENOENT:
  case UV_ENOTDIR:
  case UV_EISDIR:
  case UV_ENXIO:
  case UV_EINVAL: return HTTP_NOT_FOUND;
  case UV_EACCES:
  case UV_EPERM:
  case UV_ELOOP:
  case UV_EMLINK: /* FreeBSD's answer to a link under O_NOFOLLOW, as the next is NetBSD's. */
  case UV_EFTYPE: return HTTP_FORBIDDEN;
  case UV_ENAMETOOLONG: return HTTP_URI_TOO_LONG;
  case UV_EMFILE:
  case UV_ENFILE:
  case UV_ENOMEM: return HTTP_UNAVAILABLE;
  default: return HTTP_INTERNAL_ERROR;
  }
}

static const char *content_type(const char *path) {
  static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                         {".txt", "text/plain; charset=utf-8"},
                                         {".css", "text/css"},
                                         {".js", "text/javascript"},
                                         {".json", "application/json"},
                                         {".svg", "image/svg+xml"},
                                         {".png", "image/png"},
                                         {".jpg", "image/jpeg"},
                                         {".jpeg", "image/jpeg"},
                                         {".pdf", "application/pdf"},
                                         {".wasm", "application/wasm"}};
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension != NULL && i < sizeof types / sizeof *types; i++)
    if (strcmp(extension, types[i][0]) == 0)
      return types[i][1];
  return "application/octet-stream";
}

static const char *date_header(void) {
  static _Thread_local char header[48];
  static _Thread_local time_t formatted;
  time_t now = time(NULL);
  if (now != formatted) {
    uv_mutex_lock(&gmtime_lock);
    const struct tm *parts = gmtime(&now);
    if (!parts || !strftime(header, sizeof header, "Date: %a, %d %b %Y %H:%M:%S GMT\r\n", parts))
      header[0] = '\0';
    uv_mutex_unlock(&gmtime_lock);
    formatted = now;
  }
  return header;
}

/* `header` is at most MAX_LOCATION long and the rest is our own, so the head always fits. */
static void compose_head(struct connection *connection, enum http_status status, const char *header,
                         const char *type, uint64_t length, const char *body) {
  bool keep_alive = connection->request.keep_alive && !connection->server->stopping;
  connection->request.keep_alive = keep_alive;
  connection->head_size = (size_t)snprintf(
      connection->head, sizeof connection->head,
      "HTTP/1.1 %s\r\n%s%sContent-Type: %s\r\nContent-Length: %llu\r\nConnection: %s\r\n\r\n%s",
      status_line(status), date_header(), header, type, (unsigned long long)length,
      keep_alive ? "keep-alive" : "close", connection->request.head_only ? "" : body);
}

static void send_status(struct connection *connection, enum http_status status,
                        const char *header) {
  const char *body = status_line(status);
  compose_head(connection, status, header, "text/plain", strlen(body), body);
  transfer_start(connection);
}

static void refuse(struct connection *connection, enum http_status status) {
  send_status(connection, status, status == HTTP_METHOD_NOT_ALLOWED ? "Allow: GET, HEAD\r\n" : "");
}

/* Sends "/docs" on to "/docs/", where the relative links of its index.html work. */
static void redirect_to_folder(struct connection *connection) {
  char header[MAX_LOCATION] = "Location: ";
  size_t size = strlen(header);
  for (const char *next = strrchr(connection->request.path, '/') + 1; *next != '\0'; next++) {
    if (size + sizeof "%00/\r\n" > sizeof header) {
      refuse(connection, HTTP_URI_TOO_LONG);
      return;
    }
    int c = (unsigned char)*next;
    bool plain = isalnum(c) || strchr("-._~", c) != NULL;
    size += (size_t)snprintf(header + size, sizeof header - size, plain ? "%c" : "%%%02X", c);
  }
  (void)snprintf(header + size, sizeof header - size, "/\r\n");
  send_status(connection, HTTP_MOVED, header);
}

static void refuse_on_error(struct connection *connection, int error) {
  if (error < 0)
    refuse(connection, status_of(error));
}

static int take_result(uv_fs_t *request) {
  int result = (int)request->result;
  uv_fs_req_cleanup(request);
  return result;
}

static void on_stat(uv_fs_t *request) {
  struct connection *connection = request->data;
  uint64_t type = request->statbuf.st_mode & S_IFMT;
  uint64_t size = request->statbuf.st_size;
  int error = take_result(request);
  if (error < 0) {
    refuse(connection, status_of(error));
  } else if (type == S_IFDIR) {
    redirect_to_folder(connection);
  } else if (type != S_IFREG) {
    refuse(connection, HTTP_NOT_FOUND);
  } else {
    compose_head(connection, HTTP_OK, "", content_type(connection->request.path), size, "");
    connection->end = connection->request.head_only ? 0 : size;
    transfer_start(connection);
  }
}

static void on_open(uv_fs_t *request) {
  struct connection *connection = request->data;
  uv_file file = connection->file = take_result(request);
  refuse_on_error(connection,
                  file < 0 ? file : uv_fs_fstat(connection->socket.loop, request, file, on_stat));
}

static void on_name_checked(uv_fs_t *request) {
  struct connection *connection = request->data;
  bool is_link = (request->statbuf.st_mode & S_IFMT) == S_IFLNK;
  int error = take_result(request);
  if (error < 0 || is_link)
    refuse(connection, error < 0 ? status_of(error) : HTTP_FORBIDDEN);
  else
    check_next_name(connection);
}

/* Checks each folder on the way, then opens the file. The open itself refuses a link as the last
 * name, except on Windows, where the flag is 0. Without O_NONBLOCK a FIFO would hold a thread. */
static void check_next_name(struct connection *connection) {
  uv_loop_t *loop = connection->socket.loop;
  uv_fs_t *request = &connection->file_request;
  char *path = connection->path;
  char *end = path + connection->checked;
  bool checked_all = *end == '\0';
  if (!checked_all)
    end += 1 + strcspn(end + 1, "/");
  int error;
  if (checked_all || (*end == '\0' && UV_FS_O_NOFOLLOW != 0)) {
    int flags = UV_FS_O_RDONLY | UV_FS_O_NOFOLLOW | UV_FS_O_NONBLOCK;
    error = uv_fs_open(loop, request, path, flags, 0, on_open);
  } else {
    char separator = *end;
    connection->checked = (size_t)(end - path);
    *end = '\0';
    error = uv_fs_lstat(loop, request, path, on_name_checked);
    *end = separator;
  }
  refuse_on_error(connection, error);
}

void reply_start(struct connection *connection, enum http_status status) {
  const struct server *server = connection->server;
  const char *name = connection->request.path;
  connection->file = -1;
  connection->file_request.data = connection;
  connection->offset = connection->end = 0;
  if (status != HTTP_OK) {
    refuse(connection, status);
    return;
  }
  memcpy(connection->path, server->folder, server->folder_size);
  memcpy(connection->path + server->folder_size, name, strlen(name) + 1);
  connection->checked = server->folder_size;
  check_next_name(connection);
}

static void on_file_closed(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
  connection_reply_done(request->data);
}

void reply_finish(struct connection *connection, int error) {
  uv_loop_t *loop = connection->socket.loop;
  uv_fs_t *request = &connection->file_request;
  if (error < 0)
    connection_close(connection);
  if (connection->file < 0) {
    connection_reply_done(connection);
  } else if (uv_fs_close(loop, request, connection->file, on_file_closed) < 0) {
    uv_fs_close(loop, request, connection->file, NULL);
    on_file_closed(request);
  }
}
