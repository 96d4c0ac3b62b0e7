/* Suspends a person. The reply warns if the id has never been seen, and a driver who has done
 * nothing but report is known only to geo-svc, so that is asked first. If it cannot say, the
 * suspension goes ahead. */
#include "routes.h"
#include "writes.h"

struct suspension_input {
    const char *person_id, *reason;
};

static const struct field suspension_fields[] = {
    FIELD(struct suspension_input, person_id, .max = PERSON_ID_MAX),
    FIELD(struct suspension_input, reason, .optional = true, .max = REMARK_MAX, .unaudited = true),
};
const struct schema suspension_schema = { suspension_fields, 1, sizeof(struct suspension_input) };
const struct schema suspension_put_schema = SCHEMA(struct suspension_input, suspension_fields);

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
