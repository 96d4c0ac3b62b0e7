/* Export and erasure of one person's data. market-svc passes these calls here, and we pass on to
 * geo-svc the part that it keeps. */
#include "api/domain/person.h"
#include "routes.h"

static struct next erasure_on_trails_gone(struct request *request, int status, json_t *answer)
{
    json_t *batch = request->state;
    if (!json_object_get(batch, "trips"))
        return reply_json(request, 200, json_incref(batch));
    return await_pg(request, "trips.trips_erase", json_incref(batch), reply_row);
}

static struct next erasure_on_plan(struct request *request, const struct row *row)
{
    if (row->problem || row->status == 202)
        return reply_row(request, row);
    request->state = row_notes(request, row);
    return await_peer(request, geo_svc, "/internal/erasures", json_incref(row_json(request, row)),
                      erasure_on_trails_gone);
}

static struct next erasure_on_sighting(struct request *request, int status, json_t *sighting)
{
    json_t *command = command_of(request);
    json_object_update(command, sighting);
    return await_pg(request, "trips.erasure_plan", command, erasure_on_plan);
}

/* The reply says whether the person was ever seen, and only geo-svc knows a driver who has done
 * nothing but report. */
struct next erasure_post(struct request *request, const void *input)
{
    return await_peer(request, geo_svc, "/internal/sightings", schema_write(&person_schema, input),
                      erasure_on_sighting);
}

static struct next export_on_read(struct request *request, const struct row *row)
{
    if (row->problem || row->status != 202)
        return reply_row(request, row);
    return await_peer(request, geo_svc, "/internal/exports", json_incref(row_json(request, row)),
                      reply_answer);
}

struct next export_post(struct request *request, const void *input)
{
    return await_pg(request, "trips.person_export", schema_write(request->route->schema, input),
                    export_on_read);
}
