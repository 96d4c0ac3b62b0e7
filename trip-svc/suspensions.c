/* Suspends a person. A driver who has only ever reported is known to geo-svc alone, so that is
 * asked whether the id has been seen. If it cannot say, the suspension goes ahead. */
#include "routes.h"

static struct next suspension_store(struct request *request, int status, json_t *sighting)
{
    json_t *command = command_of(request);
    json_object_update(command, sighting);
    return await_pg(request, "trips.suspension_put", command, reply_written);
}

static struct next suspension_on_failure(struct request *request, enum problem problem)
{
    return suspension_store(request, 0, NULL);
}

struct next suspension_put(struct request *request, const void *input)
{
    request->on_failure = suspension_on_failure;
    return await_peer(request, geo_svc, "/internal/sightings",
                      schema_write(&suspension_schema, input), suspension_store);
}
