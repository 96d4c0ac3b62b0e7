/* Each shard has one batch that is filling, so a shard that is slow holds up no other's cities. The
 * batch goes out at the end of the loop's turn, or once the shard's previous batch has been
 * answered.
 *
 * Waking Redis costs it as much as storing fifty reports. So a batch that begins within LINGER_US
 * of the last one lingers for that long, unless it fills or Redis is woken anyway. */
#include "reports/batch.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "drivers/epoch.h"
#include "io/process/loop.h"
#include "states/homes.h"

enum { LINGER_US = 2000, RESPITE_US = 200 * 1000 };

/* The reports that are bound for one connection to Redis. It lasts while it has any. */
struct lane {
    uint64_t connection;
    struct batch *filling;
    int in_flight; /* how many batches */
};

struct batch {
    struct fix_batch fixes; /* first, as store_fixes() requires */
    struct lane *lane;
    int64_t lingers_until_us; /* 0 if it does not linger */
    /* These are in the order of the fixes' numbers. */
    struct request *reports[FIX_BATCH_MAX];
    stored_step steps[FIX_BATCH_MAX];
};

static struct {
    GPtrArray *lanes;
    struct event *end_of_turn, *linger_end;
    int64_t sent_us;          /* when the last batch went */
    int64_t respite_until_us; /* no batch lingers before this */
    struct series *sizes;
} batches;

/* A slot that is moving may have taken a report to another shard than its lane's. */
static struct next batch_on_stored(struct request *request, const struct fix_outcome *outcomes)
{
    const struct batch *batch = request->state;
    int64_t now_ms = clock_wall_ms(), believed_from = 0;
    for (size_t i = 0; i < batch->fixes.count; i++) {
        const struct batched_fix *fix = &batch->fixes.fixes[i];
        if (i == 0 || fix->area != fix[-1].area)
            believed_from = epoch_believed_from(store_connection(fix->area));
        struct fix_outcome outcome = outcomes[i];
        outcome.is_settled &= believed_from == 0;
        outcome.version = outcome.version >= believed_from ? outcome.version : 0;
        home_keep(fix->driver, now_ms);
        batch->steps[fix->number](batch->reports[fix->number], &outcome);
    }
    return reply_empty(request);
}

static struct next batch_on_failure(struct request *request, enum problem problem)
{
    const struct batch *batch = request->state;
    for (size_t i = 0; i < batch->fixes.count; i++)
        request_fail(batch->reports[i], problem, request->cause);
    return reply_empty(request);
}

static void batch_end(void *batch)
{
    if (--((struct batch *)batch)->lane->in_flight == 0)
        event_active(batches.end_of_turn, 0, 0);
    g_free(batch);
}

static void lane_send(struct lane *lane)
{
    struct batch *batch = g_steal_pointer(&lane->filling);
    series_observe(batches.sizes, (double)batch->fixes.count);
    lane->in_flight++;
    struct request *request = request_new();
    batches.sent_us = request->started_us;
    request->state = arena_own(&request->arena, batch, batch_end);
    request->on_failure = batch_on_failure;
    store_fixes(request);
}

/* If no report came in the last quarter of the wait, the senders are few and are probably all
 * waiting for their replies. Lingering only slows those down, so it stops for a while. */
static bool batch_lingers(const struct batch *batch)
{
    if (!batch->lingers_until_us || batch->fixes.count == FIX_BATCH_MAX)
        return false;
    int64_t now_us = clock_steady_us();
    if (now_us < batch->lingers_until_us) {
        if (!evtimer_pending(batches.linger_end, NULL))
            timer_start(batches.linger_end, LINGER_US / 1000);
        return true;
    }
    const struct request *last = batch->reports[batch->fixes.count - 1];
    if (last->started_us < batch->lingers_until_us - LINGER_US / 4)
        batches.respite_until_us = now_us + RESPITE_US;
    return false;
}

/* While Redis is still working on a lane's last batch, the next goes on filling. */
static void batches_on_end_of_turn(evutil_socket_t unused, short events, void *context)
{
    for (unsigned i = batches.lanes->len; i-- > 0;) {
        struct lane *lane = batches.lanes->pdata[i];
        if (lane->in_flight > 0)
            continue;
        if (!lane->filling)
            g_ptr_array_remove_index_fast(batches.lanes, i);
        else if (!batch_lingers(lane->filling))
            lane_send(lane);
    }
}

void batches_hurry(void)
{
    for (unsigned i = 0; batches.lanes && i < batches.lanes->len; i++) {
        struct batch *batch = ((struct lane *)batches.lanes->pdata[i])->filling;
        if (batch && batch->lingers_until_us) {
            batch->lingers_until_us = 0;
            event_active(batches.end_of_turn, 0, 0);
        }
    }
}

static void batches_start(void)
{
    static const double bounds[] = { 1, 2, 4, 8, 16, 32, 64, FIX_BATCH_MAX, INFINITY };
    static struct metric sizes = { "flagfall_location_batch_size", METRIC_HISTOGRAM,
                                   "Reports stored by one call to Redis.", bounds };
    batches.sizes = metric_series(&sizes);
    batches.lanes = g_ptr_array_new_with_free_func(g_free);
    batches.end_of_turn = event_new(loop_base(), -1, 0, batches_on_end_of_turn, NULL);
    batches.linger_end = evtimer_new(loop_base(), batches_on_end_of_turn, NULL);
}

static struct lane *lane_for(uint64_t connection)
{
    for (unsigned i = 0; i < batches.lanes->len; i++)
        if (((struct lane *)batches.lanes->pdata[i])->connection == connection)
            return batches.lanes->pdata[i];
    struct lane *lane = g_new(struct lane, 1);
    *lane = (struct lane){ connection };
    g_ptr_array_add(batches.lanes, lane);
    return lane;
}

static struct batch *batch_new(struct lane *lane)
{
    struct batch *batch = g_new(struct batch, 1);
    batch->fixes.then = batch_on_stored;
    batch->fixes.count = 0;
    batch->lane = lane;
    int64_t now_us = clock_steady_us();
    bool lingers = now_us < batches.sent_us + LINGER_US && now_us >= batches.respite_until_us;
    batch->lingers_until_us = lingers ? now_us + LINGER_US : 0;
    /* This event runs after the sockets that are ready now have been read. */
    event_active(batches.end_of_turn, 0, 0);
    return batch;
}

struct next await_fix_stored(struct request *request, const char *area, const struct fix *fix,
                             stored_step then)
{
    if (!batches.lanes)
        batches_start();
    struct lane *lane = lane_for(store_connection(area));
    while (lane->filling && lane->filling->fixes.count == FIX_BATCH_MAX)
        lane_send(lane);
    struct batch *batch = lane->filling = lane->filling ?: batch_new(lane);
    size_t number = batch->fixes.count++;
    batch->fixes.fixes[number] = (struct batched_fix){ area, request->caller.id, fix, number };
    batch->reports[number] = request;
    batch->steps[number] = then;
    /* The loop's timers are coarse, so a report that comes after the wait's end also ends it. */
    if (batch->lingers_until_us &&
        (request->started_us >= batch->lingers_until_us || batch->fixes.count == FIX_BATCH_MAX))
        event_active(batches.end_of_turn, 0, 0);
    return request_wait(request);
}
