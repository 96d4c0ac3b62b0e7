/* Takes a driver's location report, and answers with their offers and trips.
 *
 * Read it from the bottom up. The usual report is stored with its batch and answered at once. One
 * whose area has no settled record of the driver goes through relocation.c first. */
#include "reports/locations.h"

#include "base/clock.h"
#include "cities/city_index.h"
#include "core/reports/reply.h"
#include "demand/outlooks.h"
#include "io/phones/link.h"
#include "queues/membership.h"
#include "queues/view.h"
#include "reports/batch.h"
#include "reports/kafka_publisher.h"
#include "reports/phone_clocks.h"
#include "reports/relocation.h"
#include "states/homes.h"
#include "states/waiting.h"
#include "trails/writer.h"

static struct next await_stored(struct request *request);
static struct next await_home(struct request *request, home_step then);

/* Starts over, after a wait for the driver's state. */
static struct next location_retry(struct request *request)
{
    struct pending_report *pending = request->state;
    if (!pending->area)
        return await_home(request, pending->on_home);
    pending->relocation.home_visits = 0;
    pending->record_version = 0;
    return await_stored(request);
}

static struct next await_retry(struct request *request)
{
    struct pending_report *pending = request->state;
    return await_state(request, &pending->waits_until_ms, location_retry);
}

/* While home's shard is down, states go straight to the record, and ended trips beside it. */
static struct next location_without_home(struct request *request,
                                         const struct driver_lookup *driver)
{
    const struct pending_report *pending = request->state;
    if (driver_has_default_state(driver))
        return pending->on_home(request, "", NULL, 0);
    if (!pending->area)
        return request_fail(request, PROBLEM_unavailable, "the driver's shard is down");
    if (!driver->knows_ended)
        return await_retry(request);
    return pending->on_home(request, pending->work, driver->ended, driver->ended_count);
}

static struct next location_on_home_read(struct request *request,
                                         const struct driver_lookup *driver)
{
    struct pending_report *pending = request->state;
    if (driver->home.is_unreached)
        return location_without_home(request, driver);
    if (!home_is_current(driver, request->caller.id))
        return await_retry(request);
    if (!pending->area && state_is_idle(&driver->home.state))
        pending->idle_in = g_intern_string(driver->home.area);
    return pending->on_home(request, driver->home.work, driver->ended, driver->ended_count);
}

/* Reads what storing a fix does not tell: the driver's work if there is no fix to store, and their
 * ended trips if the fixes are late. A missing key means "none" only if the driver's state is known
 * to be current, so this may wait for the state and start the report over. */
static struct next await_home(struct request *request, home_step then)
{
    struct pending_report *pending = request->state;
    pending->on_home = then;
    return store_driver_read(request, request->caller.id,
                             pending->record_version ? pending->area : NULL, location_on_home_read);
}

/* Gives the driver's places in queues, or else advice on where to go, or NULL. A driver who is in a
 * queue is where they should be, and so gets no advice. */
static json_t *location_extras(const struct request *request, const char *work)
{
    const struct pending_report *pending = request->state;
    json_t *places = NULL;
    for (const struct member *at = driver_memberships(request->caller.id); at; at = at->other)
        json_array_append_new(places = places ? places : json_array(), member_json(at));
    if (places)
        return json_pack("{s:o}", "queues", places);
    const json_t *advice =
        work ? NULL
             : outlook_advice(outlook_of(pending->area ?: pending->idle_in), request->caller.id);
    return advice ? json_pack("{s:O}", "advice", advice) : NULL;
}

/* OwnTracks wants an array, and Traccar Client reads only the status. */
struct next reply_to_tracker(struct request *request)
{
    return reply_json_text(request, 200, "[]");
}

/* A fix that belongs to a trail is acknowledged only once the trail writer has taken it. */
static struct next location_answer(struct request *request, const char *work,
                                   const struct span *ended, size_t ended_count)
{
    const struct pending_report *pending = request->state;
    const struct report *report = &pending->report;
    if (!trail_add(request->caller.id, report, work_busy_since_ms(work), ended, ended_count))
        return reply_problem(request, PROBLEM_overloaded,
                             "Too many fixes are waiting to be stored.");
    kafka_publisher_add(request->caller.id, report);
    if (pending->from_tracker)
        return reply_to_tracker(request);
    json_auto_t *extras = location_extras(request, work);
    return reply_json_text(request, 200,
                           report_reply(report, work, extras, clock_wall_ms(), &request->arena));
}

static struct next location_on_ended_trips(struct request *request, const char *work_at_home,
                                           const struct span *ended, size_t ended_count)
{
    const struct pending_report *pending = request->state;
    return location_answer(request, pending->work, ended, ended_count);
}

/* `work` is NULL for a driver who is known to be idle, and so may be given advice. */
static struct next location_reply(struct request *request, const char *work)
{
    struct pending_report *pending = request->state;
    const struct report *report = &pending->report;
    if (report->accepted > 0 && work_busy_since_ms(work) == INT64_MAX)
        queues_note_position(pending->area, request->caller.id, report->newest.point);
    if (!report_is_late(report))
        return location_answer(request, work, NULL, 0);

    /* A phone that was out of reach may send a trip's last fixes after the trip has ended. */
    pending->work = work ? arena_printf(&request->arena, "%s", work) : NULL;
    return await_home(request, location_on_ended_trips);
}

static struct next location_on_relocated(struct request *request, enum relocation_outcome outcome)
{
    const struct pending_report *pending = request->state;
    if (outcome == RELOCATION_DONE)
        return location_reply(request, pending->work);
    return outcome == RELOCATION_STORE_AGAIN ? await_stored(request) : await_retry(request);
}

static struct next location_on_stored(struct request *request, const struct fix_outcome *outcome)
{
    struct pending_report *pending = request->state;
    /* A report that has waited keeps the verdict that it got when it came. */
    if (outcome->is_outranked && !pending->waits_until_ms)
        report_outranked(&pending->report);
    if (outcome->work)
        pending->record_version = outcome->version;
    /* A relocation that has begun is finished, even if another report has settled the record. */
    if (outcome->is_settled && !pending->relocation.home_visits)
        return location_reply(request, outcome->work);
    pending->work = arena_printf(&request->arena, "%s", outcome->work ?: "");
    return await_relocation(request, location_on_relocated);
}

static struct next await_stored(struct request *request)
{
    const struct pending_report *pending = request->state;
    return await_fix_stored(request, pending->area, &pending->report.newest, location_on_stored);
}

struct next location_store(struct request *request)
{
    struct pending_report *pending = request->state;
    pending->area = area_at(pending->report.newest.point);
    return await_stored(request);
}

static struct next location_on_work(struct request *request, const char *work,
                                    const struct span *ended, size_t ended_count)
{
    const struct pending_report *pending = request->state;
    return location_reply(request, pending->idle_in ? NULL : work);
}

struct next location_post(struct request *request, const void *input)
{
    struct pending_report *pending = request->state =
        ARENA_NEW(&request->arena, struct pending_report, 1);
    const GString *body = request->http.body;
    if (!body)
        return reply_fault(request, "body", "is required");
    struct phone_clock clock = phone_clock_recall(request->caller.id, PHONE_APP);
    struct report_refusal refusal = report_read(body->str, body->len, clock_wall_ms(), &clock,
                                                &request->arena, &pending->report);
    phone_clock_keep(request->caller.id, PHONE_APP, &clock);
    if (refusal.malformed)
        return reply_problem(request, PROBLEM_malformed_json, refusal.malformed);
    if (refusal.faults)
        return reply_faults(request, refusal.faults);
    if (pending->report.accepted > 0)
        return location_store(request);

    /* There is nothing to store, but the driver still wants to hear of offers. */
    return await_home(request, location_on_work);
}

struct next link_get(struct request *request, const void *input)
{
    static const struct link_rules rules = { "/v1/locations", "[]", "{\"accepted\":0,\"dropped\":[",
                                             reply_work, reply_has_drops };
    return reply_link(request, &rules);
}
