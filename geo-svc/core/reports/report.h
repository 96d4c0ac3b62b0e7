/* Reads a location report, and decides which of its fixes can be believed and which is the
 * newest. */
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
    size_t believed;     /* those accepted, and those that were only out of order */
    struct fix *backlog; /* the believed fixes, unless the report is a lone fix */
    uint8_t verdicts[REPORT_FIXES_MAX];
};

/* Returns the fixes that were believed. */
static inline const struct fix *report_fixes(const struct report *report)
{
    return report->backlog ? report->backlog : &report->newest;
}

/* Whether the fix is dated so long after its arrival that the date must be wrong. */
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

/* Does the same for a lone fix that came in another format. */
struct given_fix;
void report_of_fix(const struct given_fix *given, int64_t now_ms, struct phone_clock *clock,
                   struct report *report);

/* Marks the accepted fixes as out of order, because the stored position has turned out to be
 * newer. */
void report_outranked(struct report *report);
