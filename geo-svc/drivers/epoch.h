/* Knows how far each shard of Redis can be believed, and tells trip-svc when the drivers' states
 * must all be sent again. */
#pragma once

#include "io/process/job.h"

extern struct job epoch_job;

/* A state was acknowledged that some shard has missed. */
void epoch_spoil(void);

/* The least version of a state that is sure to be current, on the shard behind a connection from
 * redis_connection_of(). It is 0 unless that shard may have missed changes. */
int64_t epoch_believed_from(uint64_t connection);

/* Rises whenever that answer changes for any shard. */
uint64_t epoch_changes(void);

/* Whether the area's shard, or for NULL any shard, has lost data so lately that it may lack drivers
 * who report once in `period_ms`. */
bool epoch_lacks_drivers(const char *area, int64_t period_ms);

/* The period to ask epoch_lacks_drivers() about for a search or a map. Apps report every few
 * seconds. */
enum { APP_PERIOD_MS = 10 * 1000 };

/* These answers trail an emptying by up to the job's interval. This brings them up to date for one
 * area's shard, and keeps the request's state. */
struct next await_area_epoch(struct request *request, const char *area, request_step then);
