/* A job's events, kept for another thread to hear. All zeros is an empty queue. */
#ifndef BASE_IO_EVENT_QUEUE_H
#define BASE_IO_EVENT_QUEUE_H

#include <string.h>

#include "base/buffer.h"
#include "samepix_pipeline.h"

/* Leaves out those that only mark progress. For lack of memory an event is lost; the totals still count it.
 */
static inline void event_queue_add(struct buffer *queue, const samepix_event *event) {
    samepix_error unread;
    if (event->kind != SAMEPIX_EVENT_SAMPLE && event->kind != SAMEPIX_EVENT_WRITING)
        buffer_printf(queue, &unread, "%c%s%c%s%c", '0' + event->kind, event->file ? event->file : "", 0,
                      event->text, 0);
}

/* `*at` starts as 0. The event has no totals. */
static inline bool event_queue_next(const struct buffer *queue, size_t *at, samepix_event *event) {
    if (*at >= queue->size)
        return false;
    const char *file = (const char *)queue->data + *at + 1, *text = file + strlen(file) + 1;
    *event = (samepix_event){(samepix_event_kind)(file[-1] - '0'), *file ? file : NULL, text};
    *at += strlen(file) + strlen(text) + 3;
    return true;
}

#endif
