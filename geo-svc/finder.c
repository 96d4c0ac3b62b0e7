/* Reads the cells that searches ask for, from every area that may have drivers in them. */
#include "finder.h"

#include "atlas.h"
#include "base/clock.h"
#include "keys.h"
#include "settings.h"

/* Location reports wait behind one round trip's reading. */
enum { SIDE_BY_SIDE_MAX = 16 };

/* One script call: some of a search's cells, in one area. */
struct reading {
    struct search *search;
    const char *area;
    size_t count;
    struct geohash cells[SEARCH_CELLS_MAX];
};

struct finder {
    const struct search_terms *terms;
    struct search **searches;
    GArray **cities; /* near each search */
    size_t count, first_unfinished;
    GArray *readings;
    struct arena_entry *lasting;
    found_step then;
};

static void readings_add(GArray *readings, size_t first, struct search *search, const char *area,
                         struct geohash cell)
{
    size_t i = first;
    while (i < readings->len && g_array_index(readings, struct reading, i).area != area)
        i++;
    if (i == readings->len)
        g_array_append_vals(readings, &(struct reading){ search, area }, 1);

    struct reading *reading = &g_array_index(readings, struct reading, i);
    if (reading->count == 0 || !geohash_equals(reading->cells[reading->count - 1], cell))
        reading->cells[reading->count++] = cell;
}

static void finder_begin(struct finder *finder, size_t index)
{
    const struct search_terms *terms = &finder->terms[index];
    finder->searches[index] = search_new(terms, clock_wall_ms() - settings.fresh_s * 1000);
    finder->cities[index] = g_array_new(false, false, sizeof(struct area_reach));
    atlas_cities_near(terms->point, terms->radius_m, finder->cities[index]);
}

/* Returns whether the search has anything left to read. */
static bool finder_plan(struct finder *finder, size_t index)
{
    if (!finder->searches[index])
        finder_begin(finder, index);
    struct search *search = finder->searches[index];
    const GArray *cities = finder->cities[index];
    size_t first = finder->readings->len;

    struct geohash cells[SEARCH_CELLS_MAX];
    size_t count = search_next_cells(search, cells);
    for (size_t i = 0; i < count; i++) {
        readings_add(finder->readings, first, search, atlas_outside_area(cells[i]), cells[i]);
        for (unsigned j = 0; j < cities->len; j++) {
            const struct area_reach *city = &g_array_index(cities, struct area_reach, j);
            if (box_overlaps(city->box, geohash_box(cells[i])))
                readings_add(finder->readings, first, search, city->area, cells[i]);
        }
    }
    return count > 0;
}

static void reading_ask(const struct reading *reading, struct redis_call *call)
{
    redis_script(call, "geo/read_cells.lua", 1 + (int)reading->count);
    redis_area_key(call, reading->area, "drivers");
    for (size_t i = 0; i < reading->count; i++)
        redis_area_key(call, reading->area, geohash_name(reading->cells[i]).text);
    for (size_t i = 0; i < reading->count; i++)
        redis_integer(call, reading->cells[i].precision == BUCKET_FINEST);
}

/* `bucket` is {fields}: each is the last character of a part, then a kind of vehicle in it. */
static void bucket_descend(struct search *search, struct geohash cell, redis_value bucket)
{
    redis_value fields = value_item(bucket, 0);
    bool added[UCHAR_MAX + 1] = { 0 };
    for (size_t i = 0; i < value_count(fields); i++) {
        const char *field = value_text(value_item(fields, i));
        struct driver_state vehicle;
        kind_unpack(field + 1, &vehicle);
        if (added[(unsigned char)*field] || !search_wants_vehicle(search, &vehicle))
            continue;
        added[(unsigned char)*field] = true;
        search_add_cell(search, geohash_child_named(cell, *field));
    }
}

/* `bucket` is {ids, records, records...}. */
static void bucket_consider(struct search *search, redis_value bucket)
{
    size_t next_id = 0;
    for (size_t part = 1; part < value_count(bucket); part++) {
        redis_value records = value_item(bucket, part);
        for (size_t i = 0; i < value_count(records); i++) {
            const char *id = value_text(value_item(value_item(bucket, 0), next_id++));
            redis_value packed = value_item(records, i);
            struct record record;
            if (record_unpack(value_text(packed), value_length(packed), &record))
                search_consider(search, id, &record);
        }
    }
}

static struct next finder_read_on(struct request *request);

static struct next finder_on_read(struct request *request, const redis_value *values)
{
    const struct finder *finder = request->state;
    for (unsigned i = 0; i < finder->readings->len; i++) {
        const struct reading *reading = &g_array_index(finder->readings, struct reading, i);
        /* A neighbour's shard may be down, but "nobody" would be a wrong answer for one's own. */
        if (!values[i] && request->caller.role != ROLE_SERVICE &&
            reading->area == atlas_area_at(finder->terms->point))
            return request_fail(request, PROBLEM_unavailable, "the city's shard is down");
        for (size_t j = 0; values[i] && j < reading->count; j++) {
            redis_value bucket = value_item(values[i], j);
            if (reading->cells[j].precision < BUCKET_FINEST)
                bucket_descend(reading->search, reading->cells[j], bucket);
            else
                bucket_consider(reading->search, bucket);
        }
    }
    return finder_read_on(request);
}

static struct next finder_read_on(struct request *request)
{
    struct finder *finder = request->state;
    arena_rewind(&request->arena, finder->lasting);
    g_array_set_size(finder->readings, 0);
    size_t reading_now = 0;
    for (size_t i = finder->first_unfinished; i < finder->count && reading_now < SIDE_BY_SIDE_MAX;
         i++) {
        reading_now += finder_plan(finder, i);
        finder->first_unfinished += reading_now == 0;
    }
    if (reading_now == 0)
        return finder->then(request, finder->searches, finder->count);

    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < finder->readings->len; i++)
        reading_ask(&g_array_index(finder->readings, struct reading, i), call);
    return await_redis(call, finder_on_read);
}

static void finder_free(void *context)
{
    struct finder *finder = context;
    for (size_t i = 0; i < finder->count && finder->searches[i]; i++) {
        search_free(finder->searches[i]);
        g_array_free(finder->cities[i], true);
    }
    g_array_free(finder->readings, true);
}

struct next await_searches(struct request *request, const struct search_terms *terms, size_t count,
                           found_step then)
{
    struct arena *arena = &request->arena;
    struct finder *finder = ARENA_NEW(arena, struct finder, 1);
    *finder = (struct finder){
        .terms = terms,
        .searches = ARENA_NEW(arena, struct search *, count),
        .cities = ARENA_NEW(arena, GArray *, count),
        .count = count,
        .readings = g_array_new(false, false, sizeof(struct reading)),
        .then = then,
    };
    request->state = arena_own(arena, finder, finder_free);
    finder->lasting = arena_mark(arena);
    return finder_read_on(request);
}
