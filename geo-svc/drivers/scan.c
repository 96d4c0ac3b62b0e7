/* Scans the area's hash. */
#include "drivers/scan.h"

#include "base/clock.h"
#include "drivers/epoch.h"
#include "settings.h"
#include "store/store.h"

/* Location reports wait behind one slice. */
enum { SLICE = 500 };

struct roll {
    const char *area;
    scan_visit visit;
    request_step then;
    void *state;      /* the caller's */
    GHashTable *seen; /* a scan names some drivers twice if the hash shrinks meanwhile */
    struct arena_entry *lasting;
};

static struct next roll_read(struct request *request, struct roll *roll, const char *cursor);

/* A record whose state has yet to come is zeroed there, which would read as offline. */
static bool record_counts(const struct record *record, int64_t fresh_since_ms)
{
    return (record->state.flags || record->state.version) &&
           fix_is_fresh(&record->fix, fresh_since_ms);
}

static struct next roll_on_slice(struct request *request, const redis_value *values)
{
    struct roll *roll = request->state;
    request->state = roll->state;
    int64_t fresh_since_ms = clock_wall_ms() - settings.fresh_s * 1000;
    redis_value found = value_item(values[0], 1);
    for (size_t i = 0; i + 1 < value_count(found); i += 2) {
        const char *id = value_text(value_item(found, i));
        redis_value packed = value_item(found, i + 1);
        struct record record;
        if (record_unpack(value_text(packed), value_length(packed), &record) &&
            record_counts(&record, fresh_since_ms) && g_hash_table_add(roll->seen, g_strdup(id)))
            roll->visit(request, id, &record);
    }
    const char *cursor = value_text(value_item(values[0], 0));
    return strcmp(cursor, "0") == 0 ? await_area_epoch(request, roll->area, roll->then)
                                    : roll_read(request, roll, cursor);
}

static struct next roll_read(struct request *request, struct roll *roll, const char *cursor)
{
    arena_rewind(&request->arena, roll->lasting);
    request->state = roll;
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "HSCAN");
    redis_area_key(call, roll->area, "drivers");
    redis_text(call, cursor);
    redis_text(call, "COUNT");
    redis_integer(call, SLICE);
    return await_redis(call, roll_on_slice);
}

struct next await_area_scan(struct request *request, const char *area, scan_visit visit,
                            request_step then)
{
    struct roll *roll = ARENA_NEW(&request->arena, struct roll, 1);
    GHashTable *seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    arena_own(&request->arena, seen, (GDestroyNotify)g_hash_table_unref);
    *roll = (struct roll){ area, visit, then, request->state, seen, arena_mark(&request->arena) };
    return roll_read(request, roll, "0");
}
