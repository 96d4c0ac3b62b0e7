/* Hands writes to SQL, and spreads the news of them. */
#include "io/postgres/command.h"
#include "news.h"
#include "routes.h"

/* The driver is freed from the outbox row that committed with the change.
 * Doing it here would be lost if we crashed on this line. */
struct next reply_written(struct request *request, const struct row *row)
{
    news_spread(request, row);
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

struct next driver_put(struct request *request, const void *input)
{
    json_t *command = command_of(request);
    /* No vehicle means the one that the driver has, not the default. */
    if (!json_is_object(json_object_get(request->body, "vehicle")))
        json_object_del(command, "vehicle");
    return await_pg(request, "trips.driver_put", command, reply_written);
}
