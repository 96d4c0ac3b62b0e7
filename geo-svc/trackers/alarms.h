/* geo-svc's part in SOS alarms, which trip-svc keeps. It holds the alarms that trackers send until
 * trip-svc collects them, and says where any alarm is. */
#pragma once

#include "core/reports/tracker_message.h"
#include "io/http/router.h"
#include "io/postgres/row.h"

/* trip-svc collects trackers' alarms with the first input, and asks where alarms are with the
 * second. */
extern const struct schema collected_schema, alarm_places_schema;
struct next alarm_places_post(struct request *request, const void *input);

/* Stores the caller's alarm in the outbox that trip-svc collects. `query` is the query string of
 * the tracker's message. */
struct next await_tracker_alarm(struct request *request, const struct tracker_alarm *alarm,
                                const char *query, row_step then);
