/* Each area has one batch that is filling. It goes out at the end of the loop's turn, or once the
 * area's previous batch has been answered, so batches grow with the load. */
#include "reports/batch.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "drivers/epoch.h"
#include "io/process/loop.h"
#include "states/homes.h"

struct batch {
    struct fix_batch fixes; /* first, as store_fixes() requires */
    struct request *reports[FIX_BATCH_MAX];
    stored_step steps[FIX_BATCH_MAX];
    unsigned driver_hashes[FIX_BATCH_MAX];
};

static struct {
    GHashTable *filling;   /* by area */
    GHashTable *in_flight; /* how many, by area */
    struct event *end_of_turn;
    struct series *sizes;
} batches;

static struct next batch_on_stored(struct request *request, const struct fix_outcome *outcomes)
{
    const struct batch *batch = request->state;
    int64_t believed_from = epoch_believed_from(store_connection(batch->fixes.area));
    int64_t now_ms = clock_wall_ms();
    for (size_t i = 0; i < batch->fixes.count; i++) {
        struct fix_outcome outcome = outcomes[i];
        outcome.is_settled &= believed_from == 0;
        outcome.version = outcome.version >= believed_from ? outcome.version : 0;
        home_keep(batch->fixes.drivers[i], batch->driver_hashes[i], now_ms);
        batch->steps[i](batch->reports[i], &outcome);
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

static int area_in_flight(const char *area, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(batches.in_flight, area)) + change;
    g_hash_table_insert(batches.in_flight, (char *)area, GINT_TO_POINTER(count));
    return count;
}

static void batch_end(void *batch)
{
    if (area_in_flight(((struct batch *)batch)->fixes.area, -1) == 0)
        event_active(batches.end_of_turn, 0, 0);
    g_free(batch);
}

static void batch_send(struct batch *batch)
{
    series_observe(batches.sizes, (double)batch->fixes.count);

    struct request *request = request_new();
    area_in_flight(batch->fixes.area, 1);
    request->state = arena_own(&request->arena, batch, batch_end);
    request->on_failure = batch_on_failure;
    store_fixes(request);
}

/* While Redis is still working on the area's last batch, this one goes on filling. */
static gboolean batch_send_at_end(void *area, void *batch, void *unused)
{
    if (area_in_flight(area, 0) > 0)
        return false;
    batch_send(batch);
    return true;
}

static void batches_on_end_of_turn(evutil_socket_t unused, short events, void *context)
{
    g_hash_table_foreach_remove(batches.filling, batch_send_at_end, NULL);
}

static void batches_start(void)
{
    static const double bounds[] = { 1, 2, 4, 8, 16, 32, 64, FIX_BATCH_MAX, INFINITY };
    static struct metric sizes = { "flagfall_location_batch_size", METRIC_HISTOGRAM,
                                   "Reports stored by one script call.", bounds };
    batches.sizes = metric_series(&sizes);
    batches.filling = g_hash_table_new(NULL, NULL);
    batches.in_flight = g_hash_table_new(NULL, NULL);
    batches.end_of_turn = event_new(loop_base(), -1, 0, batches_on_end_of_turn, NULL);
}

/* A driver may be in a batch only once, because the script reads every record before it writes any.
 * Comparing hashes is enough, since a collision only sends the batch early. */
static bool batch_has_room(const struct batch *batch, unsigned driver_hash)
{
    for (size_t i = 0; i < batch->fixes.count; i++)
        if (batch->driver_hashes[i] == driver_hash)
            return false;
    return batch->fixes.count < FIX_BATCH_MAX;
}

struct next await_fix_stored(struct request *request, const char *area, const struct fix *fix,
                             stored_step then)
{
    if (!batches.filling)
        batches_start();
    unsigned driver_hash = g_str_hash(request->caller.id);
    struct batch *batch = g_hash_table_lookup(batches.filling, area);
    if (batch && !batch_has_room(batch, driver_hash))
        batch_send(g_steal_pointer(&batch));
    if (!batch) {
        batch = g_new(struct batch, 1);
        batch->fixes.area = area;
        batch->fixes.then = batch_on_stored;
        batch->fixes.count = 0;
        g_hash_table_insert(batches.filling, (char *)area, batch);
        /* This event runs after the sockets that are ready now have been read. */
        event_active(batches.end_of_turn, 0, 0);
    }
    size_t index = batch->fixes.count++;
    batch->fixes.drivers[index] = request->caller.id;
    batch->fixes.fixes[index] = fix;
    batch->reports[index] = request;
    batch->steps[index] = then;
    batch->driver_hashes[index] = driver_hash;
    return request_wait(request);
}
