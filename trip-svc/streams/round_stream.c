/* The stream by which each copy of dispatch-svc hears that a trip wants an offer, whichever copy of
 * trip-svc made the change. An event says no more than that: the round reads the trips itself. */
#include "io/http/stream.h"
#include "routes.h"
#include "streams/notices.h"

static struct next round_stream_refresh(struct request *request)
{
    stream_send_text(request, "round", NULL, "{}");
    return await_wake(request);
}

struct next round_stream(struct request *request, const void *input)
{
    return stream_open(request, ROUNDS_TOPIC, round_stream_refresh);
}
