/* The declarations of event ports, from illumos's manual. */
#ifndef EMULATION_PORT_H
#define EMULATION_PORT_H

#include <stdint.h>
#include <time.h>

typedef unsigned uint_t;
typedef unsigned short ushort_t;
typedef struct timespec timespec_t;
typedef struct timespec timestruc_t;

typedef struct port_event {
  int portev_events;
  ushort_t portev_source;
  uintptr_t portev_object;
  void *portev_user;
} port_event_t;

typedef struct file_obj {
  timestruc_t fo_atime;
  timestruc_t fo_mtime;
  timestruc_t fo_ctime;
  char *fo_name;
} file_obj_t;

#define PORT_SOURCE_FD 4
#define PORT_SOURCE_FILE 7

#define FILE_MODIFIED 0x00000002
#define FILE_ATTRIB 0x00000004
#define FILE_TRUNC 0x00100000
#define FILE_NOFOLLOW 0x10000000

/* These are reported without being asked for. */
#define FILE_DELETE 0x00000010
#define FILE_RENAME_TO 0x00000020
#define FILE_RENAME_FROM 0x00000040
#define UNMOUNTED 0x20000000
#define MOUNTEDOVER 0x40000000
#define FILE_EXCEPTION (FILE_DELETE | FILE_RENAME_TO | FILE_RENAME_FROM | UNMOUNTED | MOUNTEDOVER)

int port_create(void);
int port_associate(int port, int source, uintptr_t object, int events, void *user);
int port_dissociate(int port, int source, uintptr_t object);
int port_get(int port, port_event_t *event, const timespec_t *timeout);
int port_getn(int port, port_event_t list[], uint_t max, uint_t *nget, const timespec_t *timeout);

#endif
