/* Knows how far each shard of Redis can be believed, and tells trip-svc when it must send every
 * driver's state again.
 *
 * An epoch names one unbroken life of a shard's data. A new one begins whenever the shard may have
 * lost or missed something, and trip-svc answers each new epoch by resending all states. */
#pragma once

#include "io/http/router.h"
#include "io/process/job.h"

extern struct job epoch_job;

/* trip-svc polls this to learn whether it must send the states again, and whose are wanted now. */
extern const struct schema epoch_schema;
struct next epoch_post(struct request *request, const void *input);

/* Notes that a write was acknowledged although some shard missed it. New epochs begin once every
 * shard is back. */
void epoch_note_missed_write(void);

/* Returns the least version of a state that is sure to be current, on the shard behind a connection
 * from store/store.h. It is 0 unless that shard may have missed changes. */
int64_t epoch_believed_from(uint64_t connection);

/* Returns a count that rises whenever that answer changes for any shard. */
uint64_t epoch_changes(void);

/* Whether the area's shard, or any shard if `area` is NULL, lost data so recently that it may still
 * lack drivers who report once in `period_ms`. */
bool epoch_lacks_drivers(const char *area, int64_t period_ms);

/* Apps report every few seconds, so a search or a map asks epoch_lacks_drivers() about this
 * period. */
enum { APP_PERIOD_MS = 10 * 1000 };

/* The answers above can lag behind a loss of data by up to the job's interval. This brings them up
 * to date for one area's shard, and keeps the request's state. */
struct next await_area_epoch(struct request *request, const char *area, request_step then);
