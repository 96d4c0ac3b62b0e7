/* A matching round, a page at a time: read the waiting trips, find candidates, decide, offer. */
#include "core/match.h"
#include "io/server.h"
#include "routes.h"

enum { PAGE_SIZE = 200, RETRY_SOON_MS = 100 };

static match_policy *const policy = match_nearest_first;

struct page {
    struct list trips;
    const char *next;
};

static const struct field waiter_fields[] = {
    FIELD(struct waiter, id, .max = 64),
    FIELD(struct waiter, pickup, .schema = &point_schema),
    FIELD(struct waiter, needs, .schema = &needs_schema),
    FIELD(struct waiter, dispatch, .schema = &dispatch_rules_schema),
    FIELD(struct waiter, searched_s, .max = INFINITY),
    FIELD(struct waiter, excluded, .max = INFINITY),
};
static const struct schema waiter_schema = SCHEMA(struct waiter, waiter_fields);

static const struct field page_fields[] = {
    FIELD(struct page, trips, .schema = &waiter_schema, .max = PAGE_SIZE),
    FIELD(struct page, next, .optional = true, .max = 64),
};
static const struct schema page_schema = SCHEMA(struct page, page_fields);

static struct next round_read(struct request *request, const char *after);

static struct next round_turn_page(struct request *request)
{
    const struct page *page = request->state;
    return page->next ? round_read(request, page->next) : job_done(request);
}

/* Whoever lost every candidate to an older waiter should not wait a whole round for others. */
static struct next round_on_offered(struct request *request, int status, json_t *answer)
{
    if (json_get_integer(answer, "made") > 0)
        job_wake(&round_job, RETRY_SOON_MS);
    return round_turn_page(request);
}

static struct list candidates_read(const json_t *drivers, struct arena *arena)
{
    struct candidate *candidates = ARENA_NEW(arena, struct candidate, json_array_size(drivers));
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        const json_t *driver = json_array_get(drivers, i);
        candidates[i] =
            (struct candidate){ json_get_text(driver, "id"), json_get_number(driver, "lat"),
                                json_get_number(driver, "lon"),
                                json_get_number(driver, "distance_m") };
    }
    return (struct list){ candidates, json_array_size(drivers) };
}

static void proposals_add(json_t *proposals, const struct waiter *waiter)
{
    const struct candidate *candidates = waiter->candidates.items;
    json_auto_t *drivers = json_array();
    for (size_t i = 0; i < waiter->candidates.count; i++)
        if (candidates[i].chosen)
            json_array_append_new(drivers, json_pack("{s:s, s:f}", "id", candidates[i].id,
                                                     "distance_m", candidates[i].distance_m));
    if (json_array_size(drivers) > 0)
        json_array_append_new(proposals,
                              json_pack("{s:s, s:O}", "trip_id", waiter->id, "drivers", drivers));
}

static struct next round_on_candidates(struct request *request, int status, json_t *answer)
{
    const struct list *trips = &((const struct page *)request->state)->trips;
    struct waiter *waiters = trips->items;
    for (size_t i = 0; i < trips->count; i++)
        waiters[i].candidates =
            candidates_read(json_array_get(json_object_get(answer, "results"), i), &request->arena);
    policy(waiters, trips->count);

    json_t *proposals = json_keep(&request->arena, json_array());
    for (size_t i = 0; i < trips->count; i++)
        proposals_add(proposals, &waiters[i]);
    if (json_array_size(proposals) == 0)
        return round_turn_page(request);
    return await_peer(request, trip_svc, "/internal/offers",
                      json_pack("{s:O}", "proposals", proposals), round_on_offered);
}

static struct next round_on_page(struct request *request, int status, json_t *answer)
{
    arena_clear(&request->arena); /* of the page before */
    struct page *page = request->state = ARENA_NEW(&request->arena, struct page, 1);
    if (schema_read(&page_schema, json_keep(&request->arena, json_incref(answer)), SCHEMA_LENIENT,
                    &request->arena, page))
        return request_fail(request, PROBLEM_internal_error, "trip-svc's page cannot be read");
    if (page->trips.count == 0)
        return job_done(request);

    const struct waiter *waiters = page->trips.items;
    json_t *searches = json_array();
    for (size_t i = 0; i < page->trips.count; i++) {
        struct search_terms terms = waiter_search(&waiters[i]);
        json_array_append_new(searches, schema_write(&search_terms_schema, &terms));
    }
    return await_peer(request, geo_svc, "/internal/searches",
                      json_pack("{s:o}", "searches", searches), round_on_candidates);
}

/* A copy that restarts has the same name, and so takes up its leases at once. */
static struct next round_read(struct request *request, const char *after)
{
    json_t *question =
        json_pack("{s:s, s:i, s:s*}", "holder", server_name(), "limit", PAGE_SIZE, "after", after);
    return await_peer(request, trip_svc, "/internal/rounds", question, round_on_page);
}

static struct next round_on_geo_answered(struct request *request, int status, json_t *answer)
{
    return round_read(request, NULL);
}

/* Reading renews the leases, so a copy that cannot reach geo-svc stops short of it. */
static struct next round_run(struct request *request)
{
    if (!round_job.failing)
        return round_read(request, NULL);
    return await_peer(request, geo_svc, "/internal/searches", json_pack("{s:[]}", "searches"),
                      round_on_geo_answered);
}

struct job round_job = { "round", .run = round_run };
