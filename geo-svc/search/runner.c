/* Reads the cells that searches ask for, from every area that may have drivers in them, and works
 * out whether the results may lack somebody because a shard is down or has lost data. */
#include "search/runner.h"

#include "cities/city_index.h"
#include "drivers/epoch.h"
#include "settings.h"
#include "store/store.h"

/* Only this many searches share a round trip, because location reports wait in Redis behind it. */
enum { SIDE_BY_SIDE_MAX = 16 };

/* Riders all over a city may be searching for the cars of one depot. A bucket with this many
 * drivers is read from Redis once, and cached for the rest of the request's searches. */
enum { CACHED_BUCKET_MIN = 64 };

struct runner {
    const struct search_terms *terms;
    struct search **searches;
    GArray **cities; /* near each search */
    size_t count, first_unfinished;
    GArray *reads;     /* of struct cell_read, for the present round trip */
    GHashTable *cache; /* of struct bucket, by area and cell */
    struct arena_entry *lasting;
    found_step then;
    bool is_partial;
    struct cell_read harmless_gap; /* the last gap that did not make the results partial */
};

static void cached_bucket_free(void *bucket)
{
    bucket_clear(bucket);
    g_free(bucket);
}

static void read_clear(void *read)
{
    bucket_clear(&((struct cell_read *)read)->bucket);
}

static char *read_cache_key(const struct cell_read *read)
{
    return g_strconcat(read->area, " ", geohash_name(read->cell).text, NULL);
}

static void runner_cache(struct runner *runner, struct cell_read *read)
{
    if (!runner->cache)
        runner->cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cached_bucket_free);
    g_hash_table_insert(runner->cache, read_cache_key(read),
                        g_memdup2(&read->bucket, sizeof read->bucket));
    read->bucket = (struct bucket){ 0 };
}

static void runner_add_read(struct runner *runner, size_t index, const char *area,
                            struct geohash cell)
{
    struct cell_read read = { runner->searches[index], area, cell };
    g_autofree char *key = runner->cache ? read_cache_key(&read) : NULL;
    const struct bucket *bucket = key ? g_hash_table_lookup(runner->cache, key) : NULL;
    if (bucket)
        search_consider_bucket(read.search, cell, bucket);
    else
        g_array_append_val(runner->reads, read);
}

static void runner_begin(struct runner *runner, size_t index)
{
    const struct search_terms *terms = &runner->terms[index];
    runner->searches[index] = search_new(terms, fresh_cutoff_ms());
    runner->cities[index] = g_array_new(false, false, sizeof(struct area_bounds));
    city_areas_near(terms->point, terms->radius_m, runner->cities[index]);
}

/* Adds the reads for a search's next ring of cells. Returns whether it had any cells left. */
static bool runner_plan(struct runner *runner, size_t index)
{
    if (!runner->searches[index])
        runner_begin(runner, index);
    struct search *search = runner->searches[index];
    const GArray *cities = runner->cities[index];

    struct geohash cells[SEARCH_CELLS_MAX];
    size_t count = search_next_cells(search, cells);
    for (size_t i = 0; i < count; i++) {
        runner_add_read(runner, index, area_outside_cities(cells[i]), cells[i]);
        for (unsigned j = 0; j < cities->len; j++) {
            const struct area_bounds *city = &g_array_index(cities, struct area_bounds, j);
            if (box_overlaps(city->box, bucket_box(cells[i])))
                runner_add_read(runner, index, city->area, cells[i]);
        }
    }
    return count > 0;
}

/* Whether it matters that a read may have missed drivers. Every cell is also read in the area
 * outside the cities, but that has nobody within reach of a search deep inside a city. */
static bool gap_matters(const struct cell_read *read)
{
    const struct search_terms *terms = search_terms_of(read->search);
    const struct city *city = city_at(terms->point);
    return read->area != area_outside_cities(read->cell) || !city ||
           shape_border_is_near(city->shape, terms->point, terms->radius_m);
}

/* One search's reads are adjacent, so remembering the last harmless gap spares judging it again. */
static void runner_note_gap(struct runner *runner, const struct cell_read *read)
{
    const struct cell_read *harmless = &runner->harmless_gap;
    if (runner->is_partial || (harmless->area == read->area && harmless->search == read->search))
        return;
    runner->is_partial = gap_matters(read);
    runner->harmless_gap = (struct cell_read){ read->search, read->area };
}

/* A person's search goes on without a neighbouring area's shard. Without that of their own area it
 * fails, since "nobody" would be a wrong answer. */
static bool read_fails_search(const struct request *request, const struct cell_read *read)
{
    return read->is_unreached && request->caller.role != ROLE_SERVICE &&
           read->area == area_at(search_terms_of(read->search)->point);
}

static struct next runner_read_on(struct request *request);

static struct next runner_on_read(struct request *request)
{
    struct runner *runner = request->state;
    bool may_lack = epoch_lacks_drivers(NULL, APP_PERIOD_MS);
    for (unsigned i = 0; i < runner->reads->len; i++) {
        struct cell_read *read = &g_array_index(runner->reads, struct cell_read, i);
        if (read_fails_search(request, read))
            return request_fail(request, PROBLEM_unavailable, "the city's shard is down");
        if (read->is_unreached || (may_lack && epoch_lacks_drivers(read->area, APP_PERIOD_MS)))
            runner_note_gap(runner, read);
        if (read->bucket.records)
            runner_cache(runner, read);
    }
    return runner_read_on(request);
}

static struct next runner_end(struct request *request)
{
    const struct runner *runner = request->state;
    return runner->then(request, runner->searches, runner->count, runner->is_partial);
}

static struct next runner_on_epochs(struct request *request)
{
    struct runner *runner = request->state;
    runner->is_partial = epoch_lacks_drivers(area_at(runner->terms->point), APP_PERIOD_MS);
    return runner_end(request);
}

/* Before a person is told that nobody is near, this makes sure that Redis was not emptied just
 * now. */
static struct next runner_finish(struct request *request)
{
    const struct runner *runner = request->state;
    if (runner->is_partial || request->caller.role == ROLE_SERVICE)
        return runner_end(request);
    size_t found = 0;
    search_results(runner->searches[0], &found);
    return found > 0 ? runner_end(request)
                     : await_area_epoch(request, area_at(runner->terms->point), runner_on_epochs);
}

static struct next runner_read_on(struct request *request)
{
    struct runner *runner = request->state;
    arena_rewind(&request->arena, runner->lasting);
    g_array_set_size(runner->reads, 0);
    size_t reading_now = 0;
    for (size_t i = runner->first_unfinished; i < runner->count && reading_now < SIDE_BY_SIDE_MAX;
         i++) {
        reading_now += runner_plan(runner, i);
        runner->first_unfinished += reading_now == 0;
    }
    if (reading_now == 0)
        return runner_finish(request);

    return store_cells_read(request, (struct cell_read *)runner->reads->data, runner->reads->len,
                            runner->count > 1 ? CACHED_BUCKET_MIN : SIZE_MAX, runner_on_read);
}

static void runner_free(void *context)
{
    struct runner *runner = context;
    for (size_t i = 0; i < runner->count && runner->searches[i]; i++) {
        search_free(runner->searches[i]);
        g_array_free(runner->cities[i], true);
    }
    g_array_free(runner->reads, true);
    g_clear_pointer(&runner->cache, g_hash_table_unref);
}

struct next await_searches(struct request *request, const struct search_terms *terms, size_t count,
                           found_step then)
{
    struct arena *arena = &request->arena;
    struct runner *runner = ARENA_NEW(arena, struct runner, 1);
    *runner = (struct runner){
        .terms = terms,
        .searches = ARENA_NEW(arena, struct search *, count),
        .cities = ARENA_NEW(arena, GArray *, count),
        .count = count,
        .reads = g_array_new(false, false, sizeof(struct cell_read)),
        .then = then,
    };
    g_array_set_clear_func(runner->reads, read_clear);
    request->state = arena_own(arena, runner, runner_free);
    runner->lasting = arena_mark(arena);
    return runner_read_on(request);
}
