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
    relay_wake(&voucher_relay);
    if (json_is_true(json_object_get(notes, "queued")))
        job_wake(&queue_job, QUEUE_GATHER_MS);
    if (json_is_object(json_object_get(notes, "item")))
        cache_put(json_object_get(notes, "item"));
}

struct next reply_written(struct request *request, const struct row *row)
{
    changes_follow(request, row);
    return reply_row(request, row);
}

struct next sql_write(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, command_of(request), reply_written);
}
