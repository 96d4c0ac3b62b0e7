/* A matching round: read the waiting trips, find their candidates, decide on a worker, and offer.
 * Each stage is a series of calls so small that reading one answer does not hold up the loop. */
#include "io/server.h"
#include "lineup.h"
#include "proposal.h"
#include "roadbook.h"
#include "routes.h"

/* Past ROUND_WAITERS_MAX, the newer waiters are matched after the older, among themselves. */
enum { ROUND_WAITERS_MAX = 5000, WAITERS_PER_CALL = 100, PLANS_PER_CALL = 200 };
enum { RETRY_SOON_MS = 100 };

struct progress {
    struct lineup lineup;
    const char *next_page;
    size_t first, end; /* of the items that the stage's call in flight is about */
    json_t *queue;     /* that was asked for */
    bool by_road;
};

/* Moves on to the next slice of `count` items. After the last, it is ready for another stage. */
static bool progress_advance(struct progress *progress, size_t count, size_t slice)
{
    progress->first = progress->end;
    progress->end = progress->first < count ? MIN(progress->first + slice, count) : 0;
    return progress->end > 0;
}

static struct next round_begin(struct request *request, const char *after);
static struct next round_offer(struct request *request);
static struct next round_read_plans(struct request *request);
static struct next round_read_queues(struct request *request);
static struct next round_search(struct request *request);
static struct next round_read(struct request *request);

/* Whoever lost every candidate to other waiters should not wait a whole round for more. */
static struct next round_on_offered(struct request *request, int status, json_t *answer)
{
    if (json_get_integer(answer, "made") > 0)
        job_wake(&round_job, RETRY_SOON_MS);
    return round_offer(request);
}

static struct next round_offer(struct request *request)
{
    struct progress *progress = request->state;
    const GArray *waiters = progress->lineup.waiters;
    json_auto_t *proposals = json_array();
    for (; progress->end < waiters->len && json_array_size(proposals) < WAITERS_PER_CALL;
         progress->end++)
        json_array_append_new(proposals,
                              proposal_json(&g_array_index(waiters, struct waiter, progress->end),
                                            progress->by_road));
    if (json_array_size(proposals) > 0)
        return await_peer(request, trip_svc, "/internal/offers",
                          json_pack("{s:O}", "proposals", proposals), round_on_offered);
    return progress->next_page ? round_begin(request, progress->next_page) : job_done(request);
}

static struct next round_on_decided(struct request *request, bool by_road)
{
    ((struct progress *)request->state)->by_road = by_road;
    return round_offer(request);
}

/* On a worker. */
static void round_decide(struct request *request, struct roads *roads)
{
    struct round round = lineup_round(&((struct progress *)request->state)->lineup, roads);
    match_round(&round);
}

static struct next round_on_plans(struct request *request, int status, json_t *answer)
{
    struct progress *progress = request->state;
    if (!lineup_add_plans(&progress->lineup, json_object_get(answer, "plans")))
        return request_fail(request, PROBLEM_internal_error, "trip-svc's plans cannot be read");
    return round_read_plans(request);
}

static struct next round_read_plans(struct request *request)
{
    struct progress *progress = request->state;
    const json_t *sharers = progress->lineup.sharers;
    if (!progress_advance(progress, json_array_size(sharers), PLANS_PER_CALL))
        return await_plan(request, round_decide, round_on_decided);
    json_t *drivers = json_array();
    for (size_t i = progress->first; i < progress->end; i++)
        json_array_append(drivers, json_array_get(sharers, i));
    return await_peer(request, trip_svc, "/internal/plans", json_pack("{s:o}", "drivers", drivers),
                      round_on_plans);
}

static struct next round_on_queue(struct request *request, int status, json_t *answer)
{
    struct progress *progress = request->state;
    lineup_add_queue(&progress->lineup, progress->queue, json_object_get(answer, "drivers"));
    return round_read_queues(request);
}

static struct next round_read_queues(struct request *request)
{
    struct progress *progress = request->state;
    progress->queue = lineup_next_queue(&progress->lineup);
    return progress->queue
               ? await_peer(request, geo_svc, "/internal/queue", progress->queue, round_on_queue)
               : round_read_plans(request);
}

static struct next round_on_found(struct request *request, int status, json_t *answer)
{
    struct progress *progress = request->state;
    lineup_add_candidates(&progress->lineup, progress->first, progress->end,
                          json_object_get(answer, "results"));
    return round_search(request);
}

static struct next round_search(struct request *request)
{
    struct progress *progress = request->state;
    if (!progress_advance(progress, progress->lineup.waiters->len, WAITERS_PER_CALL))
        return round_read_queues(request);
    json_t *searches = lineup_searches(&progress->lineup, progress->first, progress->end);
    return await_peer(request, geo_svc, "/internal/searches",
                      json_pack("{s:o}", "searches", searches), round_on_found);
}

static struct next round_on_page(struct request *request, int status, json_t *page)
{
    struct progress *progress = request->state;
    if (!lineup_add_waiters(&progress->lineup, page))
        return request_fail(request, PROBLEM_internal_error, "trip-svc's page cannot be read");
    progress->next_page = arena_own(&request->arena, g_strdup(json_get_text(page, "next")), g_free);
    size_t waiters = progress->lineup.waiters->len;
    if (waiters == 0)
        return job_done(request);
    return progress->next_page && waiters < ROUND_WAITERS_MAX ? round_read(request)
                                                              : round_search(request);
}

/* A copy that restarts has the same name, and so takes up its leases at once. */
static struct next round_read(struct request *request)
{
    json_t *question = json_pack("{s:s, s:i, s:s*}", "holder", server_name(), "limit", PAGE_SIZE,
                                 "after", ((const struct progress *)request->state)->next_page);
    return await_peer(request, trip_svc, "/internal/rounds", question, round_on_page);
}

static struct next round_begin(struct request *request, const char *after)
{
    char *kept = g_strdup(after);
    arena_clear(&request->arena);
    struct progress *progress = request->state = ARENA_NEW(&request->arena, struct progress, 1);
    progress->lineup = lineup_new(&request->arena);
    progress->next_page = arena_own(&request->arena, kept, g_free);
    return round_read(request);
}

static struct next round_on_geo_answered(struct request *request, int status, json_t *answer)
{
    return round_begin(request, NULL);
}

/* Reading renews the leases, so a copy that cannot reach geo-svc stops short of it. */
static struct next round_run(struct request *request)
{
    if (!round_job.failing)
        return round_begin(request, NULL);
    return await_peer(request, geo_svc, "/internal/searches", json_pack("{s:[]}", "searches"),
                      round_on_geo_answered);
}

struct job round_job = { "round", .run = round_run };
