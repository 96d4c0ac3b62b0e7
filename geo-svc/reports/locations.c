/* Takes a driver's report, and answers with their offers and trips. */
#include "reports/locations.h"

#include "base/clock.h"
#include "cities/city_index.h"
#include "demand/snapshots.h"
#include "queues/view.h"
#include "reports/kafka_publisher.h"
#include "reports/phone_clocks.h"
#include "trails/writer.h"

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
        work ? NULL : snapshot_advice(snapshot_of(location->area), request->caller.id);
    return advice ? json_pack("{s:O}", "advice", advice) : NULL;
}

/* OwnTracks wants an array, and Traccar Client reads only the status. */
struct next reply_to_tracker(struct request *request)
{
    return reply_json_text(request, 200, "[]");
}

/* A fix is acknowledged only once any trail that it belongs to has it. */
static struct next location_answer(struct request *request, const char *work,
                                   const struct span *ended, size_t ended_count)
{
    const struct location *location = request->state;
    const struct report *report = &location->report;
    if (!trail_add(request->caller.id, report, work_busy_since_ms(work), ended, ended_count))
        return reply_problem(request, PROBLEM_overloaded,
                             "Too many fixes are waiting to be stored.");
    kafka_publisher_add(request->caller.id, report);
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
    struct span ended[ENDED_SPANS_MAX];
    size_t count = spans_parse(trip_end, ended);
    return location_answer(request, location->work, ended, count);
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
    if (report->accepted > 0 && work_busy_since_ms(work) == INT64_MAX)
        queues_note_position(location->area, request->caller.id, report->newest.point);
    return report_is_late(report) ? await_trip_end(request, work)
                                  : location_answer(request, work, NULL, 0);
}

static struct next location_on_home(struct request *request, const char *work, const char *trip_end)
{
    return location_reply(request, work);
}

struct next location_store(struct request *request)
{
    struct location *location = request->state;
    location->area = area_at(location->report.newest.point);
    return await_report_batch(request);
}

struct next location_post(struct request *request, const void *input)
{
    struct location *location = request->state = ARENA_NEW(&request->arena, struct location, 1);
    const GString *body = request->http.body;
    if (!body)
        return reply_fault(request, "body", "is required");
    struct phone_clock clock = phone_clock_recall(request->caller.id, PHONE_APP);
    struct report_refusal refusal = report_read(body->str, body->len, clock_wall_ms(), &clock,
                                                &request->arena, &location->report);
    phone_clock_keep(request->caller.id, PHONE_APP, &clock);
    if (refusal.malformed)
        return reply_problem(request, PROBLEM_malformed_json, refusal.malformed);
    if (refusal.faults)
        return reply_faults(request, refusal.faults);
    if (location->report.accepted > 0)
        return location_store(request);

    /* There is nothing to store, but the driver still wants to hear of offers. */
    return await_home_reading(request, location_on_home);
}
