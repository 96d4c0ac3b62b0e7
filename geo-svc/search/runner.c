/* Sends a request's searches to Redis a few at a time, so that location reports get in between
 * them, and works out whether the results may lack somebody because a shard is down or has lost
 * data. */
#include "search/runner.h"

#include "cities/city_index.h"
#include "drivers/epoch.h"
#include "reports/batch.h"
#include "settings.h"
#include "store/store.h"

/* One search in one of the areas within its reach. */
struct part {
    struct area_search search;
    struct area_bounds bounds;
    bool may_lack_drivers;
};

struct runner {
    struct search_results *results;
    size_t count;
    GArray *parts;
    size_t first_undone;
    struct area_search *sent[SEARCHES_AT_ONCE_MAX];
    size_t sent_count;
    struct arena found; /* outlasts the calls, whose memory is given back after each */
    struct arena_entry *lasting;
    found_step then;
};

static struct part *runner_part(const struct runner *runner, size_t index)
{
    return &g_array_index(runner->parts, struct part, index);
}

/* Whether the area could have had a better driver than those who were found. The area outside the
 * cities is always searched, but has nobody within reach of a search deep inside a city. */
static bool part_matters(const struct part *part)
{
    const struct search_terms *terms = part->search.results->terms;
    if (!area_is_within(&part->bounds, terms->point, results_bound_m(part->search.results)))
        return false;
    const struct city *city = city_at(terms->point);
    return !part->bounds.is_outside_cities || !city ||
           shape_border_is_near(city->shape, terms->point, terms->radius_m);
}

/* A person's search goes on without a neighbouring area's shard. Without that of their own area it
 * fails, since "nobody" would be a wrong answer. */
static bool search_must_fail(const struct request *request, const struct area_search *search)
{
    return search->is_unreached && request->caller.role != ROLE_SERVICE &&
           search->area == area_at(search->results->terms->point);
}

static struct next runner_on_epoch(struct request *request)
{
    const struct runner *runner = request->state;
    const char *area = area_at(runner->results->terms->point);
    return runner->then(request, runner->results, runner->count,
                        epoch_lacks_drivers(area, APP_PERIOD_MS));
}

/* Before a person is told that nobody is near, this makes sure that Redis was not emptied just
 * now. */
static struct next runner_finish(struct request *request)
{
    const struct runner *runner = request->state;
    for (size_t i = 0; i < runner->count; i++)
        results_merge(&runner->results[i]);
    bool is_partial = false;
    for (size_t i = 0; i < runner->parts->len && !is_partial; i++)
        is_partial =
            runner_part(runner, i)->may_lack_drivers && part_matters(runner_part(runner, i));
    if (is_partial || request->caller.role == ROLE_SERVICE || runner->results->count > 0)
        return runner->then(request, runner->results, runner->count, is_partial);
    return await_area_epoch(request, area_at(runner->results->terms->point), runner_on_epoch);
}

static struct next runner_send(struct request *request, size_t count_max);

/* If Redis has left searches undone, the next call offers it little more than it managed. */
static struct next runner_on_searched(struct request *request)
{
    struct runner *runner = request->state;
    bool any_lacks = epoch_lacks_drivers(NULL, APP_PERIOD_MS);
    size_t done = 0;
    for (size_t i = 0; i < runner->sent_count; i++) {
        struct area_search *search = runner->sent[i];
        if (search_must_fail(request, search))
            return request_fail(request, PROBLEM_unavailable, "the city's shard is down");
        ((struct part *)search)->may_lack_drivers =
            search->is_unreached || (any_lacks && epoch_lacks_drivers(search->area, APP_PERIOD_MS));
        done += search->is_done;
    }
    return runner_send(request, MIN(2 * done, SEARCHES_AT_ONCE_MAX));
}

static struct next runner_send(struct request *request, size_t count_max)
{
    struct runner *runner = request->state;
    arena_rewind(&request->arena, runner->lasting);
    runner->sent_count = 0;
    for (size_t i = runner->first_undone; i < runner->parts->len && runner->sent_count < count_max;
         i++)
        if (!runner_part(runner, i)->search.is_done)
            runner->sent[runner->sent_count++] = &runner_part(runner, i)->search;
        else if (runner->sent_count == 0)
            runner->first_undone++;
    if (runner->sent_count == 0)
        return runner_finish(request);
    batches_hurry();
    return store_searches_run(request, runner->sent, runner->sent_count, fresh_cutoff_ms(),
                              &runner->found, runner_on_searched);
}

static void runner_plan(struct runner *runner, const struct search_terms *terms)
{
    g_autoptr(GArray) areas = g_array_new(false, false, sizeof(struct area_bounds));
    for (size_t i = 0; i < runner->count; i++) {
        runner->results[i].terms = &terms[i];
        areas_near(terms[i].point, terms[i].radius_m, g_array_set_size(areas, 0));
        for (unsigned j = 0; j < areas->len; j++) {
            struct area_bounds bounds = g_array_index(areas, struct area_bounds, j);
            struct part part = { { bounds.area, &runner->results[i] }, bounds };
            g_array_append_val(runner->parts, part);
        }
    }
}

static void runner_free(void *context)
{
    struct runner *runner = context;
    g_array_free(runner->parts, true);
    arena_clear(&runner->found);
}

struct next await_searches(struct request *request, const struct search_terms *terms, size_t count,
                           found_step then)
{
    struct arena *arena = &request->arena;
    struct runner *runner = ARENA_NEW(arena, struct runner, 1);
    runner->results = ARENA_NEW(arena, struct search_results, count);
    runner->count = count;
    runner->parts = g_array_new(false, false, sizeof(struct part));
    runner->then = then;
    request->state = arena_own(arena, runner, runner_free);
    runner->lasting = arena_mark(arena);
    runner_plan(runner, terms);
    return runner_send(request, SEARCHES_AT_ONCE_MAX);
}
