/* A location report: which of its fixes can be believed, and which is the newest. */
#pragma once

#include "api/json.h"
#include "core/drivers/record.h"
#include "core/reports/phone_clock.h"

enum { REPORT_FIXES_MAX = 100 };

enum fix_verdict {
    FIX_ACCEPTED,
    FIX_INVALID,
    FIX_NULL_ISLAND,
    FIX_IN_FUTURE,
    FIX_TOO_OLD,
    FIX_OUT_OF_ORDER
};

struct report {
    struct fix newest; /* if any was accepted */
    size_t count, accepted;
    size_t believed;     /* accepted, or only out of order */
    struct fix *backlog; /* those, unless the report is a lone fix */
    uint8_t verdicts[REPORT_FIXES_MAX];
};

/* Those that were believed. */
static inline const struct fix *report_fixes(const struct report *report)
{
    return report->backlog ? report->backlog : &report->newest;
}

/* Dated well after it arrived, by a clock that must be wrong. */
bool fix_is_ahead(const struct fix *fix);

/* Both are NULL for a report that can be taken. */
struct report_refusal {
    const char *malformed; /* why it is not JSON */
    json_t *faults;        /* otherwise, as schema_read() gives them */
};

/* The text is one fix or an array. A bad fix in an array is only dropped, so that it cannot hold up
 * a backlog. The phone's clock learns from the fixes, which are then dated by the server's. */
struct report_refusal report_read(const char *text, size_t length, int64_t now_ms,
                                  struct phone_clock *clock, struct arena *arena,
                                  struct report *report);

/* Of a lone fix that came in another format. */
struct given_fix;
void report_of_fix(const struct given_fix *given, int64_t now_ms, struct phone_clock *clock,
                   struct report *report);

/* The stored position has turned out to be newer than all of it. */
void report_outranked(struct report *report);

/* The reply's text. The driver's `work`, and an object of further members, may each be NULL. */
const char *report_reply(const struct report *report, const char *work, const json_t *extras,
                         int64_t now_ms, struct arena *arena);

/* A driver's offers, trips and stops as one text, ready to go into replies; empty if there are
 * none. `busy_since_ms` is when they accepted the earliest of those trips. */
const char *work_format(const json_t *offers, const json_t *trips, const json_t *stops,
                        int64_t busy_since_ms, struct arena *arena);

/* That time, from such a text, which may be NULL. INT64_MAX if it has no trips. */
int64_t work_busy_since_ms(const char *work);
