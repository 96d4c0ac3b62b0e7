/* Counts each kind of call's statuses and latencies, and how long offers took to reach drivers. */
#include "city/results.h"

#include "base/clock.h"
#include "client/histogram.h"

static const char *const call_names[CALL_KINDS] = {
    "report", "search", "quote",    "book",           "accept",
    "arrive", "start",  "complete", "rider's stream", "driver's stream",
};

static struct {
    int64_t from_us, until_us;
    int64_t unanswered[CALL_KINDS];
    int64_t statuses[CALL_KINDS][STATUSES];
    struct latencies calls[CALL_KINDS], offers_on_streams, offers_in_replies;
} results;

void results_set_window(int64_t from_us, int64_t until_us)
{
    results.from_us = from_us;
    results.until_us = until_us;
}

static bool is_in_window(int64_t at_us)
{
    return results.from_us <= at_us && at_us < results.until_us;
}

void results_add_placed(enum call_kind kind)
{
    results.unanswered[kind]++;
}

int64_t results_unanswered(enum call_kind kind)
{
    return results.unanswered[kind];
}

void results_add_answer(enum call_kind kind, int64_t due_us, int status)
{
    results.unanswered[kind]--;
    results.statuses[kind][status % STATUSES]++;
    if (status / 100 == 2 && is_in_window(due_us))
        latencies_add(&results.calls[kind], clock_steady_us() - due_us);
}

void results_add_offer(bool has_stream, int64_t booked_us, int64_t offered_us)
{
    if (is_in_window(booked_us))
        latencies_add(has_stream ? &results.offers_on_streams : &results.offers_in_replies,
                      offered_us - booked_us);
}

static json_t *timing_json(const struct latencies *latencies, json_t *statuses)
{
    return json_pack("{s:I, s:o, s:o*}", "count", (json_int_t)latencies->count, "latency_ms",
                     latencies_json(latencies), "statuses", statuses);
}

/* A call that is still unanswered has the status 0. */
json_t *results_calls_json(void)
{
    json_t *calls = json_object();
    for (int kind = 0; kind < CALL_KINDS; kind++) {
        results.statuses[kind][0] += results_unanswered(kind);
        json_object_set_new(
            calls, call_names[kind],
            timing_json(&results.calls[kind], statuses_json(results.statuses[kind])));
    }
    return calls;
}

json_t *results_offers_json(void)
{
    return json_pack("{s:o, s:o}", "on a stream", timing_json(&results.offers_on_streams, NULL),
                     "in a report's reply", timing_json(&results.offers_in_replies, NULL));
}
