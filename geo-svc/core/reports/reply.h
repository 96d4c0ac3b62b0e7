/* The reply to a location report, and the driver's work that it carries. */
#pragma once

#include "core/reports/report.h"

/* Returns the reply's JSON. `work` and `extras`, an object of further members, may each be NULL. */
const char *report_reply(const struct report *report, const char *work, const json_t *extras,
                         int64_t now_ms, struct arena *arena);

/* These two read such a reply. The first returns its end, from the offers on. */
const char *reply_work(const char *reply);
bool reply_has_drops(const char *reply);

/* Returns a driver's work: their offers, trips and stops as one text, ready to go into replies. It
 * is empty if there are none. `busy_since_ms` is when they accepted the earliest of the trips. */
const char *work_format(const json_t *offers, const json_t *trips, const json_t *stops,
                        int64_t busy_since_ms, struct arena *arena);

/* Reads that time back. It is INT64_MAX if the work is NULL or has no trips. */
int64_t work_busy_since_ms(const char *work);
