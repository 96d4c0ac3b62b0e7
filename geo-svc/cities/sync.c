/* Loads changed cities and then changed zones from PostgreSQL, in batches, until none differs from
 * this copy's. It runs twice a second, and after each of this copy's own edits. */
#include "cities/sync.h"

#include "cities/city_index.h"
#include "cities/neighbours.h"
#include "cities/zone_index.h"
#include "io/postgres/postgres.h"
#include "io/process/worker.h"

struct sync {
    request_step then;
    failure_step on_failure;
    bool at_zones;
    struct arena_entry *lasting;

    /* These belong to the batch that is being loaded. */
    const char *row;
    json_t *changes;
    GArray *loaded;      /* cities, or the zones of all the updates in order */
    const char *damaged; /* the name of a city or zone whose shape cannot be read */
};

static struct next sync_ask(struct request *request);

static GArray *loaded_new(struct arena *arena, unsigned size, GDestroyNotify clear)
{
    GArray *loaded = g_array_sized_new(false, false, size, 1);
    g_array_set_clear_func(loaded, clear);
    return arena_own(arena, loaded, (GDestroyNotify)g_array_unref);
}

static void cities_load(struct sync *sync, struct arena *arena)
{
    sync->loaded = loaded_new(arena, sizeof(struct city), city_clear);
    for (size_t i = 0; i < json_array_size(sync->changes); i++) {
        struct city city = city_load(json_array_get(sync->changes, i));
        g_array_append_val(sync->loaded, city);
        if (city.settings && !city.shape)
            sync->damaged = city.id;
    }
}

static void zones_load(struct sync *sync, struct arena *arena)
{
    sync->loaded = loaded_new(arena, sizeof(struct zone), zone_clear);
    for (size_t update = 0; update < json_array_size(sync->changes); update++) {
        const json_t *zones = json_object_get(json_array_get(sync->changes, update), "zones");
        for (size_t i = 0; i < json_array_size(zones); i++) {
            struct zone zone = zone_load(json_array_get(zones, i));
            g_array_append_val(sync->loaded, zone);
            if (!zone.shape)
                sync->damaged = zone.name;
        }
    }
}

/* This runs on a worker, since a shape can be megabytes and takes a while to index. */
static void batch_load(struct request *request)
{
    struct sync *sync = request->state;
    sync->changes = json_keep(&request->arena, json_loads(sync->row, 0, NULL));
    (sync->at_zones ? zones_load : cities_load)(sync, &request->arena);
}

static void zones_apply(const json_t *updates, struct zone *zones)
{
    for (size_t i = 0; i < json_array_size(updates); i++) {
        zone_index_apply(json_array_get(updates, i), zones);
        zones += json_array_size(json_object_get(json_array_get(updates, i), "zones"));
    }
}

static struct next sync_on_loaded(struct request *request)
{
    struct sync *sync = request->state;
    if (sync->damaged)
        return request_fail(
            request, PROBLEM_internal_error,
            arena_printf(&request->arena, "the stored boundary of %s is damaged", sync->damaged));
    if (sync->at_zones)
        zones_apply(sync->changes, (struct zone *)sync->loaded->data);
    else
        city_index_apply((struct city *)sync->loaded->data, sync->loaded->len);
    arena_rewind(&request->arena, sync->lasting);
    return sync_ask(request);
}

static struct next sync_on_change(struct request *request, const struct row *row)
{
    struct sync *sync = request->state;
    if (row->problem != PROBLEM_not_found) {
        sync->row = arena_own(&request->arena, g_strdup(row->body), g_free);
        return await_work(request, batch_load, sync_on_loaded);
    }
    if (sync->at_zones)
        return await_neighbours(request, sync->then);
    sync->at_zones = true;
    return sync_ask(request);
}

static struct next sync_ask(struct request *request)
{
    const struct sync *sync = request->state;
    size_t count = 0;
    const struct city *cities = cities_by_size(&count);
    json_t *revisions = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(
            revisions, cities[i].id,
            json_integer(sync->at_zones ? zone_index_revision(cities[i].id) : cities[i].revision));
    request->on_failure = sync->on_failure;
    return await_pg(request, sync->at_zones ? "geo.zone_changes" : "geo.city_changes", revisions,
                    sync_on_change);
}

static struct next await_sync(struct request *request, request_step then)
{
    struct sync *sync = request->state = ARENA_NEW(&request->arena, struct sync, 1);
    *sync = (struct sync){ then, request->on_failure, .lasting = arena_mark(&request->arena) };
    return sync_ask(request);
}

static struct next sync_poll(struct request *request)
{
    return await_sync(request, job_done);
}

struct job city_sync_job = { "atlas", 500, sync_poll, .before_serving = true };

struct next await_sync_after_write(struct request *request, const struct row *row,
                                   request_step then)
{
    if (row->problem)
        return reply_row(request, row);
    request->on_failure = reply_outcome_unknown;
    return await_sync(request, then);
}
