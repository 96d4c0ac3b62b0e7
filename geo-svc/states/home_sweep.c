/* Goes through the homes, a slice of each shard's at a time, for two purposes.
 *
 * When memory is short, it deletes those of drivers who are not reporting. And once after each
 * start, it makes good what a version without expiry or the filter of mentions has written. */
#include "drivers/lookup.h"
#include "routes.h"
#include "states/homes.h"

enum { INTERVAL_MS = 250, BUSY_INTERVAL_MS = 10, SLICE = 500, SHORT_PERCENT = 90 };

/* By shard's tag: {cursor, is_checked}. A pass moves on only when its slice has been dealt with. */
static json_t *passes;

struct slice {
    GPtrArray *tags;
    json_t *passes;
    GPtrArray *unchecked, *spare; /* drivers */
    bool is_full, is_busy;
};

static GPtrArray *array_keep(struct arena *arena, GPtrArray *array)
{
    return arena_own(arena, array, (GDestroyNotify)g_ptr_array_unref);
}

static bool shard_is_checked(const char *tag)
{
    return json_is_true(json_object_get(json_object_get(passes, tag), "is_checked"));
}

/* Nothing else would tell `flagfall status` of a Redis that answers but refuses reports. */
static struct next slice_on_deleted(struct request *request, const redis_value *values)
{
    const struct slice *slice = request->state;
    json_object_update(passes, slice->passes);
    if (slice->is_full)
        return request_fail(request, PROBLEM_unavailable, "redis is out of memory");
    if (slice->is_busy)
        job_wake(&home_sweep_job, BUSY_INTERVAL_MS);
    return job_done(request);
}

static struct next slice_on_records(struct request *request, const struct record *records)
{
    struct slice *slice = request->state;
    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < slice->spare->len; i++) {
        if (records[i].fix.arrived_ms)
            continue;
        slice->is_busy = true;
        redis_command(call, "DEL");
        redis_home_key(call, slice->spare->pdata[i]);
    }
    return await_redis(call, slice_on_deleted);
}

static struct next slice_on_checked(struct request *request, const redis_value *values)
{
    const GPtrArray *spare = ((const struct slice *)request->state)->spare;
    return await_records(request, (struct list){ spare->pdata, spare->len }, slice_on_records);
}

static struct next slice_on_homes(struct request *request, const redis_value *homes)
{
    const GPtrArray *drivers = ((const struct slice *)request->state)->unchecked;
    struct redis_call *call = redis_partial_call_new(request);
    if (drivers->len > 0)
        redis_mentions(call);
    for (unsigned i = 0; i < drivers->len; i++)
        if (home_read(homes[i], &request->arena).version > 0)
            redis_mention(call, drivers->pdata[i]);
    for (unsigned i = 0; i < drivers->len; i++) {
        redis_command(call, "PEXPIRE");
        redis_home_key(call, drivers->pdata[i]);
        redis_integer(call, HOME_LIFE_S * INT64_C(1000));
        redis_text(call, "NX");
    }
    return await_redis(call, slice_on_checked);
}

/* `scan` is {percent of memory in use, cursor, keys}. */
static void slice_add(struct slice *slice, const char *tag, redis_value scan, struct arena *arena)
{
    int64_t percent = value_integer(value_item(scan, 0));
    const char *cursor = value_text(value_item(scan, 1));
    redis_value keys = value_item(scan, 2);
    bool was_checked = shard_is_checked(tag);
    for (size_t i = 0; i < value_count(keys); i++) {
        char *driver = (char *)home_key_driver(value_text(value_item(keys, i)), arena);
        if (!was_checked)
            g_ptr_array_add(slice->unchecked, driver);
        if (percent >= SHORT_PERCENT)
            g_ptr_array_add(slice->spare, driver);
    }
    slice->is_full |= percent >= 100;
    slice->is_busy |= !was_checked;
    json_object_set_new(slice->passes, tag,
                        json_pack("{s:s, s:b}", "cursor", cursor, "is_checked",
                                  was_checked || strcmp(cursor, "0") == 0));
}

static struct next slice_on_scanned(struct request *request, const redis_value *scans)
{
    struct slice *slice = request->state;
    for (unsigned i = 0; i < slice->tags->len; i++)
        if (scans[i])
            slice_add(slice, slice->tags->pdata[i], scans[i], &request->arena);
    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < slice->unchecked->len; i++) {
        redis_command(call, "GET");
        redis_home_key(call, slice->unchecked->pdata[i]);
    }
    return await_redis(call, slice_on_homes);
}

static struct next home_sweep_run(struct request *request)
{
    struct arena *arena = &request->arena;
    struct slice *slice = request->state = ARENA_NEW(arena, struct slice, 1);
    *slice = (struct slice){ array_keep(arena, redis_shard_tags()), json_keep(arena, json_object()),
                             array_keep(arena, g_ptr_array_new()),
                             array_keep(arena, g_ptr_array_new()) };
    passes = passes ?: json_object();
    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < slice->tags->len; i++) {
        const char *tag = slice->tags->pdata[i];
        redis_script(call, "geo/home_scan.lua", 1);
        redis_shard_key(call, "epoch", tag);
        redis_text(call, json_get_text(json_object_get(passes, tag), "cursor") ?: "0");
        redis_integer(call, SLICE);
        redis_integer(call, !shard_is_checked(tag));
        redis_integer(call, SHORT_PERCENT);
    }
    return await_redis(call, slice_on_scanned);
}

struct job home_sweep_job = { "home_sweep", INTERVAL_MS, home_sweep_run };
