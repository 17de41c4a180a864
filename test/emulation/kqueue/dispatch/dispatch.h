/* As much of libdispatch as FSEvents's client needs, and the loading of the framework. */
#ifndef EMULATION_DISPATCH_H
#define EMULATION_DISPATCH_H

typedef struct dispatch_queue *dispatch_queue_t;

#define DISPATCH_QUEUE_SERIAL NULL

dispatch_queue_t dispatch_queue_create(const char *label, void *attributes);
void dispatch_sync_f(dispatch_queue_t queue, void *context, void (*work)(void *));
void dispatch_release(dispatch_queue_t queue);

/* Only in the manner of macOS is there a framework to open. */
void *framework_open(const char *path, int mode);
void *framework_symbol(void *framework, const char *name);

#include <dlfcn.h>
#define dlopen framework_open
#define dlsym framework_symbol

#endif
