/* Gives requests their travel times: from OSRM where it is set up and working, and from the
 * estimate otherwise. */
#pragma once

#include "base/settings.h"
#include "core/travel/travel.h"
#include "io/request.h"

extern const struct setting osrm_settings[];

void osrm_start(void);

/* Neither await_leg() nor await_plan() can fail, and neither touches the request's state. */

typedef struct next (*leg_step)(struct request *request, struct leg leg);
struct next await_leg(struct request *request, struct point from, struct point to, leg_step then);

/* Runs `plan` on a worker thread. With OSRM it runs more than once: each run shows which times are
 * needed, and the next run has them. `by_road` says whether all the times in the last run came from
 * OSRM. */
typedef struct next (*planned_step)(struct request *request, bool by_road);
struct next await_plan(struct request *request,
                       void (*plan)(struct request *request, struct travel_model *travel),
                       planned_step then);
