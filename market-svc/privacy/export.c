/* Serves the market's parts of an export, and forwards the others to trip-svc. An export starts
 * in market-svc because calls between daemons run only from here downward. */
#include "privacy/export.h"

#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "writes/outbox.h"

/* A 202 means that the part is not the market's. */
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
