/* Server-sent events. A stream is a request that sleeps, and reads on each time it is woken. */
#pragma once

#include "io/request.h"

void streams_start(void);

/* Makes the request a stream on `topic`, and runs `refresh` now and after each wake. That step ends
 * in await_wake(), or in a reply: a problem if nothing has been sent yet, else the stream's end. */
struct next stream_open(struct request *request, const char *topic, request_step refresh);
struct next await_wake(struct request *request);

/* `id` may be NULL. */
void stream_send(struct request *request, const char *event, const char *id, const json_t *data);
void stream_send_text(struct request *request, const char *event, const char *id, const char *json);

void stream_wake(struct request *request);

/* NULL wakes every stream. */
void streams_wake(const char *topic);

/* The requests streaming on a topic, or on all of them for NULL. Free the array, not them. */
GPtrArray *streams_list(const char *topic);

/* Ends them all, so that their clients reconnect to another copy. */
void streams_drain(void);
