/* The one way in which a request gets travel times: from the city's map, else from OSRM where it is
 * set up and working, and else from the estimate. */
#pragma once

#include "base/settings.h"
#include "io/request.h"
#include "travel/maps/map_travel.h"

extern const struct setting osrm_settings[];

/* `layers` are those that the daemon wants of each map besides its streets, ending with NULL. */
void travel_start(const struct map_layer *const *layers);

/* None of these can fail, and none touches the request's state. */

/* The way is freed when the step returns. */
typedef struct next (*way_step)(struct request *request, const struct way *way);
struct next await_way(struct request *request, struct way_question question, way_step then);

/* `source` is the least trusted that any of the times came from. */
typedef struct next (*planned_step)(struct request *request, enum travel_source source);

/* Runs `plan` on a worker thread, with the traffic of this moment. With OSRM it may run more than
 * once. */
struct next await_plan(struct request *request,
                       void (*plan)(struct request *request, struct travel_model *travel),
                       planned_step then);

struct sourced_table {
    struct travel_table times;
    int64_t at_ms;
    uint8_t *sources; /* each time's enum travel_source */
};

/* Fills in the times and their sources. A time is INFINITY if there is no route. */
struct next await_table(struct request *request, struct sourced_table *table, planned_step then);
