/* Location reports: the fast path in locations.c and report_batch.c, the slow one in arrival.c. */
#pragma once

#include "core/report.h"
#include "io/request.h"

/* On the slow path: the newest fix met so far, and the other area that may have the driver. */
struct arrival {
    const char *area;
    int64_t at_ms;
    const char *rival;
};

/* A report's request keeps this as its state. */
struct location {
    struct report report;
    const char *area;
    const char *work;
    struct arrival arrival;
    int home_visits;
    bool from_tracker;
};

struct next location_post(struct request *request, const void *input);

/* For a report that has an accepted fix. */
struct next location_store(struct request *request);

/* A tracker is told nothing of its driver. */
struct next reply_to_tracker(struct request *request);

/* Stores the newest fix together with the others of this loop turn, then replies or arrives. */
struct next await_report_batch(struct request *request);

/* For a driver whom the area did not know: a first report, or one from across a border. */
struct next location_arrive(struct request *request);

/* `work` is NULL for a driver who is known to be idle, and so may be given advice. */
struct next location_reply(struct request *request, const char *work);
