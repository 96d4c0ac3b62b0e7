/* Raises SOS alarms, from apps and from the phone trackers that report to geo-svc, and then finds
 * out where they are. An alarm is always stored first, so that nothing geo-svc does can delay or
 * lose it. */
#include "api/paging.h"
#include "base/log.h"
#include "events/deliveries.h"
#include "routes.h"

enum { COLLECT_MS = 500, FOLLOW_UP_MS = 1000 };

struct alarm_input {
    const char *alarm_id, *resolution, *after;
    int64_t limit;
    int64_t version;
    int status;
};

static const struct field alarm_close_fields[] = {
    FIELD(struct alarm_input, alarm_id, .max = 64),
    FIELD(struct alarm_input, resolution, .optional = true, .max = REMARK_MAX, .unaudited = true),
    DEFAULTED(struct alarm_input, version, 0, 1, INT32_MAX),
};
const struct schema alarm_close_schema = SCHEMA(struct alarm_input, alarm_close_fields);

static const char *const alarm_statuses[] = { "open", "closed", NULL };
static const struct field alarm_list_fields[] = {
    PAGE_FIELDS(struct alarm_input, .check = id_cursor_check),
    FIELD(struct alarm_input, status, .optional = true, .choices = alarm_statuses),
};
const struct schema alarm_list_schema = SCHEMA(struct alarm_input, alarm_list_fields);

static void alarm_note_raised(const struct request *request, const json_t *alarm)
{
    log_warning("sos", "request_id", request->id, "alarm_id", json_get_text(alarm, "id"), "trip_id",
                json_get_text(alarm, "trip_id"), "raised_by", json_get_text(alarm, "raised_by"));
    deliveries_wake();
}

/* Locating serves both a sender's request and the job. Only the request has an alarm as its state,
 * and it is answered with that alarm whether or not locating works. */

static struct next locating_on_failure(struct request *request, enum problem problem)
{
    return request->state ? reply_json(request, 201, json_incref(request->state))
                          : reply_problem(request, problem, NULL);
}

static struct next locating_on_found(struct request *request, int status, json_t *answer)
{
    request->on_failure = locating_on_failure;
    return await_pg(request, "trips.alarms_locate",
                    json_pack("{s:O, s:s*}", "places", json_object_get(answer, "places"),
                              "alarm_id", json_get_text(request->state, "id")),
                    reply_row);
}

static struct next locating_begin(struct request *request, const struct row *row)
{
    json_t *unplaced = json_object_get(row_notes(request, row), "unplaced");
    if (json_array_size(unplaced) == 0)
        return reply_row(request, row);
    request->on_failure = locating_on_failure;
    return await_peer(request, geo_svc, "/internal/alarms/places",
                      json_pack("{s:O}", "alarms", unplaced), locating_on_found);
}

static struct next follow_up_run(struct request *request)
{
    return await_pg(request, "trips.alarms_follow_up", NULL, locating_begin);
}

static struct job follow_up_job = { "alarms", FOLLOW_UP_MS, follow_up_run };

/* An SOS is never refused for its body. This returns whatever of it can be used, as the command's
 * `position` and `note`. */
static json_t *sos_details(struct request *request)
{
    const GString *body = request->http.body;
    g_autofree char *text = body ? g_utf8_make_valid(body->str, (gssize)body->len) : NULL;
    g_autofree char *fault = NULL;
    json_auto_t *given = text ? json_parse(text, strlen(text), &fault) : NULL;

    struct point point = { 0 };
    bool has_point = !schema_read(&point_schema, json_object_get(given, "position"), SCHEMA_LENIENT,
                                  &request->arena, &point) &&
                     !point_is_null_island(point);
    const char *note = json_get_text(given, "note"), *end = note;
    if (note)
        g_utf8_validate_len(note, MIN(strlen(note), REMARK_MAX), &end);
    return json_pack("{s:o*, s:o*}", "position",
                     has_point ? schema_write(&point_schema, &point) : NULL, "note",
                     note ? json_stringn(note, (size_t)(end - note)) : NULL);
}

/* A message is the same one only if its key, its path and its body all are. So no key is invalid,
 * and one that was used for something else costs nobody their alarm. */
static void command_key_by_message(json_t *command, const struct request *request,
                                   const json_t *details)
{
    const char *key = http_header(&request->http, HEADER_IDEMPOTENCY_KEY);
    json_object_del(command, "idempotency");
    if (!key || !*key)
        return;
    g_autofree char *body = json_text(details);
    g_autofree char *message = g_strjoin("\n", key, request->http.head->str, body, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, message, -1);
    json_object_set_new(command, "idempotency",
                        json_pack("{s:s+, s:s}", "key", "sos ", digest, "fingerprint", ""));
}

static struct next sos_on_stored(struct request *request, const struct row *row)
{
    request->state = row_json(request, row);
    if (row->notes)
        alarm_note_raised(request, request->state);
    return locating_begin(request, row);
}

struct next sos_post(struct request *request, const void *input)
{
    json_t *command = command_of(request);
    json_auto_t *details = sos_details(request);
    json_object_update(command, details);
    command_key_by_message(command, request, details);
    return await_pg(request, "trips.alarm_raise", command, sos_on_stored);
}

/* Collecting trackers' alarms. geo-svc keeps each until it is told that the alarm has been stored.
 */

static struct next collecting_on_told(struct request *request, int status, json_t *answer)
{
    if (json_array_size(json_object_get(answer, "alarms")) > 0)
        job_wake(request->owner, COLLECT_MS / 10);
    return job_done(request);
}

static struct next collecting_on_raised(struct request *request, const struct row *row)
{
    const json_t *raised = row_json(request, row);
    for (size_t i = 0; i < json_array_size(raised); i++)
        alarm_note_raised(request, json_array_get(raised, i));
    if (json_array_size(raised) > 0)
        job_wake(&follow_up_job, 0);

    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(request->state); i++)
        json_array_append(ids, json_object_get(json_array_get(request->state, i), "id"));
    return await_peer(request, geo_svc, "/internal/alarms", json_pack("{s:o}", "collected", ids),
                      collecting_on_told);
}

static struct next collecting_on_listed(struct request *request, int status, json_t *answer)
{
    request->state = json_keep(&request->arena, json_incref(json_object_get(answer, "alarms")));
    if (json_array_size(request->state) == 0)
        return job_done(request);
    return await_pg(request, "trips.alarms_collect", json_incref(answer), collecting_on_raised);
}

static struct next collecting_run(struct request *request)
{
    return await_peer(request, geo_svc, "/internal/alarms", json_pack("{s:[]}", "collected"),
                      collecting_on_listed);
}

void alarms_start(void)
{
    static struct job collecting_job = { "tracker_alarms", COLLECT_MS, collecting_run };
    job_start(&follow_up_job);
    job_start(&collecting_job);
}
