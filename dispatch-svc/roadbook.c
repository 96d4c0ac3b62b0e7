/* Travel times for a request. */
#include "roadbook.h"

const struct setting osrm_settings[] = { { 0 } };

void osrm_start(void)
{
}

struct next await_leg(struct request *request, struct point from, struct point to, leg_step then)
{
    return then(request, travel_estimate(from, to));
}

struct next await_plan(struct request *request,
                       void (*plan)(struct request *request, struct roads *roads),
                       planned_step then)
{
    plan(request, &estimated_roads);
    return then(request, false);
}
