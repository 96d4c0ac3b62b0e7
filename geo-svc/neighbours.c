/* Works out, on a worker, the neighbours of each city whose boundary has been loaded anew. */
#include "atlas.h"
#include "io/process/worker.h"
#include "routes.h"

/* Wide enough for a river between two shorelines. */
enum { NEIGHBOURHOOD_M = 3000 };

/* It bounds the pairs that the loop takes in at once. */
enum { SURVEYED_MAX = 50 };

struct pair {
    const struct city *later, *earlier;
};

/* Cities may change meanwhile, so it holds its own. */
struct survey {
    request_step then;
    struct arena_entry *lasting;
    const struct city *cities, *due[SURVEYED_MAX];
    size_t count, due_count;
    GArray *pairs;
};

/* Cities are loaded in the order of their revisions, so the later of any two sees the other. */
static void survey_run(struct request *request)
{
    struct survey *survey = request->state;
    for (size_t i = 0; i < survey->due_count; i++) {
        const struct city *city = survey->due[i];
        struct box reach = shape_reach(city->shape, NEIGHBOURHOOD_M);
        for (const struct city *other = survey->cities; other < survey->cities + survey->count;
             other++)
            if (other->revision < city->revision && box_overlaps(reach, other->box) &&
                shapes_are_near(city->shape, other->shape, NEIGHBOURHOOD_M))
                g_array_append_vals(survey->pairs, &(struct pair){ city, other }, 1);
    }
}

static struct next survey_on_done(struct request *request)
{
    const struct survey *survey = request->state;
    for (unsigned i = 0; i < survey->pairs->len; i++) {
        const struct pair *pair = &g_array_index(survey->pairs, struct pair, i);
        atlas_add_neighbours(pair->later, pair->earlier);
    }
    for (size_t i = 0; i < survey->due_count; i++)
        atlas_mark_surveyed(survey->due[i]);
    request_step then = survey->then;
    arena_rewind(&request->arena, survey->lasting);
    return await_neighbours(request, then);
}

struct next await_neighbours(struct request *request, request_step then)
{
    size_t count = 0;
    const struct city *cities = atlas_cities(&count);
    size_t first = 0;
    while (first < count && cities[first].is_surveyed)
        first++;
    if (first == count)
        return then(request);

    struct arena *arena = &request->arena;
    struct arena_entry *lasting = arena_mark(arena);
    struct survey *survey = request->state = ARENA_NEW(arena, struct survey, 1);
    *survey = (struct survey){ then, lasting, cities_held(cities, count, arena), .count = count };
    survey->pairs = arena_own(arena, g_array_new(false, false, sizeof(struct pair)),
                              (GDestroyNotify)g_array_unref);
    for (size_t i = first; i < count && survey->due_count < SURVEYED_MAX; i++)
        if (!cities[i].is_surveyed)
            survey->due[survey->due_count++] = &survey->cities[i];
    return await_work(request, survey_run, survey_on_done);
}
