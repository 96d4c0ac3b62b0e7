/* Keeps the cache and trip-svc in step with each write. */
#include "writes/write.h"

#include "cache/browse.h"
#include "cache/cache.h"
#include "io/http/router.h"
#include "io/postgres/command.h"
#include "writes/outbox.h"

void write_notes_apply(struct request *request, const struct row *row)
{
    json_t *notes = row_notes(request, row);
    if (!notes)
        return;
    outbox_relay_wake(&trip_outbox);
    if (json_is_object(json_object_get(notes, "item")))
        cache_put(json_object_get(notes, "item"));
}

static struct next write_on_delivered(struct request *request, int status, json_t *answer)
{
    return reply_json(request, 200, json_incref(request->state));
}

static struct next write_on_delivery_failed(struct request *request, enum problem problem)
{
    return write_on_delivered(request, 0, NULL);
}

/* Settlements are sent to trip-svc before the reply, so that a statement that the caller reads
 * next already shows them. If that call fails the write has still succeeded, and the outbox
 * delivers them later. */
struct next reply_written(struct request *request, const struct row *row)
{
    write_notes_apply(request, row);
    item_entity_tag_add(request, row);
    json_t *notes = row_notes(request, row);
    if (json_array_size(json_object_get(notes, "settlements")) == 0)
        return reply_row(request, row);
    request->state = row_json(request, row);
    request->on_failure = write_on_delivery_failed;
    return await_peer(request, trip_svc, trip_outbox.path, json_incref(notes), write_on_delivered);
}

struct next sql_write(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, command_of(request), reply_written);
}

struct next write_job_continue(struct request *request, const struct row *row)
{
    write_notes_apply(request, row);
    return row->problem == PROBLEM_not_found ? job_done(request) : job_again(request);
}
