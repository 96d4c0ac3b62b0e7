/* The job that sends map-svc each city's completed rides, from which it learns the streets' speeds.
 * map-svc keeps track of how far each city has got, so any copy may run this at any time. */
#include "routes.h"

/* A lesson on a large map takes many seconds. */
enum { LESSON_WAIT_MS = 120 * 1000 };

static struct next lessons_on_learned(struct request *request, int status, json_t *answer)
{
    return status == 200 ? job_again(request) : job_done(request);
}

static struct next lessons_on_read(struct request *request, const struct row *row)
{
    if (row->problem)
        return job_done(request);
    return await_peer_for(request, map_svc, "/internal/lessons",
                          json_incref(row_json(request, row)), LESSON_WAIT_MS, lessons_on_learned);
}

static struct next lessons_on_due(struct request *request, int status, json_t *due)
{
    if (json_array_size(json_object_get(due, "cities")) == 0)
        return job_done(request);
    return await_pg(request, "trips.lesson_read", json_incref(due), lessons_on_read);
}

static struct next lessons_run(struct request *request)
{
    return await_peer(request, map_svc, "/internal/lessons/due", json_object(), lessons_on_due);
}

struct job lessons_job = { "lessons", 3000, lessons_run, .retry_ms = 200 };
