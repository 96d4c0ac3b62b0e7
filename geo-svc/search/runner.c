/* Reads the cells that searches ask for, from every area that may have drivers in them: first who
 * is in each, then their records. A script could save a round trip, but would have to copy every
 * record through Lua. */
#include "search/runner.h"

#include "base/clock.h"
#include "cities/city_index.h"
#include "drivers/epoch.h"
#include "settings.h"
#include "store/store.h"

/* Location reports wait behind one round trip's reading. */
enum { SIDE_BY_SIDE_MAX = 16 };

/* Riders all over a city may be searching for the cars of one depot. A bucket this full is read
 * from Redis once, and kept for the rest of the call's searches. */
enum { KEPT_BUCKET_MIN = 64 };

struct kept_bucket {
    GString *ids;
    struct record *records; /* zeroed where there was none */
    size_t count;
};

/* One of a search's cells, in one area. */
struct reading {
    struct search *search;
    const struct search_terms *terms;
    const char *area;
    struct geohash cell;
    GString *ids; /* of the drivers in a fine one, if it has any, each with its NUL */
};

struct finder {
    const struct search_terms *terms;
    struct search **searches;
    GArray **cities; /* near each search */
    size_t count, first_unfinished;
    GArray *readings;
    GHashTable *kept; /* by the bucket's name */
    struct arena_entry *lasting;
    found_step then;
    bool is_partial;
    struct reading harmless; /* the last gap that did not make it so */
};

static void kept_bucket_free(void *context)
{
    struct kept_bucket *bucket = context;
    g_string_free(bucket->ids, true);
    g_free(bucket->records);
    g_free(bucket);
}

static char *reading_bucket_name(const struct reading *reading)
{
    return g_strconcat(reading->area, " ", geohash_name(reading->cell).text, NULL);
}

static void reading_recall(const struct reading *reading, const struct kept_bucket *bucket)
{
    const char *id = bucket->ids->str;
    for (size_t i = 0; i < bucket->count; i++, id += strlen(id) + 1)
        if (*id)
            search_consider(reading->search, id, &bucket->records[i]);
        else
            search_add_parts(reading->search, reading->cell);
}

static void reading_keep(struct reading *reading, redis_value records, struct finder *finder)
{
    struct kept_bucket *bucket = g_new(struct kept_bucket, 1);
    *bucket =
        (struct kept_bucket){ g_steal_pointer(&reading->ids),
                              g_new0(struct record, value_count(records)), value_count(records) };
    for (size_t i = 0; i < bucket->count; i++) {
        redis_value packed = value_item(records, i);
        record_unpack(value_text(packed), value_length(packed), &bucket->records[i]);
    }
    if (!finder->kept)
        finder->kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_bucket_free);
    g_hash_table_insert(finder->kept, reading_bucket_name(reading), bucket);
}

static void readings_add(struct finder *finder, size_t index, const char *area, struct geohash cell)
{
    struct reading reading = { finder->searches[index], &finder->terms[index], area, cell };
    g_autofree char *name = finder->kept ? reading_bucket_name(&reading) : NULL;
    const struct kept_bucket *bucket = name ? g_hash_table_lookup(finder->kept, name) : NULL;
    if (bucket)
        reading_recall(&reading, bucket);
    else
        g_array_append_val(finder->readings, reading);
}

static void reading_clear(void *context)
{
    struct reading *reading = context;
    if (reading->ids)
        g_string_free(reading->ids, true);
}

static void finder_begin(struct finder *finder, size_t index)
{
    const struct search_terms *terms = &finder->terms[index];
    finder->searches[index] = search_new(terms, clock_wall_ms() - settings.fresh_s * 1000);
    finder->cities[index] = g_array_new(false, false, sizeof(struct area_bounds));
    city_areas_near(terms->point, terms->radius_m, finder->cities[index]);
}

/* Returns whether the search has anything left to read. */
static bool finder_plan(struct finder *finder, size_t index)
{
    if (!finder->searches[index])
        finder_begin(finder, index);
    struct search *search = finder->searches[index];
    const GArray *cities = finder->cities[index];

    struct geohash cells[SEARCH_CELLS_MAX];
    size_t count = search_next_cells(search, cells);
    for (size_t i = 0; i < count; i++) {
        readings_add(finder, index, area_outside_cities(cells[i]), cells[i]);
        for (unsigned j = 0; j < cities->len; j++) {
            const struct area_bounds *city = &g_array_index(cities, struct area_bounds, j);
            if (box_overlaps(city->box, bucket_box(cells[i])))
                readings_add(finder, index, city->area, cells[i]);
        }
    }
    return count > 0;
}

/* Each field is the last character of a part of the cell, then a kind of vehicle in it. */
static void reading_descend(const struct reading *reading, redis_value fields)
{
    bool added[UCHAR_MAX + 1] = { 0 };
    for (size_t i = 0; i < value_count(fields); i++) {
        const char *field = value_text(value_item(fields, i));
        struct driver_state vehicle;
        vehicle_kind_unpack(field + 1, &vehicle);
        if (added[(unsigned char)*field] || !search_wants_vehicle(reading->search, &vehicle))
            continue;
        added[(unsigned char)*field] = true;
        search_add_cell(reading->search, geohash_child_named(reading->cell, *field));
    }
}

/* The empty name stands for the drivers in a crowded cell's parts, and has no record. */
static void reading_ask_records(struct reading *reading, redis_value ids, struct redis_call *call)
{
    reading->ids = g_string_sized_new(16 * value_count(ids));
    redis_command(call, "HMGET");
    redis_area_key(call, reading->area, "drivers");
    for (size_t i = 0; i < value_count(ids); i++) {
        redis_value id = value_item(ids, i);
        if (value_length(id) == 0)
            search_add_parts(reading->search, reading->cell);
        redis_bytes(call, value_text(id), value_length(id));
        g_string_append_len(reading->ids, value_text(id), (gssize)value_length(id) + 1);
    }
}

static void reading_consider(const struct reading *reading, redis_value records)
{
    const char *id = reading->ids->str;
    for (size_t i = 0; i < value_count(records); i++, id += strlen(id) + 1) {
        redis_value packed = value_item(records, i);
        struct record record;
        if (record_unpack(value_text(packed), value_length(packed), &record))
            search_consider(reading->search, id, &record);
    }
}

/* Every cell is also read in the area outside the cities, which has nobody deep within one. */
static bool reading_matters(const struct reading *reading)
{
    const struct search_terms *terms = reading->terms;
    const struct city *city = city_at(terms->point);
    return reading->area != area_outside_cities(reading->cell) || !city ||
           shape_border_is_near(city->shape, terms->point, terms->radius_m);
}

/* One search's readings come together, so an area that does not matter is judged once for them. */
static void finder_note_gap(struct finder *finder, const struct reading *reading)
{
    if (finder->is_partial ||
        (finder->harmless.area == reading->area && finder->harmless.terms == reading->terms))
        return;
    finder->is_partial = reading_matters(reading);
    finder->harmless = *reading;
}

/* A neighbour's shard may be down, but "nobody" would be a wrong answer for one's own. */
static bool reading_is_missed(const struct request *request, const struct reading *reading,
                              redis_value value)
{
    return !value && request->caller.role != ROLE_SERVICE &&
           reading->area == area_at(((const struct finder *)request->state)->terms->point);
}

static struct next finder_read_on(struct request *request);

static struct next finder_on_records(struct request *request, const redis_value *values)
{
    struct finder *finder = request->state;
    for (unsigned i = 0; i < finder->readings->len; i++) {
        struct reading *reading = &g_array_index(finder->readings, struct reading, i);
        if (!reading->ids)
            continue;
        redis_value records = *values++;
        if (reading_is_missed(request, reading, records))
            return request_fail(request, PROBLEM_unavailable, "the city's shard is down");
        if (!records)
            finder_note_gap(finder, reading);
        reading_consider(reading, records);
        if (finder->count > 1 && value_count(records) >= KEPT_BUCKET_MIN)
            reading_keep(reading, records, finder);
    }
    return finder_read_on(request);
}

static struct next finder_on_buckets(struct request *request, const redis_value *values)
{
    struct finder *finder = request->state;
    struct redis_call *call = NULL;
    bool may_lack = epoch_lacks_drivers(NULL, APP_PERIOD_MS);
    for (unsigned i = 0; i < finder->readings->len; i++) {
        struct reading *reading = &g_array_index(finder->readings, struct reading, i);
        if (reading_is_missed(request, reading, values[i]))
            return request_fail(request, PROBLEM_unavailable, "the city's shard is down");
        if (!values[i] || (may_lack && epoch_lacks_drivers(reading->area, APP_PERIOD_MS)))
            finder_note_gap(finder, reading);
        if (reading->cell.precision < BUCKET_FINE)
            reading_descend(reading, values[i]);
        else if (value_count(values[i]) > 0)
            reading_ask_records(reading, values[i], call = call ?: redis_partial_call_new(request));
    }
    return call ? await_redis(call, finder_on_records) : finder_read_on(request);
}

static struct next finder_end(struct request *request)
{
    const struct finder *finder = request->state;
    return finder->then(request, finder->searches, finder->count, finder->is_partial);
}

static struct next finder_on_epochs(struct request *request)
{
    struct finder *finder = request->state;
    finder->is_partial = epoch_lacks_drivers(area_at(finder->terms->point), APP_PERIOD_MS);
    return finder_end(request);
}

/* Before a person is told "nobody", it is worth making sure that Redis was not emptied just now. */
static struct next finder_finish(struct request *request)
{
    const struct finder *finder = request->state;
    if (finder->is_partial || request->caller.role == ROLE_SERVICE)
        return finder_end(request);
    size_t found = 0;
    search_results(finder->searches[0], &found);
    return found > 0 ? finder_end(request)
                     : await_area_epoch(request, area_at(finder->terms->point), finder_on_epochs);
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
        return finder_finish(request);

    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < finder->readings->len; i++) {
        const struct reading *reading = &g_array_index(finder->readings, struct reading, i);
        redis_command(call, "HKEYS");
        redis_area_key(call, reading->area, geohash_name(reading->cell).text);
    }
    return await_redis(call, finder_on_buckets);
}

static void finder_free(void *context)
{
    struct finder *finder = context;
    for (size_t i = 0; i < finder->count && finder->searches[i]; i++) {
        search_free(finder->searches[i]);
        g_array_free(finder->cities[i], true);
    }
    g_array_free(finder->readings, true);
    g_clear_pointer(&finder->kept, g_hash_table_unref);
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
    g_array_set_clear_func(finder->readings, reading_clear);
    request->state = arena_own(arena, finder, finder_free);
    finder->lasting = arena_mark(arena);
    return finder_read_on(request);
}
