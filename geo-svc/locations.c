/* Takes a driver's report, and answers with their offers and trips. */
#include "locations.h"

#include "atlas.h"
#include "base/clock.h"
#include "feed.h"
#include "outlooks.h"
#include "queues.h"
#include "trails.h"

/* A driver in a queue is where they should be, and so gets no advice. */
static json_t *location_extras(const struct request *request, const char *work)
{
    const struct location *location = request->state;
    json_t *places = NULL;
    for (const struct member *at = driver_memberships(request->caller.id); at; at = at->other)
        json_array_append_new(places = places ? places : json_array(), member_json(at));
    if (places)
        return json_pack("{s:o}", "queues", places);
    const json_t *advice =
        work ? NULL : outlook_advice(outlook_of(location->area), request->caller.id);
    return advice ? json_pack("{s:O}", "advice", advice) : NULL;
}

/* OwnTracks wants an array, and Traccar Client reads only the status. */
struct next reply_to_tracker(struct request *request)
{
    return reply_json_text(request, 200, "[]");
}

static struct next location_answer(struct request *request, const char *work)
{
    const struct location *location = request->state;
    const struct report *report = &location->report;
    feed_add(request->caller.id, report);
    if (location->from_tracker)
        return reply_to_tracker(request);
    json_auto_t *extras = location_extras(request, work);
    return reply_json_text(request, 200,
                           report_reply(report, work, extras, clock_wall_ms(), &request->arena));
}

static struct next location_on_trip_end(struct request *request, const char *work,
                                        const char *trip_end)
{
    const struct location *location = request->state;
    if (trip_end)
        trail_add(request->caller.id, &location->report, g_ascii_strtoll(trip_end, NULL, 10));
    return location_answer(request, location->work);
}

/* A phone that was out of reach may send the last of a trip after that has been completed. */
static struct next await_trip_end(struct request *request, const char *work)
{
    struct location *location = request->state;
    location->work = work ? arena_printf(&request->arena, "%s", work) : NULL;
    return await_home_reading(request, location_on_trip_end);
}

struct next location_reply(struct request *request, const char *work)
{
    const struct location *location = request->state;
    const struct report *report = &location->report;
    if (report->believed > 0 && work_has_trips(work)) {
        trail_add(request->caller.id, report, INT64_MAX);
        return location_answer(request, work);
    }
    if (report->accepted > 0)
        queues_note(location->area, request->caller.id, report->newest.point);
    return report_is_late(report) ? await_trip_end(request, work) : location_answer(request, work);
}

static struct next location_on_home(struct request *request, const char *work, const char *trip_end)
{
    return location_reply(request, work);
}

struct next location_store(struct request *request)
{
    struct location *location = request->state;
    location->area = atlas_area_at(location->report.newest.point);
    return await_report_batch(request);
}

struct next location_post(struct request *request, const void *input)
{
    struct location *location = request->state = ARENA_NEW(&request->arena, struct location, 1);
    const GString *body = request->http.body;
    if (!body)
        return reply_fault(request, "body", "is required");
    struct report_refusal refusal =
        report_read(body->str, body->len, clock_wall_ms(), &request->arena, &location->report);
    if (refusal.malformed)
        return reply_problem(request, PROBLEM_malformed_json, refusal.malformed);
    if (refusal.faults)
        return reply_faults(request, refusal.faults);
    if (location->report.accepted > 0)
        return location_store(request);

    /* There is nothing to store, but the driver still wants to hear of offers. */
    return await_home_reading(request, location_on_home);
}
