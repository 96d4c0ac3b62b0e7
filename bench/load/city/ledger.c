/* What each kind of call was answered, how soon, and how long offers took to be seen. */
#include "base/clock.h"
#include "city.h"
#include "counts.h"

static const char *const call_names[CALL_KINDS] = {
    "report", "search", "quote",    "book",           "accept",
    "arrive", "start",  "complete", "rider's stream", "driver's stream",
};

static struct {
    int64_t from_us, until_us;
    int64_t statuses[CALL_KINDS][STATUSES];
    struct latencies calls[CALL_KINDS], offers_on_streams, offers_in_replies;
} ledger;

void ledger_open(int64_t from_us, int64_t until_us)
{
    ledger.from_us = from_us;
    ledger.until_us = until_us;
}

static bool is_in_window(int64_t at_us)
{
    return ledger.from_us <= at_us && at_us < ledger.until_us;
}

void ledger_add_call(enum call_kind kind, int64_t due_us, int status)
{
    ledger.statuses[kind][status % STATUSES]++;
    if (status / 100 == 2 && is_in_window(due_us))
        latencies_add(&ledger.calls[kind], clock_steady_us() - due_us);
}

void ledger_add_offer(bool has_stream, int64_t booked_us, int64_t offered_us)
{
    if (is_in_window(booked_us))
        latencies_add(has_stream ? &ledger.offers_on_streams : &ledger.offers_in_replies,
                      offered_us - booked_us);
}

static json_t *timing_json(const struct latencies *latencies, json_t *statuses)
{
    return json_pack("{s:I, s:o, s:o*}", "count", (json_int_t)latencies->count, "latency_ms",
                     latencies_json(latencies), "statuses", statuses);
}

/* A call that is still unanswered has the status 0. */
json_t *ledger_calls_json(void)
{
    json_t *calls = json_object();
    for (int kind = 0; kind < CALL_KINDS; kind++) {
        ledger.statuses[kind][0] += switchboard_unanswered(kind);
        json_object_set_new(calls, call_names[kind],
                            timing_json(&ledger.calls[kind], statuses_json(ledger.statuses[kind])));
    }
    return calls;
}

json_t *ledger_offers_json(void)
{
    return json_pack("{s:o, s:o}", "on a stream", timing_json(&ledger.offers_on_streams, NULL),
                     "in a report's reply", timing_json(&ledger.offers_in_replies, NULL));
}
