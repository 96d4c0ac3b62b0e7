/* Location reports: the fast path in locations.c and report_batch.c, the slow one in arrival.c. */
#pragma once

#include "core/reports/report.h"
#include "io/request.h"

/* On the slow path: the newest fix met so far, and the other area that may have the driver. */
struct arrival {
    const char *area;
    int64_t at_ms;
    const char *rival;
};

/* `trip_end` is the text of the driver's geo:ended key, or NULL. It is gone when the step returns.
 */
typedef struct next (*home_step)(struct request *request, const char *work, const char *trip_end);

/* A report's request keeps this as its state. */
struct location {
    struct report report;
    const char *area;
    const char *work;
    struct arrival arrival;
    int home_visits;
    bool from_tracker;

    int64_t record_version; /* of an unsettled record's state, if that can be believed; else 0 */
    bool knows_work;        /* on the slow path, as of the last visit home */
    int64_t waits_until_ms; /* for the driver's state, by the steady clock */
    home_step on_home;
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

/* Starts over, after a wait for the driver's state. */
struct next location_store_again(struct request *request);

/* Goes on only with what is known to be current, and may wait for that or start the report over. */
struct next await_home_reading(struct request *request, home_step then);

/* `work` is NULL for a driver who is known to be idle, and so may be given advice. */
struct next location_reply(struct request *request, const char *work);
