/* Sums up the riders' waits and the cabs' driving, and writes them out. */
#include "simulate/results.h"

#include <inttypes.h>

json_t *results_figures(const struct world *world)
{
    double served = 0, waited_s = 0;
    for (const struct rider *at = world->riders; at < world->riders + world->rider_count; at++)
        if (at->cab) {
            served++;
            waited_s += at->picked_up_s - at->requested_s;
        }
    json_t *figures = json_pack("{s:I, s:I, s:I, s:f}", "requests", (json_int_t)world->rider_count,
                                "fleet", (json_int_t)world->cab_count, "served", (json_int_t)served,
                                "served_percent", 100 * served / (double)world->rider_count);
    const struct driving *driving = &world->driving;
    const struct {
        const char *name;
        double total_s;
    } means[] = {
        { "mean_wait_s", waited_s },
        { "driving_per_ride_s", driving->loaded_s + driving->fetching_s + driving->advised_s },
        { "loaded_per_ride_s", driving->loaded_s },
        { "fetching_per_ride_s", driving->fetching_s },
        { "advised_per_ride_s", driving->advised_s },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(means); i++)
        json_object_set_new(figures, means[i].name,
                            served > 0 ? json_real(means[i].total_s / served) : json_null());
    return figures;
}

void results_print(const json_t *figures)
{
    printf("Served            %.2f%% (%" PRId64 " of %" PRId64 ")\n",
           json_get_number(figures, "served_percent"), json_get_integer(figures, "served"),
           json_get_integer(figures, "requests"));
    if (json_get_integer(figures, "served") == 0)
        return;
    printf("Mean wait         %.1f s\n", json_get_number(figures, "mean_wait_s"));
    printf("Driving per ride  %.1f s (%.1f with riders, %.1f to pickups, %.1f on advice)\n",
           json_get_number(figures, "driving_per_ride_s"),
           json_get_number(figures, "loaded_per_ride_s"),
           json_get_number(figures, "fetching_per_ride_s"),
           json_get_number(figures, "advised_per_ride_s"));
}

void results_log(const struct world *world, FILE *log)
{
    const int64_t *ids = world->map->node_ids;
    fputs("requested_s,pickup_node,dropoff_node,vehicle,picked_up_s,dropped_off_s\n", log);
    for (const struct rider *at = world->riders; at < world->riders + world->rider_count; at++) {
        fprintf(log, "%.10g,%" PRId64 ",%" PRId64 ",", at->requested_s, ids[at->pickup.node],
                ids[at->dropoff.node]);
        if (at->cab)
            fprintf(log, "%s,%.10g,%.10g\n", at->cab->id, at->picked_up_s, at->dropped_off_s);
        else
            fputs(",,\n", log);
    }
}
