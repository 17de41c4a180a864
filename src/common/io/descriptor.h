/* Describing the OS object behind a handle. */
#ifndef XUV_IO_DESCRIPTOR_H
#define XUV_IO_DESCRIPTOR_H

#include "base/description.h"

/* Adds the addresses or name and the number of the descriptor of any handle, if it has one or is a
 * filter over one. `destination`, unless NULL, stands for the peer. */
void descriptor_describe(struct description *description, const void *handle,
                         const struct sockaddr *destination);

/* Has `pipe` described by this name until its connect ends, if there is memory. */
void descriptor_note_sought_pipe(uv_pipe_t *pipe, const char *name, size_t size);

#endif
