/* The built-in travel estimate. bench/fit-travel fitted its constants to a day of New York's taxi
 * trips. */
#include "travel/core/travel.h"

const char *const travel_sources[] = { "estimate", "osrm", "map" };

static const double detour = 1.34;

/* Short trips crawl through streets, and longer ones reach faster roads. There is no constant term,
 * since pooling adds legs together and a stop on the way must not cost one. */
static const double street_m = 6000, street_mps = 4.85, road_mps = 18.13;

struct leg travel_estimate(struct point from, struct point to)
{
    double distance_m = point_distance_m(from, to) * detour;
    double on_streets_m = fmin(distance_m, street_m);
    return (struct leg){ distance_m,
                         on_streets_m / street_mps + (distance_m - on_streets_m) / road_mps };
}

double travel_deep_radius_m(double soonest_s, double furthest_m)
{
    const double worthwhile_s = 60, straight_most_mps = 10;
    double radius_m = (soonest_s - worthwhile_s) * straight_most_mps;
    return radius_m > furthest_m ? radius_m : 0;
}

double travel_without_route_s(struct point from, struct point to)
{
    return travel_estimate(from, to).duration_s + 3600;
}

static double estimated_time_s(struct travel_model *travel, struct place from, struct place to)
{
    return travel_estimate(from.point, to.point).duration_s;
}

struct travel_model estimated_travel = { estimated_time_s };

struct progress travel_advance(struct travel_model *travel, struct place from, struct place to,
                               double for_s)
{
    struct progress progress = { to, travel_estimate(from.point, to.point).duration_s };
    if ((travel->follow && travel->follow(travel, from, to, for_s, &progress)) ||
        progress.took_s <= for_s)
        return progress;
    from.point = point_towards(from.point, to.point, for_s / progress.took_s);
    return (struct progress){ from, for_s };
}
