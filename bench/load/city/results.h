/* What a run of load-city measured, for each kind of call. Every status is counted, but latencies
 * only for the calls that fell due within the measured window. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum call_kind {
    CALL_REPORT,
    CALL_SEARCH,
    CALL_QUOTE,
    CALL_BOOK,
    CALL_ACCEPT,
    CALL_ARRIVE,
    CALL_START,
    CALL_COMPLETE,
    CALL_RIDER_STREAM,
    CALL_DRIVER_STREAM,
    CALL_KINDS
};

void results_set_window(int64_t from_us, int64_t until_us);

/* A call is answered by its reply, or by the first event of its stream. */
void results_add_placed(enum call_kind kind);
void results_add_answer(enum call_kind kind, int64_t due_us, int status);
int64_t results_unanswered(enum call_kind kind);

/* Records how long after a booking the first driver saw its offer. */
void results_add_offer(bool has_stream, int64_t booked_us, int64_t offered_us);

json_t *results_calls_json(void);
json_t *results_offers_json(void);
