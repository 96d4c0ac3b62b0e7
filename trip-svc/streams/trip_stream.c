/* A trip's live stream: each event of its history, its open bids, when a held trip's driver is
 * expected, and the car's position while it has a driver. */
#include "io/http/stream.h"
#include "routes.h"
#include "streams/notices.h"

enum { TRIPS_PER_SLICE = 1000 };

/* A stream's state: how far its client has been told. */
struct follower {
    int64_t version;
    char car[PERSON_ID_MAX + 1]; /* the driver, while there is one */
    char car_since[32];          /* earlier fixes are part of another rider's journey */
    char position_at[32];
    unsigned eta_hash;  /* of the eta last sent, while the trip has one; else 0 */
    unsigned bids_hash; /* of the bids last sent, while the trip takes any; else 0 */
};

/* Returns 0 only if there is no event. */
static unsigned event_hash(const json_t *event)
{
    g_autofree char *text = json_is_object(event) ? json_text(event) : NULL;
    return text ? g_str_hash(text) | 1 : 0;
}

static void follower_send_if_new(struct request *request, const char *name, const json_t *event,
                                 unsigned *last_hash)
{
    unsigned hash = event_hash(event);
    if (hash && hash != *last_hash)
        stream_send(request, name, NULL, event);
    *last_hash = hash;
}

static void follower_catch_up(struct request *request, const json_t *trip)
{
    struct follower *follower = request->state;
    const char *car = json_get_text(trip, "car"), *since = json_get_text(trip, "car_since");
    follower->version = json_get_integer(trip, "version");
    g_strlcpy(follower->car, car ? car : "", sizeof follower->car);
    g_strlcpy(follower->car_since, since ? since : "", sizeof follower->car_since);

    json_t *bids = json_object_get(trip, "bids");
    json_auto_t *listed = json_is_array(bids) ? json_pack("{s:O}", "bids", bids) : NULL;
    follower_send_if_new(request, "bids", listed, &follower->bids_hash);
    follower_send_if_new(request, "eta", json_object_get(trip, "eta"), &follower->eta_hash);
}

static struct next follower_on_events(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    const json_t *events = json_object_get(row_json(request, row), "events");
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        stream_send(
            request, "status",
            arena_printf(&request->arena, "%" G_GINT64_FORMAT, json_get_integer(event, "version")),
            event);
    }

    /* To a client that has seen the end already this is a 204, which stops it reconnecting. */
    const json_t *trip = row_notes(request, row);
    if (json_get_boolean(trip, "over"))
        return reply_empty(request);
    follower_catch_up(request, trip);
    return await_wake(request);
}

static struct next follower_refresh(struct request *request)
{
    json_t *command = command_of(request);
    json_object_set_new(command, "after",
                        json_integer(((const struct follower *)request->state)->version));
    return await_pg(request, "trips.trip_events", command, follower_on_events);
}

static const char *request_trip_id(const struct request *request)
{
    return ((const struct trip_input *)request->input)->trip_id;
}

struct next trip_stream(struct request *request, const void *input)
{
    struct follower *follower = request->state = ARENA_NEW(&request->arena, struct follower, 1);
    const char *seen = http_header(&request->http, HEADER_LAST_EVENT_ID);
    if (seen && *seen &&
        !g_ascii_string_to_signed(seen, 10, 0, INT32_MAX, &follower->version, NULL))
        return reply_fault(request, "Last-Event-ID",
                           "must be the id of one of this stream's events");
    return stream_open(request, trip_topic(&request->arena, request_trip_id(request)),
                       follower_refresh);
}

/* Once a second, positions are fetched for all the streams, and then the trips' versions. A
 * position is sent only if its trip was unchanged after it was read, so a rider never sees where
 * the car went next. The same poll wakes any stream whose notice was lost, or whose eta has
 * changed. */
struct position_poll {
    json_t *waiting; /* {id, version, car} for each stream */
    size_t first, end;
    json_t *positions;
};

static void follower_update(struct request *request, int64_t version, unsigned eta_hash,
                            json_t *position)
{
    struct follower *follower = request->state;
    /* A stream that shows bids is always woken, because a bid can expire or be withdrawn without
     * any event in this trip. */
    if (follower->version != version || follower->eta_hash != eta_hash || follower->bids_hash) {
        stream_wake(request);
        return;
    }
    /* Times are all written in one form, so their texts sort as they do. */
    const char *at = json_get_text(position, "at");
    if (!at || !*follower->car || strcmp(at, follower->position_at) == 0 ||
        strcmp(at, follower->car_since) <= 0)
        return;
    g_strlcpy(follower->position_at, at, sizeof follower->position_at);
    json_object_del(position, "heard_at");
    json_object_del(position, "accuracy_m");
    stream_send(request, "position", NULL, position);
}

static struct next poll_next_slice(struct request *request);

static struct next poll_on_versions(struct request *request, const struct row *row)
{
    const struct position_poll *poll = request->state;
    const json_t *versions = row_json(request, row), *etas = row_notes(request, row);
    for (size_t i = poll->first; i < poll->end; i++) {
        const json_t *trip = json_array_get(poll->waiting, i);
        const char *id = json_get_text(trip, "id");
        int64_t version = json_get_integer(versions, id);
        bool unchanged = version == json_get_integer(trip, "version");
        json_t *position =
            unchanged ? json_object_get(poll->positions, json_get_text(trip, "car")) : NULL;
        unsigned eta_hash = event_hash(json_object_get(etas, id));
        g_autoptr(GPtrArray) followers = streams_list(trip_topic(&request->arena, id));
        for (unsigned j = 0; j < followers->len; j++)
            follower_update(followers->pdata[j], version, eta_hash, position);
    }
    return poll_next_slice(request);
}

static struct next poll_on_positions(struct request *request, int status, json_t *answer)
{
    struct position_poll *poll = request->state;
    poll->positions = json_keep(&request->arena, json_incref(json_object_get(answer, "positions")));
    json_t *ids = json_object();
    for (size_t i = poll->first; i < poll->end; i++)
        json_object_set_new(ids, json_get_text(json_array_get(poll->waiting, i), "id"),
                            json_true());
    return await_pg(request, "trips.trip_versions", ids, poll_on_versions);
}

static struct next poll_without_positions(struct request *request, enum problem problem)
{
    return poll_on_positions(request, 0, NULL);
}

static struct next poll_next_slice(struct request *request)
{
    struct position_poll *poll = request->state;
    poll->first = poll->end;
    poll->end = MIN(poll->first + TRIPS_PER_SLICE, json_array_size(poll->waiting));
    if (poll->first == poll->end)
        return job_done(request);

    json_t *drivers = json_array();
    for (size_t i = poll->first; i < poll->end; i++) {
        json_t *car = json_object_get(json_array_get(poll->waiting, i), "car");
        if (json_string_length(car) > 0)
            json_array_append(drivers, car);
    }
    request->on_failure = poll_without_positions;
    return await_peer(request, geo_svc, "/internal/positions",
                      json_pack("{s:o}", "drivers", drivers), poll_on_positions);
}

static struct next poll_begin(struct request *request)
{
    struct position_poll *poll = request->state =
        ARENA_NEW(&request->arena, struct position_poll, 1);
    poll->waiting = json_keep(&request->arena, json_array());
    g_autoptr(GPtrArray) streams = streams_list(NULL);
    for (unsigned i = 0; i < streams->len; i++) {
        const struct request *stream = streams->pdata[i];
        const struct follower *follower = stream->state;
        if (stream->route->handle == trip_stream && follower->version > 0)
            json_array_append_new(poll->waiting,
                                  json_pack("{s:s, s:I, s:s}", "id", request_trip_id(stream),
                                            "version", (json_int_t)follower->version, "car",
                                            follower->car));
    }
    return poll_next_slice(request);
}

struct job positions_job = { "positions", 1000, poll_begin };
