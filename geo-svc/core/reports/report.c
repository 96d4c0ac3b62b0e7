/* Corrects each fix's date for the phone's clock, and gives each fix a verdict. */
#include "core/reports/report.h"

#include "core/reports/fix_reader.h"

enum {
    AGE_MAX_MS = 7 * 24 * 3600 * 1000,
    NEIGHBOURS_MS = 120 * 1000 /* fixes dated this near each other were dated by one clock */
};

struct reading {
    struct fix_listener listener;
    struct report *report;
    int64_t now_ms;
    struct arena *arena;
    struct given_fix last;
    bool is_dated[REPORT_FIXES_MAX]; /* by the phone, and otherwise sound */
};

static struct fix fix_from(const struct given_fix *given, int64_t now_ms)
{
    const double *values = given->values;
    return (struct fix){
        .at_ms = given_fix_at_ms(given, now_ms),
        .arrived_ms = now_ms,
        .point = point_as_stored((struct point){ values[FIX_LAT], values[FIX_LON] }),
        .heading_deg = values[FIX_HEADING] >= 0 ? lround(values[FIX_HEADING]) % 360 : NO_HEADING,
        .accuracy_m =
            values[FIX_ACCURACY] > 0 ? lround(ceil(fmin(values[FIX_ACCURACY], UINT16_MAX))) : 0,
        .speed_cmps =
            values[FIX_SPEED] >= 0 ? lround(fmin(100 * values[FIX_SPEED], NO_SPEED)) : NO_SPEED,
    };
}

bool fix_is_ahead(const struct fix *fix)
{
    return fix->at_ms > fix->arrived_ms + FIX_AHEAD_TRUSTED_MS;
}

/* The later fix wins, but a date that is well ahead of the clock loses to one that is not.
 * stored_fix_outranks() judges a stored fix in the same way. */
static bool fix_outranks(const struct fix *fix, const struct fix *other)
{
    bool other_ahead = fix_is_ahead(other);
    return fix_is_ahead(fix) == other_ahead ? fix->at_ms >= other->at_ms : other_ahead;
}

/* Until the fixes have been judged, they lie in the report's order, with the wrong ones among
 * them. */
static struct fix *report_slot(struct report *report, size_t index)
{
    return report->backlog ? &report->backlog[index] : &report->newest;
}

static void reading_on_fix(const struct given_fix *given, void *context)
{
    struct reading *reading = context;
    struct report *report = reading->report;
    size_t index = report->count++;
    reading->last = *given;
    if (index >= REPORT_FIXES_MAX)
        return;
    if (reading->listener.is_backlog && !report->backlog)
        report->backlog = ARENA_NEW(reading->arena, struct fix, REPORT_FIXES_MAX);
    struct fix *fix = report_slot(report, index);
    *fix = fix_from(given, reading->now_ms);
    report->verdicts[index] = given->wrong                       ? FIX_INVALID
                              : point_is_null_island(fix->point) ? FIX_NULL_ISLAND
                                                                 : FIX_ACCEPTED;
    reading->is_dated[index] =
        report->verdicts[index] == FIX_ACCEPTED && !isnan(given->values[FIX_AT]);
}

/* Returns the latest of the phone's dates before `limit_ms`, or -1. */
static int64_t reading_date_before(const struct reading *reading, int64_t limit_ms)
{
    int64_t latest_ms = -1;
    for (size_t i = 0; i < reading->report->count; i++)
        if (reading->is_dated[i] && report_slot(reading->report, i)->at_ms < limit_ms)
            latest_ms = MAX(latest_ms, report_slot(reading->report, i)->at_ms);
    return latest_ms;
}

/* Lets the phone's clock learn from the newest date. A date in the future with no other near it is
 * skipped, since one bad date must not move all the rest. Returns whether the clock's correction
 * can be relied on. */
static bool reading_observe(const struct reading *reading, struct phone_clock *clock)
{
    int64_t now_ms = reading->now_ms;
    int64_t newest_ms = reading_date_before(reading, INT64_MAX);
    int64_t next_ms = reading_date_before(reading, newest_ms);
    while (next_ms >= 0 && newest_ms + clock->behind_ms > now_ms + CLOCK_RIGHT_MS &&
           newest_ms - next_ms > NEIGHBOURS_MS) {
        newest_ms = next_ms;
        next_ms = reading_date_before(reading, newest_ms);
    }
    if (newest_ms >= 0)
        phone_clock_observe(clock, newest_ms, now_ms);
    return clock->is_confirmed || next_ms >= 0 || clock->behind_ms >= -FIX_AHEAD_MAX_MS;
}

static enum fix_verdict fix_judge_date(const struct fix *fix)
{
    if (fix->at_ms > fix->arrived_ms + FIX_AHEAD_MAX_MS)
        return FIX_IN_FUTURE;
    return fix->at_ms < fix->arrived_ms - AGE_MAX_MS ? FIX_TOO_OLD : FIX_ACCEPTED;
}

/* Dates the fixes by the server's clock, and keeps those that can then be believed. */
static void reading_judge(const struct reading *reading, struct phone_clock *clock)
{
    struct report *report = reading->report;
    int64_t behind_ms = reading_observe(reading, clock) ? clock->behind_ms : 0;
    for (size_t i = 0; i < report->count; i++) {
        struct fix fix = *report_slot(report, i);
        if (reading->is_dated[i]) {
            fix.at_ms += behind_ms;
            report->verdicts[i] = fix_judge_date(&fix);
        }
        if (report->verdicts[i] != FIX_ACCEPTED)
            continue;
        if (report->accepted++ == 0 || fix_outranks(&fix, &report->newest))
            report->newest = fix;
        *report_slot(report, report->believed++) = fix;
    }
}

static json_t *fault_json(const char *field, const char *message)
{
    return json_pack("{s:s, s:s}", "field", field, "message", message);
}

static json_t *fix_faults(const struct given_fix *given)
{
    if (!given->is_object)
        return json_pack("[o]", fault_json("body", "must be a fix, or an array of them"));
    json_t *faults = json_array();
    for (enum fix_field field = 0; field < FIX_FIELDS; field++)
        if (given->wrong & 1U << field)
            json_array_append_new(
                faults, fault_json(fix_field_rules[field].name, fix_field_rules[field].demand));
    return faults;
}

struct report_refusal report_read(const char *text, size_t length, int64_t now_ms,
                                  struct phone_clock *clock, struct arena *arena,
                                  struct report *report)
{
    *report = (struct report){ 0 };
    struct reading reading = { { reading_on_fix, &reading }, report, now_ms, arena };
    const char *malformed = fixes_read(text, length, &reading.listener, arena);
    json_t *faults = NULL;
    if (report->count > REPORT_FIXES_MAX)
        faults =
            json_keep(arena, json_pack("[o]", fault_json("body", "must hold at most 100 fixes")));
    else if (!reading.listener.is_backlog && reading.last.wrong)
        faults = json_keep(arena, fix_faults(&reading.last));
    if (!malformed && !faults)
        reading_judge(&reading, clock);
    return (struct report_refusal){ malformed, faults };
}

void report_of_fix(const struct given_fix *given, int64_t now_ms, struct phone_clock *clock,
                   struct report *report)
{
    *report = (struct report){ 0 };
    struct reading reading = { .report = report, .now_ms = now_ms };
    reading_on_fix(given, &reading);
    reading_judge(&reading, clock);
}

void report_outranked(struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->verdicts[i] == FIX_ACCEPTED)
            report->verdicts[i] = FIX_OUT_OF_ORDER;
    report->accepted = 0;
}
