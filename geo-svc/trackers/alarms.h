/* SOS alarms, which trip-svc keeps: those that trackers send, and where any of them is. */
#pragma once

#include "core/reports/tracker_message.h"
#include "io/postgres/row.h"

/* Stores the caller's alarm in the outbox that trip-svc collects. `query` is as the message's. */
struct next await_tracker_alarm(struct request *request, const struct tracker_alarm *alarm,
                                const char *query, row_step then);
