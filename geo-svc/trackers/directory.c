/* Creates and revokes trackers, and keeps this copy's list of them. A secret is a signed nonce, and
 * only its digest is stored. */
#include "trackers/directory.h"

#include "api/paging.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "settings.h"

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

/* A reading of the list. A change to a tracker is answered only after one, so that this copy knows
 * of it by then. */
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

/* Returns the address to put into the phone. It is only a path if the request came straight to the
 * daemon's port and --public-url is not set. */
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

const char *tracker_path_digest(const char *target, struct arena *arena)
{
    const char *secret = target + strlen(report_path);
    return digest_of(secret, strcspn(secret, "?"), arena);
}

const char *tracker_driver(const char *digest)
{
    return json_get_text(json_object_get(directory.list, "drivers"), digest);
}
