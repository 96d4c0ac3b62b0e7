/* Scans an area's records, and passes over those that are stale or have been seen already. */
#include "drivers/scan.h"

#include "drivers/epoch.h"
#include "settings.h"

/* A slice is kept small, because location reports wait in Redis behind it. */
enum { SLICE = 500 };

struct scan {
    const char *area;
    record_visit visit;
    request_step then;
    void *state;      /* the caller's */
    GHashTable *seen; /* Redis names some drivers twice if its table shrinks meanwhile */
    struct arena_entry *lasting;
    int64_t fresh_since_ms;
};

static struct next scan_on_slice(struct request *request, int64_t cursor);

/* A record whose state has yet to come is zeroed there, and would wrongly read as offline. */
static void scan_on_record(struct request *request, const char *id, const struct record *record)
{
    struct scan *scan = request->state;
    bool has_state = record->state.flags || record->state.version;
    if (!has_state || !fix_is_fresh(&record->fix, scan->fresh_since_ms) ||
        !g_hash_table_add(scan->seen, g_strdup(id)))
        return;
    request->state = scan->state;
    scan->visit(request, id, record);
    request->state = scan;
}

static struct next scan_read(struct request *request, int64_t cursor)
{
    struct scan *scan = request->state;
    arena_rewind(&request->arena, scan->lasting);
    scan->fresh_since_ms = fresh_cutoff_ms();
    return store_area_scan(request, scan->area, cursor, SLICE, scan_on_record, scan_on_slice);
}

static struct next scan_on_slice(struct request *request, int64_t cursor)
{
    const struct scan *scan = request->state;
    if (cursor)
        return scan_read(request, cursor);
    request->state = scan->state;
    return await_area_epoch(request, scan->area, scan->then);
}

struct next await_area_scan(struct request *request, const char *area, record_visit visit,
                            request_step then)
{
    struct scan *scan = ARENA_NEW(&request->arena, struct scan, 1);
    GHashTable *seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    arena_own(&request->arena, seen, (GDestroyNotify)g_hash_table_unref);
    *scan = (struct scan){ area, visit, then, request->state, seen, arena_mark(&request->arena) };
    request->state = scan;
    return scan_read(request, 0);
}
