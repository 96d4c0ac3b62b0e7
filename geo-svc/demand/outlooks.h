/* Each city's outlook: the demand map, the surge and the advice to idle drivers, which dispatch-svc
 * computes at intervals.
 *
 * It is {at, window_s, cells, advice, advised_from}. `cells` is {geohash: {drivers, requests,
 * surge, pressure}}. `advice` is {driver: the point that they should drive to}, and `advised_from`
 * has where each of those drivers was. */
#pragma once

#include "io/http/router.h"
#include "io/process/job.h"

extern struct job outlooks_job;

/* dispatch-svc asks which cities are due a new outlook, and then sends each one. */
extern const struct schema outlook_schema;
struct next outlooks_due_post(struct request *request, const void *input);
struct next outlook_post(struct request *request, const void *input);

/* Returns the outlook of an interned area, or NULL if it has none. It is valid until the event
 * loop's next turn. */
const json_t *outlook_of(const char *area);

/* These take an outlook that may be NULL. There is then no advice, and the surge is 1. */
const json_t *outlook_advice(const json_t *outlook, const char *driver);
const json_t *outlook_advised_from(const json_t *outlook, const char *driver);
double outlook_surge(const json_t *outlook, struct point point);

/* Returns the driver's advice if their present position shows that they follow it, or NULL. */
const json_t *outlook_followed_advice(const json_t *outlook, const char *driver, struct point at);
