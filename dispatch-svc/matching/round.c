/* The matching round, a job that runs whenever trip-svc says that a trip wants an offer, and
 * otherwise once a second. Its stages are below from the last to the first, so read from the bottom
 * up:
 *
 *   round_read         reads the waiting trips from trip-svc
 *   round_search       asks geo-svc for the cars near them, again where there were too few, and
 *                      then for cars that are finishing a ride
 *   round_read_queues  asks geo-svc who is next at airports and taxi ranks
 *   round_read_named   asks geo-svc where the drivers are who hold trips or are reserved for them
 *   round_read_plans   asks trip-svc for the stops and the records of all the drivers found
 *   round_decide       chooses the drivers, on a worker thread: see core/matching/match.c
 *                      If some trips' cars all turn out poor, it searches and chooses once more
 *   round_offer        has trip-svc make the offers
 *
 * Each stage works in slices, so that reading one answer never holds up the event loop for long. */
#include "base/clock.h"
#include "io/http/server.h"
#include "matching/proposal.h"
#include "matching/queues.h"
#include "matching/round_input.h"
#include "routes.h"
#include "travel/travel_times.h"

/* If more than ROUND_TRIPS_MAX trips are waiting, the newer ones are matched afterwards, among
 * themselves. */
enum { ROUND_TRIPS_MAX = 5000, TRIPS_PER_CALL = 100, DRIVERS_PER_CALL = 200 };
enum { PAGE_SIZE = 500, RETRY_SOON_MS = 100 };

/* The least pause before a round that trip-svc asks for, so that a burst of bookings shares one. */
enum { ROUND_REST_MS = 20 };

/* Serving a crowd makes rounds long, so meanwhile a second job runs quick rounds for new riders
 * outside the crowd. It does not run in a shortage, when they would take each car ahead of those
 * who have waited. There is taken to be no shortage if one search finds PLENTY_OF_CARS, which only
 * a search shared by many riders can do. */
enum { NEWCOMERS_EVERY_MS = 25, PLENTY_OF_CARS = 100 };

static struct {
    json_t *turns; /* the last main round's, if it was serving a crowd; else NULL */
    /* After making offers to a crowd, the next round waits until geo-svc has heard of them.
     * Otherwise it would find the same cars again. */
    int64_t paused_until_ms;
} crowds;

struct round_state {
    struct round_input input;
    const char *next_page;
    size_t first, end; /* the slice of items that the call in flight is about */
    json_t *turns;     /* trip-svc's mark of how far into each crowd this round reaches */
    json_t *queues;    /* the questions about queues, and then their answers */
    json_t *named;     /* the drivers whom trips name */
    enum { FIRST_SEARCH, FURTHER_SEARCH, FINISHING_SEARCH, DEEP_SEARCH } search;
    enum travel_source source;
};

static bool round_is_for_newcomers(const struct request *request)
{
    return request->owner == &newcomers_job;
}

/* Notes whether the main round is serving a crowd with enough cars, and if so starts the rounds for
 * newcomers. */
static void crowds_update(const struct request *request)
{
    const struct round_state *state = request->state;
    if (round_is_for_newcomers(request))
        return;
    bool is_serving =
        json_object_size(state->turns) > 0 && state->input.most_found >= PLENTY_OF_CARS;
    json_decref(crowds.turns);
    crowds.turns = is_serving ? json_incref(state->turns) : NULL;
    if (is_serving)
        job_wake(&newcomers_job, NEWCOMERS_EVERY_MS);
}

/* Moves on to the next slice of at most `slice` out of `count` items. After the last one it returns
 * false, and leaves the position ready for the next stage. */
static bool round_advance_slice(struct round_state *state, size_t count, size_t slice)
{
    state->first = state->end;
    state->end = state->first < count ? MIN(state->first + slice, count) : 0;
    return state->end > 0;
}

/* Asks a peer about the present slice of some drivers. */
static struct next await_drivers(struct request *request, struct peer *peer, const char *path,
                                 const json_t *ids, answer_step then)
{
    const struct round_state *state = request->state;
    json_t *drivers = json_array();
    for (size_t i = state->first; i < state->end; i++)
        json_array_append(drivers, json_array_get(ids, i));
    return await_peer(request, peer, path, json_pack("{s:o}", "drivers", drivers), then);
}

/* Groups the trips for the round's next search. */
static void round_group(struct round_state *state)
{
    struct round_input *input = &state->input;
    struct waiting_trip *trips = round_input_trip(input, 0);
    size_t count = input->trips->len;
    if (state->search == FIRST_SEARCH)
        input->groups = search_groups_by_cell(trips, count, input->arena);
    else if (state->search == FURTHER_SEARCH)
        input->groups =
            search_groups_of_rivals(trips, count, g_hash_table_size(input->cars), input->arena);
    else if (state->search == FINISHING_SEARCH)
        input->groups = search_groups_to_seek_finishing(trips, count, input->arena);
    else
        input->groups = search_groups_to_deepen(trips, count, input->arena);
}

static struct next round_begin(struct request *request, const char *after);
static struct next round_offer(struct request *request);
static struct next round_read_plans(struct request *request);
static struct next round_read_named(struct request *request);
static struct next round_read_queues(struct request *request);
static struct next round_search(struct request *request);
static struct next round_read(struct request *request);

/* trip-svc refuses a driver when geo-svc has yet to hear of their last offer or trip, which takes
 * moments, so another round follows soon. The pause doubles for as long as no offer is made, in
 * case the cause lasts. */
static void round_retry_refused(const json_t *answer)
{
    static int64_t pause_ms = ROUND_REST_MS;
    bool are_refused = json_get_integer(answer, "refused") > 0;
    if (!are_refused || json_get_integer(answer, "made") > 0)
        pause_ms = ROUND_REST_MS;
    if (!are_refused)
        return;
    job_wake(&round_job, pause_ms);
    pause_ms = MIN(2 * pause_ms, round_job.interval_ms);
}

/* After making offers, the next round comes early, so that a trip that lost all its candidates to
 * others need not wait a whole interval for more. */
static struct next round_on_offered(struct request *request, int status, json_t *answer)
{
    bool serves_crowd = crowds.turns && !round_is_for_newcomers(request);
    if (serves_crowd)
        crowds.paused_until_ms = clock_steady_ms() + RETRY_SOON_MS;
    if (serves_crowd || json_get_integer(answer, "made") > 0)
        job_wake(&round_job, RETRY_SOON_MS);
    round_retry_refused(answer);
    return round_offer(request);
}

static struct next round_offer(struct request *request)
{
    struct round_state *state = request->state;
    const GArray *trips = state->input.trips;
    json_auto_t *proposals = json_array();
    for (; state->end < trips->len && json_array_size(proposals) < TRIPS_PER_CALL; state->end++)
        json_array_append_new(
            proposals,
            proposal_json(&g_array_index(trips, struct waiting_trip, state->end), state->source));
    if (json_array_size(proposals) > 0)
        return await_peer(request, trip_svc, "/internal/offers",
                          json_pack("{s:O}", "proposals", proposals), round_on_offered);
    return state->next_page ? round_begin(request, state->next_page) : job_done(request);
}

static struct next round_on_decided(struct request *request, enum travel_source source)
{
    struct round_state *state = request->state;
    state->source = source;
    if (state->search == DEEP_SEARCH)
        return round_offer(request);
    state->search = DEEP_SEARCH;
    round_group(state);
    return state->input.groups->len > 0 ? round_search(request) : round_offer(request);
}

/* Runs on a worker thread, and more than once if OSRM supplies the travel times. */
static void round_decide(struct request *request, struct travel_model *travel)
{
    struct round round = round_input_finish(&((struct round_state *)request->state)->input, travel);
    match_round(&round);
}

static struct next round_on_plans(struct request *request, int status, json_t *answer)
{
    struct round_state *state = request->state;
    if (!round_input_add_plans(&state->input, json_object_get(answer, "plans")))
        return request_fail(request, PROBLEM_internal_error, "trip-svc's plans cannot be read");
    return round_read_plans(request);
}

static struct next round_after_plans(struct request *request)
{
    struct round_state *state = request->state;
    if (state->search != DEEP_SEARCH) {
        for (size_t i = 0; i < json_array_size(state->queues); i++)
            queue_serve(&state->input, json_array_get(state->queues, i));
        round_input_add_named_candidates(&state->input);
    }
    json_array_clear(state->input.unread_ids);
    return await_plan(request, round_decide, round_on_decided);
}

static struct next round_read_plans(struct request *request)
{
    struct round_state *state = request->state;
    const json_t *ids = state->input.unread_ids;
    if (!round_advance_slice(state, json_array_size(ids), DRIVERS_PER_CALL))
        return round_after_plans(request);
    return await_drivers(request, trip_svc, "/internal/plans", ids, round_on_plans);
}

static struct next round_on_named(struct request *request, int status, json_t *answer)
{
    struct round_state *state = request->state;
    round_input_add_positions(&state->input, json_object_get(answer, "positions"));
    return round_read_named(request);
}

static struct next round_read_named(struct request *request)
{
    struct round_state *state = request->state;
    if (!round_advance_slice(state, json_array_size(state->named), DRIVERS_PER_CALL))
        return round_read_plans(request);
    return await_drivers(request, geo_svc, "/internal/positions", state->named, round_on_named);
}

static struct next round_on_queue(struct request *request, int status, json_t *answer)
{
    struct round_state *state = request->state;
    queue_note_drivers(&state->input, json_array_get(state->queues, state->first),
                       json_object_get(answer, "drivers"));
    return round_read_queues(request);
}

static struct next round_read_queues(struct request *request)
{
    struct round_state *state = request->state;
    if (!round_advance_slice(state, json_array_size(state->queues), 1))
        return round_read_named(request);
    return await_peer(request, geo_svc, "/internal/queue",
                      json_incref(json_array_get(state->queues, state->first)), round_on_queue);
}

static struct next round_on_found(struct request *request, int status, json_t *answer)
{
    struct round_state *state = request->state;
    round_input_add_candidates(&state->input, state->first, state->end,
                               json_object_get(answer, "results"));
    crowds_update(request);
    return round_search(request);
}

/* Returns how many groups go into the next call. A group weighs as much as its members and the
 * extra cars that it asks for, since both make the answer longer. */
static size_t groups_in_slice(const GArray *groups, size_t first)
{
    size_t end = first;
    for (size_t weight = 0; end < groups->len && weight < TRIPS_PER_CALL; end++) {
        const struct search_group *group = &g_array_index(groups, struct search_group, end);
        weight += group->members->len + group->extra_cars;
    }
    return end - first;
}

static struct next round_after_search(struct request *request)
{
    struct round_state *state = request->state;
    if (state->search == DEEP_SEARCH)
        return round_read_plans(request);
    if (state->search == FINISHING_SEARCH) {
        state->queues = queues_questions(&state->input);
        state->named = round_input_named_drivers(&state->input);
        return round_read_queues(request);
    }
    state->search++;
    round_group(state);
    return round_search(request);
}

static struct next round_search(struct request *request)
{
    struct round_state *state = request->state;
    const GArray *groups = state->input.groups;
    if (!round_advance_slice(state, groups->len, groups_in_slice(groups, state->end)))
        return round_after_search(request);
    json_t *searches = round_input_searches(&state->input, state->first, state->end);
    return await_peer(request, geo_svc, "/internal/searches",
                      json_pack("{s:o}", "searches", searches), round_on_found);
}

static struct next round_on_page(struct request *request, int status, json_t *page)
{
    struct round_state *state = request->state;
    if (!round_input_add_trips(&state->input, page))
        return request_fail(request, PROBLEM_internal_error, "trip-svc's page cannot be read");
    state->next_page = arena_own(&request->arena, g_strdup(json_get_text(page, "next")), g_free);
    state->turns = json_keep(&request->arena, json_incref(json_object_get(page, "turns")));
    size_t trips = state->input.trips->len;
    if (trips == 0) {
        crowds_update(request);
        return job_done(request);
    }
    if (state->next_page && trips < ROUND_TRIPS_MAX)
        return round_read(request);
    round_group(state);
    return round_search(request);
}

/* Reads a page of waiting trips, which also takes or renews this copy's lease on their cities. A
 * copy that restarts has the same name, and so gets its leases back at once. */
static struct next round_read(struct request *request)
{
    const struct round_state *state = request->state;
    json_t *question = json_pack("{s:s, s:i, s:s*, s:O*}", "holder", server_name(), "limit",
                                 PAGE_SIZE, "after", state->next_page, "turns", state->turns);
    if (round_is_for_newcomers(request))
        json_object_update_new(question,
                               json_pack("{s:b, s:O*}", "newcomers", true, "turns", crowds.turns));
    return await_peer(request, trip_svc, "/internal/rounds", question, round_on_page);
}

static struct next round_begin(struct request *request, const char *after)
{
    char *kept = g_strdup(after);
    arena_clear(&request->arena);
    struct round_state *state = request->state = ARENA_NEW(&request->arena, struct round_state, 1);
    state->input = round_input_new(&request->arena);
    state->next_page = arena_own(&request->arena, kept, g_free);
    return round_read(request);
}

static struct next round_on_geo_answered(struct request *request, int status, json_t *answer)
{
    return round_begin(request, NULL);
}

/* After a failed round, this checks that geo-svc answers before it reads any trips. Reading renews
 * the leases, and a copy that cannot reach geo-svc must let another copy take them over. */
static struct next round_run(struct request *request)
{
    int64_t pause_ms = crowds.paused_until_ms - clock_steady_ms();
    if (pause_ms > 0) {
        job_wake(&round_job, pause_ms);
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
    bool are_kept_waiting = round_job.running || clock_steady_ms() < crowds.paused_until_ms;
    if (!crowds.turns || !are_kept_waiting || round_job.failing)
        return job_done(request);
    job_wake(&newcomers_job, NEWCOMERS_EVERY_MS);
    return round_begin(request, NULL);
}

void round_wake(void)
{
    job_wake_when_rested(&round_job, ROUND_REST_MS);
}

struct job round_job = { "round", .run = round_run };
struct job newcomers_job = { "newcomers", 1000, newcomers_run };
