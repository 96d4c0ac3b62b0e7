/* A driver's or a merchant's live stream, which sends their whole state each time that it changes.
 */
#include "io/http/stream.h"
#include "routes.h"
#include "streams/notices.h"

/* An event's id is a digest of its state, so a client that resumes is sent only what is new. */
struct last_sent {
    char digest[17];
};

static struct next person_on_state(struct request *request, const struct row *row)
{
    struct last_sent *sent = request->state;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, row->body, -1);
    if (strncmp(sent->digest, digest, sizeof sent->digest - 1) != 0) {
        g_strlcpy(sent->digest, digest, sizeof sent->digest);
        stream_send(request, "state", sent->digest, row_json(request, row));
    }
    return await_wake(request);
}

static struct next person_refresh(struct request *request)
{
    return await_pg(request, request->route->variant, command_of(request), person_on_state);
}

struct next person_stream(struct request *request, const void *input)
{
    struct last_sent *sent = request->state = ARENA_NEW(&request->arena, struct last_sent, 1);
    const char *seen = http_header(&request->http, HEADER_LAST_EVENT_ID);
    g_strlcpy(sent->digest, seen ? seen : "", sizeof sent->digest);
    return stream_open(request, person_topic(&request->arena, request->caller.id), person_refresh);
}
