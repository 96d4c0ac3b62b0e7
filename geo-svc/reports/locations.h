/* Takes location reports, from drivers' apps and from trackers. */
#pragma once

#include "reports/pending_report.h"

struct next location_post(struct request *request, const void *input);

/* Opens a driver's link, each of whose messages goes to location_post(). */
struct next link_get(struct request *request, const void *input);

/* Stores and answers a report that has an accepted fix. The request's state must be its struct
 * pending_report. */
struct next location_store(struct request *request);

/* Acknowledges a tracker's message. A tracker is told nothing about its driver. */
struct next reply_to_tracker(struct request *request);
