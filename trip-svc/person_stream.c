/* A driver's or a merchant's live stream: their whole state, each time it changes. */
#include "io/http/stream.h"
#include "io/postgres/command.h"
#include "news.h"
#include "routes.h"

/* An event's id is a digest of its state, so a client that resumes is sent only what is new. */
struct told {
    char digest[17];
};

static struct next person_on_state(struct request *request, const struct row *row)
{
    struct told *told = request->state;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, row->body, -1);
    if (strncmp(told->digest, digest, sizeof told->digest - 1) != 0) {
        g_strlcpy(told->digest, digest, sizeof told->digest);
        stream_send(request, "state", told->digest, row_json(request, row));
    }
    return await_wake(request);
}

static struct next person_refresh(struct request *request)
{
    return await_pg(request, request->route->variant, command_of(request), person_on_state);
}

struct next person_stream(struct request *request, const void *input)
{
    struct told *told = request->state = ARENA_NEW(&request->arena, struct told, 1);
    const char *seen = http_header(&request->http, HEADER_LAST_EVENT_ID);
    g_strlcpy(told->digest, seen ? seen : "", sizeof told->digest);
    return stream_open(request, person_topic(&request->arena, request->caller.id), person_refresh);
}
