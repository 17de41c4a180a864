/* An attachment is state that something else keeps for a stream, and is told of its events.
 * Pumps, timeouts and filters are built on this, so the stream itself knows of none of them. */
#ifndef XUV_IO_ATTACHMENT_H
#define XUV_IO_ATTACHMENT_H

#include "io/stream.h"

enum stream_event {
  STREAM_READ_BEGAN,     /* it has become READ_ACTIVE */
  STREAM_READ_CANCELLED, /* by uv_read_stop() or a close, not by the end of the input */
  STREAM_RECEIVED,       /* `size` bytes */
  STREAM_INPUT_BROKE,    /* told only on a simulated host, where nothing may poll for it */
  STREAM_WRITE_BEGAN,    /* a write or a shutdown was made, with none before it */
  STREAM_SENT,           /* `size` bytes */
  STREAM_CONNECT_ENDED,  /* it has its result. This may be told twice. */
  STREAM_LEAVING,        /* for another loop. Meanwhile it counts as closing. */
  STREAM_ARRIVED,        /* on that loop's thread */
  STREAM_CLOSING,
  STREAM_CLOSED, /* the close callback is next, and the attachment has been taken off */
};

/* It may take its own attachment off. Only for STREAM_CLOSED may it call the user or take off any
 * other. */
typedef void (*attachment_cb)(struct attachment *attachment, enum stream_event event, size_t size);

struct attachment {
  struct attachment *next;
  attachment_cb notify;
  bool may_move; /* to another loop, with its stream. False until its owner sets it. */
};

static inline void attachment_add(struct stream *stream, struct attachment *attachment,
                                  attachment_cb notify) {
  *attachment = (struct attachment){stream->attachments, notify, false};
  stream->attachments = attachment;
}

/* Harmless if it is off already. */
static inline void attachment_remove(struct stream *stream, struct attachment *attachment) {
  struct attachment **link = &stream->attachments;
  while (*link && *link != attachment)
    link = &(*link)->next;
  if (*link)
    *link = attachment->next;
}

/* An attachment is known by its callback. NULL if there is none. */
static inline struct attachment *attachment_find(const struct stream *stream,
                                                 attachment_cb notify) {
  struct attachment *attachment = stream->attachments;
  while (attachment && attachment->notify != notify)
    attachment = attachment->next;
  return attachment;
}

static inline void attachments_notify(struct stream *stream, enum stream_event event, size_t size) {
  for (struct attachment *each = stream->attachments, *next; UNLIKELY(each); each = next) {
    next = each->next;
    each->notify(each, event, size);
  }
}

#endif
