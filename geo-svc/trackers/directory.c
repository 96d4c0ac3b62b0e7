/* Phone trackers: their secret addresses, this copy's list of them, and their reports. */
#include "api/paging.h"
#include "base/clock.h"
#include "io/postgres/command.h"
#include "reports/locations.h"
#include "reports/phone_clocks.h"
#include "routes.h"
#include "settings.h"
#include "trackers/alarms.h"

struct tracker_input {
    const char *id, *driver_id, *after;
    int64_t limit;
};

static const struct field tracker_fields[] = {
    FIELD(struct tracker_input, driver_id, .min = 1, .max = PERSON_ID_MAX),
};
static const struct field tracker_id_fields[] = {
    FIELD(struct tracker_input, id, .min = 1, .max = 64),
};
static const struct field trackers_fields[] = {
    FIELD(struct tracker_input, driver_id, .optional = true, .min = 1, .max = PERSON_ID_MAX),
    PAGE_FIELDS(struct tracker_input, .check = id_cursor_check),
};
const struct schema tracker_schema = SCHEMA(struct tracker_input, tracker_fields);
const struct schema tracker_id_schema = SCHEMA(struct tracker_input, tracker_id_fields);
const struct schema trackers_schema = SCHEMA(struct tracker_input, trackers_fields);

static const char report_path[] = "/v1/track/";

static struct {
    json_t *list; /* {revision, drivers: {digest: driver}} */
    uint64_t asked, heard;
} directory;

/* A reading of the list, and the reply that waits for it. */
struct directory_call {
    uint64_t number;
    int status;
    json_t *reply; /* NULL for the job */
};

static struct next await_directory(struct request *request, int status, json_t *reply);

/* Readings can overtake each other, and an earlier one must not undo a later one. */
static struct next directory_on_read(struct request *request, const struct row *row)
{
    const struct directory_call *call = request->state;
    json_t *list = row_json(request, row);
    if (call->number > directory.heard) {
        if (json_is_object(json_object_get(list, "drivers"))) {
            json_decref(directory.list);
            directory.list = json_incref(list);
        } else if (!json_equal(json_object_get(list, "revision"),
                               json_object_get(directory.list, "revision"))) {
            return await_directory(request, call->status, call->reply);
        }
        directory.heard = call->number;
    }
    return call->reply ? reply_json(request, call->status, json_incref(call->reply))
                       : job_done(request);
}

static struct next await_directory(struct request *request, int status, json_t *reply)
{
    struct directory_call *call = request->state =
        ARENA_NEW(&request->arena, struct directory_call, 1);
    *call = (struct directory_call){ ++directory.asked, status, reply };
    request->on_failure = reply ? reply_outcome_unknown : NULL;
    json_t *known = json_pack("{s:s?}", "revision", json_get_text(directory.list, "revision"));
    return await_pg(request, "geo.trackers_read", known, directory_on_read);
}

static struct next directory_poll(struct request *request)
{
    return await_directory(request, 0, NULL);
}

struct job trackers_job = { "trackers", 500, directory_poll, .before_serving = true };

static const char *secret_of(const char *nonce, struct arena *arena)
{
    const char *signed_text = arena_own(arena, auth_sign("tracker", nonce), g_free);
    return strrchr(signed_text, '.') + 1;
}

static const char *digest_of(const char *secret, size_t length, struct arena *arena)
{
    return arena_own(
        arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, (gssize)length), g_free);
}

/* Straight from the daemon's own port, and with no setting, this is only the path. */
static json_t *url_of(struct request *request, const char *secret)
{
    const char *origin = settings.public_url ?: http_header(&request->http, HEADER_ORIGIN_SEEN);
    g_autofree char *base = g_utf8_make_valid(origin ?: "", -1);
    int length = (int)strlen(base) - g_str_has_suffix(base, "/");
    return json_sprintf("%.*s%s%s", length, base, report_path, secret);
}

static struct next tracker_on_created(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    const json_t *made = row_json(request, row);
    const char *secret = secret_of(json_get_text(made, "nonce"), &request->arena);
    const char *digest = digest_of(secret, strlen(secret), &request->arena);
    if (strcmp(digest, json_get_text(made, "digest")) != 0)
        return reply_problem(request, PROBLEM_idempotency_mismatch,
                             "The key was used under another token secret, so the address cannot "
                             "be given again. Revoke that tracker, and use a new key.");
    json_t *tracker = json_object_get(made, "tracker");
    json_object_set_new(tracker, "url", url_of(request, secret));
    return await_directory(request, row->status, tracker);
}

struct next tracker_post(struct request *request, const void *input)
{
    g_autofree char *nonce = g_uuid_string_random();
    const char *secret = secret_of(nonce, &request->arena);
    json_t *command = command_of(request);
    json_object_set_new(command, "nonce", json_string(nonce));
    json_object_set_new(command, "digest",
                        json_string(digest_of(secret, strlen(secret), &request->arena)));
    return await_pg(request, "geo.tracker_create", command, tracker_on_created);
}

static struct next tracker_on_deleted(struct request *request, const struct row *row)
{
    return row->problem ? reply_row(request, row)
                        : await_directory(request, row->status, row_json(request, row));
}

struct next tracker_delete(struct request *request, const void *input)
{
    return await_pg(request, "geo.tracker_delete", command_of(request), tracker_on_deleted);
}

/* What follows the "?", or nothing. */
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

/* These apps send a refused message again for days, and hold back all behind it. So what will never
 * be wanted is dropped with a 200, and only what a retry can cure is refused. */
static struct next fix_take(struct request *request)
{
    enum problem problem = auth_judge(request);
    if (problem == PROBLEM_rate_limited)
        return request_fail(request, router_problem(request, problem), "over the rate limit");

    const GString *body = message_body(request);
    struct given_fix fix;
    if (problem || !tracker_message_read(message_query(request), body->str, body->len, &fix))
        return reply_to_tracker(request);

    struct location *location = request->state = ARENA_NEW(&request->arena, struct location, 1);
    location->from_tracker = true;
    struct phone_clock clock = phone_clock_recall(request->caller.id, PHONE_TRACKER);
    report_of_fix(&fix, clock_wall_ms(), &clock, &location->report);
    phone_clock_keep(request->caller.id, PHONE_TRACKER, &clock);
    return location->report.accepted > 0 ? location_store(request) : reply_to_tracker(request);
}

static struct next alarm_on_fix_failure(struct request *request, enum problem problem)
{
    return reply_to_tracker(request);
}

/* The alarm has the position, so its sender is told that it was heard whatever befalls the fix. */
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

/* An address may be newer than this copy's list, and OwnTracks would drop its message on a 401. All
 * such look-ups count as one nameless caller's, so together they get one share of the pool. */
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
    const char *secret = request->http.head->str + strlen(report_path);
    const char *digest = digest_of(secret, strcspn(secret, "?"), &request->arena);
    const char *driver = json_get_text(json_object_get(directory.list, "drivers"), digest);
    return driver ? message_take(request, driver) : unknown_address_look_up(request, digest);
}
