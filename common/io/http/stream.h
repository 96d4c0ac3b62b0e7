/* Server-sent events. A stream is a request that sleeps, and sends what is new each time it is
 * woken. Waking carries no data: the stream's own step reads the present state. */
#pragma once

#include "io/request.h"

void streams_start(void);

/* Makes the request a stream on `topic`, and runs `refresh` now and after each wake. That step must
 * end in await_wake(), or in a reply. A reply reaches the client if nothing has been sent yet, and
 * otherwise just ends the stream. */
struct next stream_open(struct request *request, const char *topic, request_step refresh);
struct next await_wake(struct request *request);

/* These send one event. `id` may be NULL. */
void stream_send(struct request *request, const char *event, const char *id, const json_t *data);
void stream_send_text(struct request *request, const char *event, const char *id, const char *json);

void stream_wake(struct request *request);

/* Wakes the streams on a topic, or every stream if it is NULL. */
void streams_wake(const char *topic);

/* Returns the requests that stream a topic, or all of them if it is NULL. The caller frees the
 * array, but not the requests. */
GPtrArray *streams_list(const char *topic);

/* Ends every stream, so that the clients reconnect to another copy. */
void streams_drain(void);
