/* Loads cities and then zones from PostgreSQL, one at a time, until none differs. */
#include "api/city.h"
#include "atlas.h"
#include "io/postgres.h"
#include "io/worker.h"
#include "routes.h"
#include "zoning.h"

struct sync {
    request_step then;
    failure_step on_failure;
    bool at_zones;
    struct arena_entry *lasting;
    const char *row;
    json_t *change;
    struct shape *shape;
};

static struct next sync_ask(struct request *request);

/* A city that was stored before some setting existed has that setting's default. */
static void settings_complete(json_t *settings, struct arena *arena)
{
    struct city_settings known = { 0 };
    if (settings && !schema_read(&city_settings_schema, settings, SCHEMA_LENIENT, arena, &known))
        json_object_update_new(settings, schema_write(&city_settings_schema, &known));
}

/* On a worker: a shape can be megabytes, and its index takes a while. */
static void change_decode(struct request *request)
{
    struct sync *sync = request->state;
    sync->change = json_keep(&request->arena, json_loads(sync->row, 0, NULL));
    if (!sync->at_zones)
        settings_complete(json_object_get(sync->change, "settings"), &request->arena);
    const char *encoded = json_get_text(sync->change, "shape");
    size_t size = 0;
    g_autofree void *bytes = encoded ? g_base64_decode(encoded, &size) : NULL;
    sync->shape = bytes ? shape_decode(bytes, size) : NULL;
}

static struct next sync_on_decoded(struct request *request)
{
    struct sync *sync = request->state;
    const char *id = json_get_text(sync->change, "id");
    int64_t revision = json_get_integer(sync->change, "revision");
    json_t *settings = json_object_get(sync->change, "settings");
    if (settings && !sync->shape)
        return request_fail(request, PROBLEM_internal_error,
                            arena_printf(&request->arena, "the stored boundary of %s is damaged",
                                         json_get_text(settings, "id")));
    if (sync->at_zones) {
        zoning_apply(sync->change, sync->shape);
    } else if (settings) {
        atlas_put(id, revision, json_incref(settings), sync->shape);
    } else {
        atlas_remove(id, revision);
        zoning_forget(g_intern_string(id));
    }
    arena_rewind(&request->arena, sync->lasting);
    return sync_ask(request);
}

static struct next sync_on_change(struct request *request, const struct row *row)
{
    struct sync *sync = request->state;
    if (row->problem != PROBLEM_not_found) {
        sync->row = arena_own(&request->arena, g_strdup(row->body), g_free);
        return await_work(request, change_decode, sync_on_decoded);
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
    const struct city *cities = atlas_cities(&count);
    json_t *revisions = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(
            revisions, cities[i].id,
            json_integer(sync->at_zones ? zoning_revision(cities[i].id) : cities[i].revision));
    request->on_failure = sync->on_failure;
    return await_pg(request, sync->at_zones ? "geo.zone_next_change" : "geo.city_next_change",
                    revisions, sync_on_change);
}

static struct next await_atlas(struct request *request, request_step then)
{
    struct sync *sync = request->state = ARENA_NEW(&request->arena, struct sync, 1);
    *sync = (struct sync){ then, request->on_failure, .lasting = arena_mark(&request->arena) };
    return sync_ask(request);
}

static struct next atlas_poll(struct request *request)
{
    return await_atlas(request, job_done);
}

struct job atlas_job = { "atlas", 500, atlas_poll, .before_serving = true };

struct next await_stored(struct request *request, const struct row *row, request_step then)
{
    if (row->problem)
        return reply_row(request, row);
    request->on_failure = reply_outcome_unknown;
    return await_atlas(request, then);
}

static struct next removal_on_stored(struct request *request, const struct row *row)
{
    return await_stored(request, row, reply_empty);
}

struct next atlas_delete(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, schema_write(request->route->schema, input),
                    removal_on_stored);
}
