/* Hands writes to SQL, and tells the rest of the daemon what they did. */
#include "writes.h"

#include "drivers/outbox.h"
#include "events/deliveries.h"
#include "monitoring/outcomes.h"
#include "routes.h"
#include "streams/notices.h"

void after_commit(struct request *request, const struct row *row)
{
    json_t *notes = row_notes(request, row);
    if (!notes)
        return;
    outcomes_record(request, notes);
    deliveries_wake();
    if (!json_is_false(json_object_get(notes, "outbox")))
        outbox_relay_wake(&driver_states_relay);
    notices_send_for_commit(notes);
}

/* geo-svc is not told of the change from here, since a crash would lose that call. It hears through
 * the outbox, whose row committed with the change. */
struct next reply_written(struct request *request, const struct row *row)
{
    after_commit(request, row);
    return reply_row(request, row);
}

struct next sql_write(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, command_of(request), reply_written);
}

struct next sql_forward(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, schema_write(request->route->schema, input),
                    reply_written);
}
