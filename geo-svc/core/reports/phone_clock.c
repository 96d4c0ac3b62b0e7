/* A fix's lag is the time of its arrival less its date. Once the lag is steady, its least value is
 * taken to be the clock's error. */
#include "core/reports/phone_clock.h"

#include <glib.h>
#include <stdlib.h>

enum {
    WATCH_MS = 1500,     /* the shortest run of reports that can count as steady */
    JITTER_MAX_MS = 5000 /* how much the GPS and the network may vary a live phone's lag */
};

/* A live phone has a steady lag. A backlog that is sent one fix at a time does not, since its lag
 * changes at least about as fast as time passes. Nor does one old fix that is sent over and
 * over. */
static bool lag_is_steady(struct phone_clock *clock, int64_t lag_ms, int64_t now_ms)
{
    int64_t watched_ms = now_ms - clock->watched_since_ms;
    int64_t change_ms = llabs(lag_ms - clock->watched_lag_ms);
    bool is_same_run = clock->watched_since_ms && change_ms <= JITTER_MAX_MS;
    if (is_same_run && watched_ms < WATCH_MS)
        return false;
    clock->watched_since_ms = now_ms;
    clock->watched_lag_ms = lag_ms;
    return is_same_run && change_ms <= watched_ms / 3;
}

void phone_clock_observe(struct phone_clock *clock, int64_t dated_ms, int64_t now_ms)
{
    int64_t lag_ms = now_ms - dated_ms;
    if (lag_is_steady(clock, lag_ms, now_ms)) {
        bool has_changed = !clock->is_confirmed || lag_ms > clock->behind_ms + CLOCK_RIGHT_MS;
        clock->behind_ms = has_changed ? lag_ms : clock->behind_ms;
        clock->is_confirmed = true;
    } else if (lag_ms < clock->behind_ms - JITTER_MAX_MS) {
        clock->is_confirmed = false; /* the clock has been put forward */
    }
    if (!clock->is_confirmed && lag_ms >= -CLOCK_RIGHT_MS)
        clock->behind_ms = 0;
    else
        clock->behind_ms = MIN(clock->behind_ms, lag_ms);
    if (llabs(clock->behind_ms) <= CLOCK_RIGHT_MS)
        *clock = (struct phone_clock){ 0, false, clock->watched_since_ms, clock->watched_lag_ms };
}

bool phone_clock_is_right(const struct phone_clock *clock)
{
    return clock->behind_ms == 0 && llabs(clock->watched_lag_ms) <= CLOCK_RIGHT_MS;
}
