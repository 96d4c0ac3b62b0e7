/* Keeps an area's table and its buckets in step with its drivers' records. */
#include "area.h"

#include "server.h"

struct area *area_new(void)
{
    struct area *area = server.Calloc(1, sizeof *area);
    table_init(&area->table);
    return area;
}

static size_t driver_size(const char *id)
{
    return offsetof(struct driver, id) + strlen(id) + 1;
}

static void driver_set_work(struct area *area, struct driver *driver, const char *work)
{
    size_t size = *work ? strlen(work) + 1 : 0;
    area->driver_bytes += size - (driver->work ? strlen(driver->work) + 1 : 0);
    server.Free(driver->work);
    driver->work = size ? memcpy(server.Calloc(1, size), work, size) : NULL;
}

static struct driver *driver_new(struct area *area, const char *id, uint32_t hash)
{
    struct driver *driver = server.Calloc(1, driver_size(id));
    area->driver_bytes += driver_size(id);
    driver->hash = hash;
    memcpy(driver->id, id, strlen(id) + 1);
    table_add(&area->table, driver);
    return driver;
}

static void driver_free(struct area *area, struct driver *driver)
{
    driver_set_work(area, driver, "");
    area->driver_bytes -= driver_size(driver->id);
    server.Free(driver);
}

void area_free(struct area *area)
{
    for (uint64_t cursor = 0; cursor < TABLE_END;)
        for (struct driver *driver = table_scan(&area->table, &cursor), *next; driver;
             driver = next) {
            next = driver->next;
            driver_free(area, driver);
        }
    buckets_clear(&area->buckets);
    table_clear(&area->table);
    server.Free(area);
}

size_t area_bytes(const struct area *area)
{
    return sizeof *area + area->driver_bytes + area->buckets.bytes + table_bytes(&area->table);
}

struct driver *area_find(const struct area *area, const char *id)
{
    return area ? table_find(&area->table, id, table_hash(&area->table, id)) : NULL;
}

static void report_store(struct report *report)
{
    struct area *area = report->area;
    struct driver *driver = table_find(&area->table, report->id, report->hash)
                                ?: driver_new(area, report->id, report->hash);
    struct record stored;
    struct fix fix;
    record_unpack(driver->record, RECORD_SIZE, &stored);
    fix_unpack(report->fix, &fix);
    bool is_outranked = stored_fix_outranks(&stored.fix, fix.at_ms, report->now_ms);
    if (!is_outranked) {
        memcpy(driver->record, report->fix, FIX_SIZE);
        buckets_move(&area->buckets, driver, &fix);
    }

    unsigned flags = stored.state.flags;
    bool is_usual = !is_outranked && flags == (DRIVER_SETTLED | DRIVER_AVAILABLE);
    const char *work = flags & DRIVER_HAS_WORK && driver->work ? driver->work : "";
    report->outcome = (struct fix_outcome){
        .work = is_usual ? NULL : work,
        .is_outranked = is_outranked,
        .is_settled = flags & DRIVER_SETTLED,
        .version = flags & DRIVER_SETTLED ? 0 : stored.state.version,
    };
}

/* A report reads a slot, a driver, a bucket and a member, each of which is found from the one
 * before and is seldom in the cache. Fetching each in turn for many reports overlaps the waits. */
static void reports_fetch(struct report *reports, size_t count)
{
    struct driver **slots[FETCHED_AT_ONCE];
    const struct driver *drivers[FETCHED_AT_ONCE];
    const char *fixes[FETCHED_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        reports[i].hash = table_hash(&reports[i].area->table, reports[i].id);
        slots[i] = table_slot(&reports[i].area->table, reports[i].hash);
        __builtin_prefetch(slots[i]);
        fixes[i] = reports[i].fix;
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(drivers[i] = *slots[i]);
    for (int hop = 0; hop < 2; hop++)
        for (size_t i = 0; i < count; i++)
            if (drivers[i] && drivers[i]->hash != reports[i].hash)
                __builtin_prefetch(drivers[i] = drivers[i]->next);
    for (size_t i = 0; i < count; i++)
        if (drivers[i]) {
            __builtin_prefetch(drivers[i]->id);
            __builtin_prefetch(drivers[i]->bucket);
            __builtin_prefetch(drivers[i]->work);
        }
    buckets_fetch(drivers, fixes, count);
}

void reports_store(struct report *reports, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i % FETCHED_AT_ONCE == 0)
            reports_fetch(reports + i, MIN(FETCHED_AT_ONCE, count - i));
        report_store(&reports[i]);
    }
}

static void driver_set_settled(struct driver *driver, bool is_settled)
{
    struct driver_state state;
    state_unpack(driver->record + FIX_SIZE, &state);
    state.flags = is_settled ? state.flags | DRIVER_SETTLED : state.flags & ~DRIVER_SETTLED;
    state_pack(&state, driver->record + FIX_SIZE);
}

void driver_unsettle(struct driver *driver)
{
    driver_set_settled(driver, false);
}

void area_update(struct area *area, struct driver *driver, const char *state, const char *work)
{
    struct driver_state old, new;
    state_unpack(driver->record + FIX_SIZE, &old);
    state_unpack(state, &new);
    if (new.version >= old.version) {
        memcpy(driver->record + FIX_SIZE, state, STATE_SIZE);
        driver_set_work(area, driver, work);
        buckets_refile(&area->buckets, driver);
    } else if (new.flags & DRIVER_SETTLED) {
        /* Home had nothing newer, but it has now been consulted. */
        driver_set_settled(driver, true);
    }
}

void area_restore(struct area *area, const struct saved_driver *saved)
{
    uint32_t hash = table_hash(&area->table, saved->id);
    struct driver *driver =
        table_find(&area->table, saved->id, hash) ?: driver_new(area, saved->id, hash);
    memcpy(driver->record, saved->record, RECORD_SIZE);
    driver_set_work(area, driver, saved->work);
    buckets_refile(&area->buckets, driver);
}

void area_remove(struct area *area, struct driver *driver)
{
    buckets_remove(&area->buckets, driver);
    table_remove(&area->table, driver);
    driver_free(area, driver);
}
