/* Finds whose tracker a message is from, stores any SOS in it, and then treats its fix as a
 * location report. */
#include "trackers/messages.h"

#include "base/clock.h"
#include "io/postgres/postgres.h"
#include "reports/locations.h"
#include "reports/phone_clocks.h"
#include "trackers/alarms.h"
#include "trackers/directory.h"

/* Returns the query string, which is empty if there is none. */
static const char *message_query(const struct request *request)
{
    const char *mark = strchr(request->http.head->str, '?');
    return mark ? mark + 1 : "";
}

static const GString *message_body(const struct request *request)
{
    static const GString empty = { "" };
    return request->http.body ?: &empty;
}

/* Tracker apps send a refused message again for days, and hold back all that follow it. So a
 * message that will never be wanted is dropped with a 200, and only what a retry can cure is
 * refused. */
static struct next fix_take(struct request *request)
{
    enum problem problem = auth_judge(request);
    if (problem == PROBLEM_rate_limited)
        return request_fail(request, router_problem(request, problem), "over the rate limit");

    const GString *body = message_body(request);
    struct given_fix fix;
    if (problem || !tracker_message_read(message_query(request), body->str, body->len, &fix))
        return reply_to_tracker(request);

    struct pending_report *pending = request->state =
        ARENA_NEW(&request->arena, struct pending_report, 1);
    pending->from_tracker = true;
    struct phone_clock clock = phone_clock_recall(request->caller.id, PHONE_TRACKER);
    report_of_fix(&fix, clock_wall_ms(), &clock, &pending->report);
    phone_clock_keep(request->caller.id, PHONE_TRACKER, &clock);
    return pending->report.accepted > 0 ? location_store(request) : reply_to_tracker(request);
}

static struct next alarm_on_fix_failure(struct request *request, enum problem problem)
{
    return reply_to_tracker(request);
}

/* The alarm has been stored with its position, so the sender is told that it was heard even if
 * storing the fix fails. */
static struct next alarm_on_stored(struct request *request, const struct row *row)
{
    request->on_failure = alarm_on_fix_failure;
    return fix_take(request);
}

static struct next message_take(struct request *request, const char *driver)
{
    request->caller.role = ROLE_DRIVER;
    g_strlcpy(request->caller.id, driver, sizeof request->caller.id);
    const char *query = message_query(request);
    const GString *body = message_body(request);
    struct tracker_alarm alarm;
    if (tracker_alarm_read(query, body->str, body->len, &alarm))
        return await_tracker_alarm(request, &alarm, query, alarm_on_stored);
    return fix_take(request);
}

static struct next unknown_address_on_looked_up(struct request *request, const struct row *row)
{
    const char *driver = json_get_text(row_json(request, row), "driver_id");
    request->caller.role = ROLE_NONE;
    return driver ? message_take(request, driver)
                  : reply_problem(request, PROBLEM_unauthenticated, "No tracker has this address.");
}

/* A tracker may be newer than this copy's list, and OwnTracks drops its message on a 401, so
 * PostgreSQL is asked before refusing. All such look-ups count as those of one nameless driver, so
 * that together they get only one caller's share of the connections. */
static struct next unknown_address_look_up(struct request *request, const char *digest)
{
    request->caller.role = ROLE_DRIVER;
    request->on_failure = reply_unchanged;
    return await_pg(request, "geo.tracker_find", json_pack("{s:s}", "digest", digest),
                    unknown_address_on_looked_up);
}

struct next track_post(struct request *request, const void *input)
{
    if (!jobs_are_ready())
        return reply_problem(request, PROBLEM_unavailable, "The service is still starting.");
    const char *digest = tracker_path_digest(request->http.head->str, &request->arena);
    const char *driver = tracker_driver(digest);
    return driver ? message_take(request, driver) : unknown_address_look_up(request, digest);
}
