/* Sums up the riders' waits and the cabs' driving, and writes them out. */
#include "simulate/results.h"

#include <inttypes.h>

#include "fares/fare.h"
#include "percentile.h"

/* Fares matter only for their spread, so one tariff does for any city. It is in cents. */
static const struct fare_terms fare_terms = { { 250, 155, 20, 500 }, .surge = 1 };

static json_t *spread_json(double *numbers, size_t count)
{
    return json_pack("{s:f, s:f, s:f, s:f}", "p10", percentile_of(numbers, count, 10), "p50",
                     percentile_of(numbers, count, 50), "p90", percentile_of(numbers, count, 90),
                     "most", percentile_of(numbers, count, 100));
}

static int64_t rider_fare(const struct world *world, const struct rider *rider)
{
    double duration_s = graph_cost(&world->map->graph, rider->pickup.node, rider->dropoff.node);
    double distance_m = travel_estimate(rider->pickup.point, rider->dropoff.point).distance_m;
    struct fare_terms terms = fare_terms;
    terms.discount_percent = world->product == PRODUCT_POOL ? world->city.pool.discount_percent : 0;
    json_auto_t *lines = fare_lines(&terms, llround(distance_m), llround(duration_s));
    return fare_total(lines);
}

/* Every cab is on duty from the first request to the last. */
static json_t *earnings_json(const struct world *world)
{
    g_autofree double *earned = g_new0(double, world->cab_count);
    double hours = fmax(1, world->riders[world->rider_count - 1].requested_s) / 3600;
    for (const struct rider *at = world->riders; at < world->riders + world->rider_count; at++)
        if (at->cab)
            earned[at->cab - world->cabs] += (double)rider_fare(world, at) / 100 / hours;
    return spread_json(earned, world->cab_count);
}

json_t *results_figures(const struct world *world)
{
    double served = 0, waited_s = 0, searched_s = 0;
    for (const struct rider *at = world->riders; at < world->riders + world->rider_count; at++)
        if (at->cab) {
            served++;
            waited_s += at->picked_up_s - at->requested_s;
            searched_s += at->accepted_s - at->requested_s;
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
        { "mean_search_s", searched_s },
        { "driving_per_ride_s", driving->loaded_s + driving->fetching_s + driving->advised_s },
        { "loaded_per_ride_s", driving->loaded_s },
        { "fetching_per_ride_s", driving->fetching_s },
        { "advised_per_ride_s", driving->advised_s },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(means); i++)
        json_object_set_new(figures, means[i].name,
                            served > 0 ? json_real(means[i].total_s / served) : json_null());
    json_object_set_new(figures, "earnings_per_hour", earnings_json(world));
    if (world->rounds_ms)
        json_object_set_new(figures, "round_cpu_ms",
                            spread_json((double *)world->rounds_ms->data, world->rounds_ms->len));
    return figures;
}

static void spread_print(const char *name, const json_t *spread, int decimals)
{
    if (spread)
        printf("%-17s p10 %.*f, p50 %.*f, p90 %.*f, most %.*f\n", name, decimals,
               json_get_number(spread, "p10"), decimals, json_get_number(spread, "p50"), decimals,
               json_get_number(spread, "p90"), decimals, json_get_number(spread, "most"));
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
    printf("Mean search       %.1f s, until a driver accepted\n",
           json_get_number(figures, "mean_search_s"));
    spread_print("Earnings an hour", json_object_get(figures, "earnings_per_hour"), 2);
    spread_print("Round CPU, ms", json_object_get(figures, "round_cpu_ms"), 2);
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
