/* Twice a second, asks whether the list of maps has changed. It then brings one city at a time up
 * to date: it reads the layers that differ, prepares them on a worker, and swaps the map in. */
#include "travel/maps/map_sync.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "base/formats/time_zone.h"
#include "base/log.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"
#include "io/process/worker.h"
#include "roads/speeds/traffic.h"
#include "travel/maps/layer_reader.h"

/* jemalloc reads this. Preparing a map takes more memory than serving it, and a daemon that then
 * falls idle would otherwise never give the rest back. */
const char *malloc_conf = "background_thread:true,dirty_decay_ms:2000";

/* The places of the layers that are read. The daemon's own come last. */
enum { SPEEDS, STREETS, OTHERS, LAYERS_MAX = OTHERS + MAP_LAYERS_MAX };

static const char *layer_names[LAYERS_MAX + 1] = { "speeds", "streets" };

/* The entry that each served map was made from, by city, and the digest of the list once all of it
 * is served. */
static json_t *served;
static char *served_digest;

static struct metric served_count = { "flagfall_maps_served", METRIC_GAUGE,
                                      "Cities whose maps this copy holds." };

struct update {
    const char *city;
    json_t *entry;
    const struct city_map *before;
    GBytes *layers[LAYERS_MAX];
    size_t reading;
    int64_t started_ms;
    struct city_map map;
};

static struct next sync_run(struct request *request);
static struct next update_read(struct request *request);

static struct job sync_job = { "maps", 500, sync_run, .before_serving = true };

static json_t *update_listed(const struct update *update, size_t layer)
{
    return json_object_get(json_object_get(update->entry, "layers"), layer_names[layer]);
}

static struct map_box box_read(json_t *list)
{
    struct map_box box = { 0 };
    json_unpack(list, "[i, i, i, i]", &box.least.lat, &box.least.lon, &box.most.lat, &box.most.lon);
    return box;
}

static struct city_map update_describe(const struct update *update)
{
    return (struct city_map){
        g_intern_string(update->city),
        json_get_integer(update->entry, "version"),
        json_get_integer(update_listed(update, SPEEDS), "revision"),
        box_read(json_object_get(update->entry, "city_box")),
        box_read(json_object_get(update->entry, "box")),
        .travel_factor = json_get_number(update->entry, "travel_factor"),
    };
}

static bool update_keeps_streets(const struct update *update)
{
    return update->before && update->before->version == update->map.version;
}

/* This runs on a worker. */
static void update_prepare(struct request *request)
{
    struct update *update = request->state;
    struct city_map *map = &update->map;
    bool keeps = update_keeps_streets(update);
    map->zone = time_zone_new(json_get_text(update->entry, "timezone")) ?: g_time_zone_new_utc();
    map->opened = keeps ? g_atomic_rc_box_acquire(update->before->opened)
                        : opened_map_new(update->layers[STREETS], update->layers + OTHERS);
    map->roads = opened_map_roads(map->opened);
    map->traffic = traffic_new(map->roads, speeds_open(update->layers[SPEEDS]),
                               keeps ? update->before->traffic : NULL);
}

static struct next update_on_prepared(struct request *request)
{
    const struct update *update = request->state;
    if (!update_keeps_streets(update))
        log_info("map_loaded", "city", update->city, "version", LOG_NUMBER(update->map.version),
                 "duration_ms", LOG_NUMBER(clock_steady_ms() - update->started_ms));
    city_maps_replace(update->city, &update->map);
    json_object_set(served, update->city, update->entry);
    return sync_run(request);
}

static struct next update_on_layer(struct request *request, GBytes *bytes)
{
    struct update *update = request->state;
    update->layers[update->reading++] = bytes;
    return bytes ? update_read(request) : sync_run(request);
}

static struct next update_read(struct request *request)
{
    struct update *update = request->state;
    if (update->reading == SPEEDS && !update_listed(update, SPEEDS))
        update->reading++;
    if (!layer_names[update->reading] || (update->reading > SPEEDS && update_keeps_streets(update)))
        return await_work(request, update_prepare, update_on_prepared);
    return await_layer(request, update->city, layer_names[update->reading],
                       update_listed(update, update->reading), update_on_layer);
}

static struct next update_begin(struct request *request, const char *city, json_t *entry)
{
    struct update *update = request->state = ARENA_NEW(&request->arena, struct update, 1);
    *update = (struct update){ city, entry, city_maps_find(city_maps_hold(&request->arena), city),
                               .started_ms = clock_steady_ms() };
    update->map = update_describe(update);
    return update_read(request);
}

static void served_drop_unlisted(const json_t *maps)
{
    const char *city = NULL;
    json_t *entry = NULL;
    void *next = NULL;
    json_object_foreach_safe (served, next, city, entry)
        if (!json_object_get(maps, city)) {
            city_maps_replace(city, NULL);
            json_object_del(served, city);
        }
}

/* Returns the city whose map is the furthest behind, or NULL. Going by that, a city whose speeds
 * change all the time cannot keep another waiting. */
static const char *served_find_behind(json_t *maps)
{
    const char *city = NULL, *furthest = NULL;
    json_t *entry = NULL;
    int64_t oldest = INT64_MAX;
    json_object_foreach (maps, city, entry) {
        const json_t *own = json_object_get(served, city);
        int64_t revision = json_get_integer(
            json_object_get(json_object_get(own, "layers"), layer_names[SPEEDS]), "revision");
        if (!json_equal(own, entry) && revision < oldest) {
            oldest = revision;
            furthest = city;
        }
    }
    return furthest;
}

static struct next sync_on_list(struct request *request, const struct row *row)
{
    const json_t *list = row_json(request, row);
    json_t *maps = json_object_get(list, "maps");
    if (!maps)
        return job_done(request);
    g_clear_pointer(&served_digest, g_free);
    served_drop_unlisted(maps);
    series_set(metric_series(&served_count), (double)json_object_size(served));
    const char *city = served_find_behind(maps);
    if (city)
        return update_begin(request, city, json_object_get(maps, city));
    served_digest = g_strdup(json_get_text(list, "digest"));
    return job_done(request);
}

static struct next sync_run(struct request *request)
{
    arena_clear(&request->arena);
    return await_pg(request, "flagfall.map_list", json_pack("{s:s*}", "digest", served_digest),
                    sync_on_list);
}

void map_sync_start(const struct map_layer *const *layers)
{
    for (size_t i = 0; layers[i]; i++)
        layer_names[OTHERS + i] = layers[i]->name;
    city_maps_start(layers);
    served = json_object();
    job_start(&sync_job);
}

struct next served_maps_get(struct request *request, const void *input)
{
    const struct city_maps *maps = city_maps_hold(&request->arena);
    json_t *answer = json_object();
    for (size_t i = 0; i < maps->count; i++)
        json_object_set_new(answer, maps->maps[i]->city,
                            json_pack("{s:I, s:I}", "version", (json_int_t)maps->maps[i]->version,
                                      "speeds_revision",
                                      (json_int_t)maps->maps[i]->speeds_revision));
    job_wake(&sync_job, 0);
    return reply_json(request, 200, answer);
}
