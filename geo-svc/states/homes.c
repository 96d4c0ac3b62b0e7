/* Judges homes, renews them, and sweeps them.
 *
 * The sweep goes through a slice of each shard's homes at a time. When memory is short, it deletes
 * those of drivers who are not reporting. Its first pass after each start also deletes the keys
 * that an earlier version of Flagfall has left, as redis/geo/home_scan.lua says. */
#include "states/homes.h"

#include "drivers/epoch.h"
#include "drivers/lookup.h"
#include "settings.h"
#include "store/store.h"

enum { DAY_S = 24 * 3600 };
enum { SWEEP_INTERVAL_MS = 250, BUSY_INTERVAL_MS = 10, SLICE = 500, SHORT_PERCENT = 90 };

bool driver_has_default_state(const struct driver_lookup *driver)
{
    return driver->is_unmentioned && epoch_believed_from(store_filter_connection()) == 0;
}

bool home_is_current(const struct driver_lookup *driver, const char *id)
{
    int64_t version = driver->home.state.version;
    return version > 0 ? version >= epoch_believed_from(store_home_connection(id))
                       : driver_has_default_state(driver);
}

/* Each driver has a turn at their own time of day. A turn is so long that a driver who keeps their
 * record cannot miss it, and one who has lost their record visits home anyway. */
void home_keep(const char *driver, int64_t now_ms)
{
    if ((now_ms / 1000 + g_str_hash(driver)) % DAY_S < 3 * settings.fresh_s)
        store_home_renew(driver);
}

/* How far the sweep has got on each shard, as {shard: {cursor, is_clean}}. It moves on only when
 * a slice has been dealt with. */
static json_t *progress;

struct slice {
    struct home_scan *scans;
    size_t shard_count;
    json_t *progress;
    GPtrArray *deletable; /* drivers' ids */
    bool is_full, is_busy;
};

static GPtrArray *array_keep(struct arena *arena, GPtrArray *array)
{
    return arena_own(arena, array, (GDestroyNotify)g_ptr_array_unref);
}

static struct list array_list(const GPtrArray *array)
{
    return (struct list){ array->pdata, array->len };
}

/* The job fails while Redis is full, because nothing else would tell `flagfall status` of a Redis
 * that answers but refuses reports. */
static struct next slice_on_deleted(struct request *request)
{
    const struct slice *slice = request->state;
    json_object_update(progress, slice->progress);
    if (slice->is_full)
        return request_fail(request, PROBLEM_unavailable, "redis is out of memory");
    if (slice->is_busy)
        job_wake(&home_sweep_job, BUSY_INTERVAL_MS);
    return job_done(request);
}

static struct next slice_on_records(struct request *request, const struct record *records)
{
    struct slice *slice = request->state;
    GPtrArray *silent = array_keep(&request->arena, g_ptr_array_new());
    for (unsigned i = 0; i < slice->deletable->len; i++)
        if (!records[i].fix.arrived_ms)
            g_ptr_array_add(silent, slice->deletable->pdata[i]);
    slice->is_busy |= silent->len > 0;
    return store_homes_delete(request, array_list(silent), slice_on_deleted);
}

static void slice_add(struct slice *slice, const struct home_scan *scan)
{
    for (size_t i = 0; i < scan->drivers.count; i++)
        g_ptr_array_add(slice->deletable, ((char **)scan->drivers.items)[i]);
    slice->is_full |= scan->memory_percent >= 100;
    slice->is_busy |= scan->cleans;
    json_object_set_new(slice->progress, scan->shard,
                        json_pack("{s:s*, s:b}", "cursor", scan->cursor, "is_clean",
                                  !scan->cleans || !scan->cursor));
}

static struct next slice_on_scanned(struct request *request)
{
    struct slice *slice = request->state;
    for (size_t i = 0; i < slice->shard_count; i++)
        if (!slice->scans[i].is_unreached)
            slice_add(slice, &slice->scans[i]);
    return await_records(request, array_list(slice->deletable), slice_on_records);
}

static struct next home_sweep_run(struct request *request)
{
    struct arena *arena = &request->arena;
    const GPtrArray *shards = array_keep(arena, store_shards());
    struct slice *slice = request->state = ARENA_NEW(arena, struct slice, 1);
    *slice =
        (struct slice){ ARENA_NEW(arena, struct home_scan, shards->len), shards->len,
                        json_keep(arena, json_object()), array_keep(arena, g_ptr_array_new()) };
    progress = progress ?: json_object();
    for (unsigned i = 0; i < shards->len; i++) {
        const json_t *pass = json_object_get(progress, shards->pdata[i]);
        slice->scans[i] = (struct home_scan){ shards->pdata[i], json_get_text(pass, "cursor"),
                                              !json_get_boolean(pass, "is_clean") };
    }
    return store_homes_scan(request, slice->scans, slice->shard_count, SLICE, SHORT_PERCENT,
                            slice_on_scanned);
}

struct job home_sweep_job = { "home_sweep", SWEEP_INTERVAL_MS, home_sweep_run };
