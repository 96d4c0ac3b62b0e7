/* Each city's demand snapshot, which dispatch-svc makes at intervals. Its Redis key and its
 * internal routes call it an outlook.
 *
 * It is {at, window_s, cells, advice}. `cells` is {geohash: {drivers, requests, surge, pressure}},
 * and `advice` is {driver: the point that they should drive to}. */
#pragma once

#include "io/http/router.h"
#include "io/process/job.h"

extern struct job snapshots_job;

/* dispatch-svc asks which cities are due a new snapshot, and then sends each one. */
extern const struct schema snapshot_schema;
struct next snapshots_due_post(struct request *request, const void *input);
struct next snapshot_post(struct request *request, const void *input);

/* Returns the snapshot of an interned area, or NULL if it has none. It is valid until the event
 * loop's next turn. */
const json_t *snapshot_of(const char *area);

/* These take a snapshot that may be NULL. There is then no advice, and the surge is 1. */
const json_t *snapshot_advice(const json_t *snapshot, const char *driver);
double snapshot_surge(const json_t *snapshot, struct point point);
