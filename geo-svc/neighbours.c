/* Works out, on a worker, the neighbours of each city whose boundary has been loaded anew. */
#include "atlas.h"
#include "io/worker.h"
#include "routes.h"

/* Wide enough for a river between two shorelines. */
enum { NEIGHBOURHOOD_M = 3000 };

/* Cities may change meanwhile, so it holds their shapes itself. */
struct survey {
    request_step then;
    struct city city;
    GArray *others;
    json_t *near;
};

static struct city city_held(const struct city *city, struct arena *arena)
{
    arena_own(arena, shape_hold(city->shape), (GDestroyNotify)shape_free);
    return *city;
}

static void survey_run(struct request *request)
{
    struct survey *survey = request->state;
    for (unsigned i = 0; i < survey->others->len; i++) {
        const struct city *other = &g_array_index(survey->others, struct city, i);
        if (shapes_are_near(survey->city.shape, other->shape, NEIGHBOURHOOD_M))
            json_object_set_new(survey->near, other->id, json_integer(other->revision));
    }
}

static struct next survey_on_done(struct request *request)
{
    const struct survey *survey = request->state;
    atlas_set_neighbours(survey->city.id, survey->city.revision, survey->near);
    return await_neighbours(request, survey->then);
}

struct next await_neighbours(struct request *request, request_step then)
{
    size_t count = 0;
    const struct city *cities = atlas_cities(&count);
    size_t due = 0;
    while (due < count && cities[due].neighbours)
        due++;
    if (due == count)
        return then(request);

    struct arena *arena = &request->arena;
    struct survey *survey = request->state = ARENA_NEW(arena, struct survey, 1);
    *survey = (struct survey){ then, city_held(&cities[due], arena),
                               arena_own(arena, g_array_new(false, false, sizeof(struct city)),
                                         (GDestroyNotify)g_array_unref),
                               json_keep(arena, json_object()) };
    double margin = NEIGHBOURHOOD_M / METRES_PER_DEGREE;
    struct box band = { cities[due].box.south - margin, -180, cities[due].box.north + margin, 180 };
    for (size_t i = 0; i < count; i++)
        if (i != due && box_overlaps(band, cities[i].box))
            g_array_append_vals(survey->others, (struct city[]){ city_held(&cities[i], arena) }, 1);
    return await_work(request, survey_run, survey_on_done);
}
