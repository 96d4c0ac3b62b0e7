/* What follows every write, and the handler of those that are not batched. */
#include "cache.h"
#include "routes.h"

/* Long enough for a batch's queued orders to be decided together with the next one's. */
enum { QUEUE_GATHER_MS = 10 };

void changes_follow(struct request *request, const struct row *row)
{
    json_t *notes = row_notes(request, row);
    if (!notes)
        return;
    outbox_relay_wake(&news_relay);
    if (json_is_true(json_object_get(notes, "queued")))
        job_wake(&queue_job, QUEUE_GATHER_MS);
    if (json_is_object(json_object_get(notes, "item")))
        cache_put(json_object_get(notes, "item"));
}

void item_tag(struct request *request, const struct row *row)
{
    const json_t *item = row->problem ? NULL : row_json(request, row);
    if (json_object_get(item, "title"))
        request_add_entity_tag(request, json_get_integer(item, "version"));
}

static struct next write_on_told(struct request *request, int status, json_t *answer)
{
    return reply_json(request, 200, json_incref(request->state));
}

static struct next write_on_untold(struct request *request, enum problem problem)
{
    return write_on_told(request, 0, NULL);
}

/* A write with `settlements` in its notes tells trip-svc before it replies, so that a statement
 * that is read next agrees. If that fails, the outbox brings them. */
struct next reply_written(struct request *request, const struct row *row)
{
    changes_follow(request, row);
    item_tag(request, row);
    json_t *notes = row_notes(request, row);
    if (json_array_size(json_object_get(notes, "settlements")) == 0)
        return reply_row(request, row);
    request->state = row_json(request, row);
    request->on_failure = write_on_untold;
    return await_peer(request, trip_svc, news_relay.path, json_incref(notes), write_on_told);
}

struct next sql_write(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, command_of(request), reply_written);
}
