/* Export and erasure of a person's data. They start here, since calls run from here to the rest. */
#include "base/clock.h"
#include "routes.h"

/* Well inside the time that nginx waits. */
enum { ERASURE_TURN_US = 15 * G_USEC_PER_SEC };

struct erasure {
    json_t *names;
    int64_t stop_us;
};

static struct next erasure_on_batch(struct request *request, int status, json_t *batch)
{
    const struct erasure *erasure = request->state;
    if (json_is_false(json_object_get(batch, "more")))
        return await_pg(request, "market.erasure_finish", json_incref(erasure->names), reply_row);
    if (clock_steady_us() > erasure->stop_us)
        return reply_json(request, 202, json_pack("{s:b}", "done", false));
    return await_peer(request, trip_svc, "/internal/erasures", json_incref(erasure->names),
                      erasure_on_batch);
}

static struct next erasure_on_begun(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    struct erasure *erasure = request->state = ARENA_NEW(&request->arena, struct erasure, 1);
    *erasure = (struct erasure){ row_json(request, row), clock_steady_us() + ERASURE_TURN_US };
    return erasure_on_batch(request, 0, NULL);
}

struct next person_erase(struct request *request, const void *input)
{
    return await_pg(request, "market.erasure_begin", command_of(request), erasure_on_begun);
}

static struct next export_on_read(struct request *request, const struct row *row)
{
    if (row->problem || row->status != 202)
        return reply_row(request, row);
    return await_peer(request, trip_svc, "/internal/exports", json_incref(row_json(request, row)),
                      reply_answer);
}

struct next person_export(struct request *request, const void *input)
{
    return await_pg(request, "market.person_export", command_of(request), export_on_read);
}
