/* A matching round: read the waiting trips, find their candidates, decide on a worker, and offer.
 * Each stage is a series of calls so small that reading one answer does not hold up the loop. */
#include "base/clock.h"
#include "io/http/server.h"
#include "matching/proposal.h"
#include "matching/round_input.h"
#include "routes.h"
#include "travel/travel_times.h"

/* Past ROUND_WAITERS_MAX, the newer waiters are matched after the older, among themselves. */
enum { ROUND_WAITERS_MAX = 5000, WAITERS_PER_CALL = 100, PLANS_PER_CALL = 200 };
enum { RETRY_SOON_MS = 100 };

/* Serving a crowd makes rounds long, so meanwhile newcomers from outside it have quick rounds of
 * their own. In a shortage they do not, as they would take each car ahead of those who have waited.
 * Only a search that many riders share can find PLENTY_OF_CARS. */
enum { NEWCOMERS_EVERY_MS = 25, PLENTY_OF_CARS = 100 };

static struct {
    json_t *turns; /* of the last main round, if it was serving a crowd */
    /* The next waits for geo-svc to hear of those offers, or it would choose the same cars again.
     */
    int64_t rests_until_ms;
} crowds;

struct progress {
    struct lineup lineup;
    const char *next_page;
    size_t first, end; /* of the items that the stage's call in flight is about */
    json_t *turns;     /* how far into each crowd this round reaches, for its later pages */
    json_t *queue;     /* that was asked for */
    bool is_searching_further;
    bool by_road;
};

static bool round_is_for_newcomers(const struct request *request)
{
    return request->owner == &newcomers_job;
}

static void crowds_note(const struct request *request)
{
    const struct progress *progress = request->state;
    if (round_is_for_newcomers(request))
        return;
    bool is_serving =
        json_object_size(progress->turns) > 0 && progress->lineup.most_found >= PLENTY_OF_CARS;
    json_decref(crowds.turns);
    crowds.turns = is_serving ? json_incref(progress->turns) : NULL;
    if (is_serving)
        job_wake(&newcomers_job, NEWCOMERS_EVERY_MS);
}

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
    bool serves_crowd = crowds.turns && !round_is_for_newcomers(request);
    if (serves_crowd)
        crowds.rests_until_ms = clock_steady_ms() + RETRY_SOON_MS;
    if (serves_crowd || json_get_integer(answer, "made") > 0)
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
static void round_decide(struct request *request, struct travel_model *travel)
{
    struct round round = lineup_round(&((struct progress *)request->state)->lineup, travel);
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
    crowds_note(request);
    return round_search(request);
}

/* A party counts for its members and the extra cars that it wants, as both make the answer dearer.
 */
static size_t parties_in_slice(const GArray *parties, size_t first)
{
    size_t end = first;
    for (size_t weight = 0; end < parties->len && weight < WAITERS_PER_CALL; end++) {
        const struct party *party = &g_array_index(parties, struct party, end);
        weight += party->members->len + party->extra_cars;
    }
    return end - first;
}

static struct next round_search_further(struct request *request)
{
    struct progress *progress = request->state;
    progress->is_searching_further = true;
    lineup_group_rivals(&progress->lineup);
    return round_search(request);
}

static struct next round_search(struct request *request)
{
    struct progress *progress = request->state;
    const GArray *parties = progress->lineup.parties;
    if (!progress_advance(progress, parties->len, parties_in_slice(parties, progress->end)))
        return progress->is_searching_further ? round_read_queues(request)
                                              : round_search_further(request);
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
    progress->turns = json_keep(&request->arena, json_incref(json_object_get(page, "turns")));
    size_t waiters = progress->lineup.waiters->len;
    if (waiters == 0) {
        crowds_note(request);
        return job_done(request);
    }
    if (progress->next_page && waiters < ROUND_WAITERS_MAX)
        return round_read(request);
    lineup_group_by_spot(&progress->lineup);
    return round_search(request);
}

/* A copy that restarts has the same name, and so takes up its leases at once. */
static struct next round_read(struct request *request)
{
    const struct progress *progress = request->state;
    json_t *question = json_pack("{s:s, s:i, s:s*, s:O*}", "holder", server_name(), "limit",
                                 PAGE_SIZE, "after", progress->next_page, "turns", progress->turns);
    if (round_is_for_newcomers(request))
        json_object_update_new(question,
                               json_pack("{s:b, s:O*}", "newcomers", true, "turns", crowds.turns));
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
    int64_t rest_ms = crowds.rests_until_ms - clock_steady_ms();
    if (rest_ms > 0) {
        job_wake(&round_job, rest_ms);
        return job_done(request);
    }
    if (crowds.turns)
        job_wake(&newcomers_job, NEWCOMERS_EVERY_MS);
    if (!round_job.failing)
        return round_begin(request, NULL);
    return await_peer(request, geo_svc, "/internal/searches", json_pack("{s:[]}", "searches"),
                      round_on_geo_answered);
}

static struct next newcomers_run(struct request *request)
{
    bool are_kept_waiting = round_job.running || clock_steady_ms() < crowds.rests_until_ms;
    if (!crowds.turns || !are_kept_waiting || round_job.failing)
        return job_done(request);
    job_wake(&newcomers_job, NEWCOMERS_EVERY_MS);
    return round_begin(request, NULL);
}

struct job round_job = { "round", .run = round_run };
struct job newcomers_job = { "newcomers", 1000, newcomers_run };
