/* Works out how wrong a phone's clock is, from when its fixes arrive.
 *
 * A fix dated in the future can only come from a clock that is ahead. An old date may be a clock
 * that is behind, or a backlog. They differ over time: a live phone's fixes all arrive equally
 * late, whereas a backlog catches up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Fixes that arrive within this of their dates come from a clock that is right. */
enum { CLOCK_RIGHT_MS = 2000 };

/* All zeros for a phone of which nothing is known. */
struct phone_clock {
    int64_t behind_ms; /* to be added to the phone's dates; below 0 for a clock that is ahead */
    bool is_confirmed; /* by steady reports, and not just by one that was dated ahead */
    int64_t watched_since_ms, watched_lag_ms; /* the report that later ones are compared with */
};

/* Learns from the date of a report's newest fix. */
void phone_clock_observe(struct phone_clock *clock, int64_t dated_ms, int64_t now_ms);

/* Whether forgetting the clock would lose nothing. */
bool phone_clock_is_right(const struct phone_clock *clock);
