/* Compares, on a worker, the boundary of each newly loaded city with those of the others. */
#include "cities/neighbours.h"

#include "cities/city_index.h"
#include "io/process/worker.h"

/* Cities this near are neighbours. It is enough for a river between two shorelines. */
enum { NEIGHBOURHOOD_M = 3000 };

/* Only this many are compared at a time, which bounds the pairs that the event loop must then
 * record. */
enum { COMPARED_MAX = 50 };

struct pair {
    const struct city *later, *earlier;
};

/* The cities may change while the worker runs, so it has copies of them. */
struct comparison {
    request_step then;
    struct arena_entry *lasting;
    const struct city *cities, *due[COMPARED_MAX];
    size_t count, due_count;
    GArray *pairs;
};

/* A city is compared only with those of earlier revisions. That covers every pair, because cities
 * are loaded in the order of their revisions. */
static void comparison_run(struct request *request)
{
    struct comparison *comparison = request->state;
    for (size_t i = 0; i < comparison->due_count; i++) {
        const struct city *city = comparison->due[i];
        struct box reach = shape_box_around(city->shape, NEIGHBOURHOOD_M);
        for (const struct city *other = comparison->cities;
             other < comparison->cities + comparison->count; other++)
            if (other->revision < city->revision && box_overlaps(reach, other->box) &&
                shapes_are_near(city->shape, other->shape, NEIGHBOURHOOD_M))
                g_array_append_vals(comparison->pairs, &(struct pair){ city, other }, 1);
    }
}

static struct next comparison_on_done(struct request *request)
{
    const struct comparison *comparison = request->state;
    for (unsigned i = 0; i < comparison->pairs->len; i++) {
        const struct pair *pair = &g_array_index(comparison->pairs, struct pair, i);
        city_index_add_neighbours(pair->later, pair->earlier);
    }
    for (size_t i = 0; i < comparison->due_count; i++)
        city_index_neighbours_found(comparison->due[i]);
    request_step then = comparison->then;
    arena_rewind(&request->arena, comparison->lasting);
    return await_neighbours(request, then);
}

struct next await_neighbours(struct request *request, request_step then)
{
    size_t count = 0;
    const struct city *cities = cities_by_size(&count);
    size_t first = 0;
    while (first < count && cities[first].knows_neighbours)
        first++;
    if (first == count)
        return then(request);

    struct arena *arena = &request->arena;
    struct arena_entry *lasting = arena_mark(arena);
    struct comparison *comparison = request->state = ARENA_NEW(arena, struct comparison, 1);
    *comparison =
        (struct comparison){ then, lasting, cities_retain(cities, count, arena), .count = count };
    comparison->pairs = arena_own(arena, g_array_new(false, false, sizeof(struct pair)),
                                  (GDestroyNotify)g_array_unref);
    for (size_t i = first; i < count && comparison->due_count < COMPARED_MAX; i++)
        if (!cities[i].knows_neighbours)
            comparison->due[comparison->due_count++] = &comparison->cities[i];
    return await_work(request, comparison_run, comparison_on_done);
}
