/* Gathers the reports of one loop turn into one script call for each area. */
#include "api/metrics.h"
#include "base/clock.h"
#include "drivers/epoch.h"
#include "io/process/loop.h"
#include "reports/locations.h"
#include "states/homes.h"

enum { BATCH_MAX = 128 };

struct batch {
    const char *area;
    size_t count;
    struct request *reports[BATCH_MAX];
    unsigned driver_hashes[BATCH_MAX];
};

static struct {
    GHashTable *filling;   /* by area */
    GHashTable *in_flight; /* how many, by area */
    struct event *end_of_turn;
    struct series *sizes;
} batches;

/* A report that has begun to arrive sees it through, even if another has settled the record. */
static struct next report_finish(struct request *request, const char *work, bool is_settled)
{
    struct location *location = request->state;
    if (is_settled && !location->home_visits)
        return location_reply(request, work);
    location->work = arena_printf(&request->arena, "%s", work ?: "");
    return location_arrive(request);
}

/* `note` is {index, outranked, settled, work}, and perhaps the state's version. */
static struct next report_resume(struct request *request, redis_value note, int64_t believed_from)
{
    struct location *location = request->state;
    /* One that has waited was judged when it came, whatever has been stored since. */
    if (value_integer(value_item(note, 1)) && !location->waits_until_ms)
        report_outranked(&location->report);
    int64_t version = value_count(note) > 4 ? value_integer(value_item(note, 4)) : 0;
    location->record_version = version >= believed_from ? version : 0;
    return report_finish(request, value_text(value_item(note, 3)) ?: "",
                         value_integer(value_item(note, 2)) && believed_from == 0);
}

/* On a shard that may have missed changes, no record counts as settled. */
static struct next batch_on_stored(struct request *request, const redis_value *values)
{
    const struct batch *batch = request->state;
    int64_t believed_from = epoch_believed_from(redis_connection_of(batch->area));
    int64_t now_ms = clock_wall_ms();
    size_t noted = 0;
    for (size_t i = 0; i < batch->count; i++) {
        home_keep(batch->reports[i]->caller.id, batch->driver_hashes[i], now_ms);
        redis_value note = noted < value_count(values[0]) ? value_item(values[0], noted) : NULL;
        if (note && value_integer(value_item(note, 0)) == (int64_t)i) {
            report_resume(batch->reports[i], note, believed_from);
            noted++;
        } else {
            report_finish(batch->reports[i], NULL, believed_from == 0);
        }
    }
    return reply_empty(request);
}

static struct next batch_on_failure(struct request *request, enum problem problem)
{
    const struct batch *batch = request->state;
    for (size_t i = 0; i < batch->count; i++)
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
    if (area_in_flight(((struct batch *)batch)->area, -1) == 0)
        event_active(batches.end_of_turn, 0, 0);
    g_free(batch);
}

static void batch_send(struct batch *batch)
{
    char fixes[BATCH_MAX][FIX_SIZE];
    for (size_t i = 0; i < batch->count; i++)
        fix_pack(&((struct location *)batch->reports[i]->state)->report.newest, fixes[i]);
    series_observe(batches.sizes, (double)batch->count);

    struct request *request = request_new();
    area_in_flight(batch->area, 1);
    request->state = arena_own(&request->arena, batch, batch_end);
    request->on_failure = batch_on_failure;
    struct redis_call *call = redis_call_new(request);
    redis_area_script(call, "geo/report.lua", batch->area);
    redis_integer(call, clock_wall_ms());
    redis_bytes(call, fixes, batch->count * FIX_SIZE);
    for (size_t i = 0; i < batch->count; i++)
        redis_text(call, batch->reports[i]->caller.id);
    await_redis(call, batch_on_stored);
}

/* While Redis is at work on the area's last batch, this one may as well fill further. */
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
    static const double bounds[] = { 1, 2, 4, 8, 16, 32, 64, BATCH_MAX, INFINITY };
    static struct metric sizes = { "flagfall_location_batch_size", METRIC_HISTOGRAM,
                                   "Reports stored by one script call.", bounds };
    batches.sizes = metric_series(&sizes);
    batches.filling = g_hash_table_new(NULL, NULL);
    batches.in_flight = g_hash_table_new(NULL, NULL);
    batches.end_of_turn = event_new(loop_base(), -1, 0, batches_on_end_of_turn, NULL);
}

/* The script reads every record before it writes any, so a driver may be in a batch only once. */
static bool batch_has_room(const struct batch *batch, unsigned driver_hash)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->driver_hashes[i] == driver_hash)
            return false;
    return batch->count < BATCH_MAX;
}

struct next await_report_batch(struct request *request)
{
    if (!batches.filling)
        batches_start();
    const char *area = ((const struct location *)request->state)->area;
    unsigned driver_hash = g_str_hash(request->caller.id);
    struct batch *batch = g_hash_table_lookup(batches.filling, area);
    if (batch && !batch_has_room(batch, driver_hash))
        batch_send(g_steal_pointer(&batch));
    if (!batch) {
        batch = g_new(struct batch, 1);
        batch->area = area;
        batch->count = 0;
        g_hash_table_insert(batches.filling, (char *)area, batch);
        /* This runs after the sockets that are ready now. */
        event_active(batches.end_of_turn, 0, 0);
    }
    batch->driver_hashes[batch->count] = driver_hash;
    batch->reports[batch->count++] = request;
    return request_wait(request);
}
