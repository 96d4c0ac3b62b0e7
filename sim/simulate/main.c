/* simulate: runs dispatch-svc's core on recorded trips and a road graph, in virtual time. */
#include <errno.h>

#include "base/assertion.h"
#include "core/demand/rebalance.h"
#include "input/options.h"
#include "simulate/results.h"
#include "simulate/simulation.h"

enum { SNAP_MAX_M = 200 };

static const struct conditions ideal = { .followed = 1 };
static const struct conditions realistic = {
    .estimated = true, .position_age_s = 4, .answer_s = 5, .declined = 0.15, .followed = 0.5
};

static struct {
    const char *roads, *policy, *log, *json;
    int64_t fleet, seed;
    bool pool, no_advice, realistic;
} settings;

static const struct setting simulate_settings[] = {
    OPTION("roads", settings.roads, "What comes before _nodes.csv and _edges.csv."),
    OPTION("fleet", settings.fleet, "How many cars: at most one for each request.", .min = 1,
           .max = IDLE_CARS_MAX),
    OPTION("pool", settings.pool, "Every rider shares, in cars of four seats."),
    OPTION("policy", settings.policy, "assignment, or nearest, which gives no advice.",
           .fallback = "assignment"),
    OPTION("no-advice", settings.no_advice, "Idle cars stay where they are."),
    OPTION("realistic", settings.realistic,
           "Estimated times, old positions, and drivers who are slow to answer and may say no."),
    OPTION("seed", settings.seed, "For the realistic drivers' whims.", .fallback = "1",
           .max = INT32_MAX),
    OPTION("log", settings.log, "A CSV file to write a row for each request to.", .optional = true),
    OPTION("json", settings.json, "A file to write the figures to as well.", .optional = true),
    { 0 },
};

static void trips_print(const struct trip_file *file, size_t requests)
{
    printf("Read %zu rows, of which %zu are requests.\n", file->rows, requests);
    for (int i = 0; i < SKIP_COUNT; i++)
        if (file->skipped[i])
            printf("  %6zu skipped: %s\n", file->skipped[i], skip_reasons[i].words);
    if (requests < file->trips->len)
        printf("  %6zu skipped: the ends are not within %d m of two different nodes\n",
               file->trips->len - requests, SNAP_MAX_M);
    if (file->first_bad_cell)
        printf("The first bad cell is on %s.\n", file->first_bad_cell);
}

static void world_take_trips(struct world *world, struct arena *arena)
{
    g_autoptr(TripFile) file = options_load_trips(TRIPS_AS_REQUESTS);
    world->riders = ARENA_NEW(arena, struct rider, file->trips->len);
    int64_t first_s = 0;
    for (size_t i = 0; i < file->trips->len; i++) {
        const struct trip_record *trip = trip_file_at(file, i);
        struct rider rider = { 0 };
        if (!road_map_snap(world->map, trip->pickup, SNAP_MAX_M, &rider.pickup) ||
            !road_map_snap(world->map, trip->dropoff, SNAP_MAX_M, &rider.dropoff) ||
            rider.pickup.node == rider.dropoff.node)
            continue;
        first_s = world->rider_count ? first_s : trip->pickup_s;
        rider.id = arena_printf(arena, "%zu", world->rider_count);
        rider.requested_s = (double)(trip->pickup_s - first_s);
        world->riders[world->rider_count++] = rider;
    }
    trips_print(file, world->rider_count);
}

static void world_check_size(const struct world *world)
{
    if (world->rider_count == 0)
        usage_fail("%s has no trips on these roads%s", trip_options.path,
                   trip_options.day ? " on that day" : "");
    if (world->cab_count > world->rider_count)
        usage_fail("--fleet must be at most %zu, since each car starts at a request's pickup",
                   world->rider_count);
}

static void defaults_read(const struct schema *schema, void *target)
{
    auto_arena arena = { 0 };
    json_t *nothing = json_keep(&arena, json_object());
    ASSERT(!schema_read(schema, nothing, SCHEMA_STRICT, &arena, target));
}

static struct city_settings city_chosen(void)
{
    struct city_settings city = { 0 };
    defaults_read(&dispatch_rules_schema, &city.dispatch);
    defaults_read(&pool_terms_schema, &city.pool);
    defaults_read(&demand_rules_schema, &city.demand);
    city.dispatch.policy = option_choice("policy", settings.policy, dispatch_policies);
    city.demand.advice &= city.dispatch.policy != POLICY_NEAREST && !settings.no_advice;
    /* Promises need no margin for a late answer from drivers who accept at once. */
    if (!settings.realistic)
        city.dispatch.offer_s = 0;
    return city;
}

static FILE *output_open(const char *path)
{
    FILE *file = path ? fopen(path, "w") : NULL;
    if (path && !file)
        usage_fail("cannot write %s: %s", path, g_strerror(errno));
    return file;
}

static void output_close(FILE *file, const char *path)
{
    if (file && (ferror(file) || fclose(file) != 0))
        usage_fail("cannot write %s: %s", path, g_strerror(errno));
}

/* The files are opened first, so that a bad path does not cost a whole run. */
static void world_run_and_report(struct world *world, struct arena *arena)
{
    FILE *log = output_open(settings.log), *json = output_open(settings.json);
    simulation_run(world, arena);
    json_auto_t *figures = results_figures(world);
    results_print(figures);
    if (log)
        results_log(world, log);
    if (json)
        json_dumpf(figures, json, JSON_INDENT(2) | JSON_REAL_PRECISION(8));
    output_close(log, settings.log);
    output_close(json, settings.json);
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "simulate",
        "Runs dispatch-svc's matching and advice on recorded trips, in virtual time.",
        .tables = { trip_settings, simulate_settings },
    };
    settings_load(&program, argc, argv);
    setlinebuf(stdout);
    auto_arena arena = { 0 };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)settings.seed);
    struct road_map map;
    struct world world = { .map = &map,
                           .city = city_chosen(),
                           .conditions = settings.realistic ? realistic : ideal,
                           .product = settings.pool ? PRODUCT_POOL : PRODUCT_RIDE,
                           .random = random,
                           .cab_count = (size_t)settings.fleet };
    g_autofree char *fault = road_map_load(&map, settings.roads, &arena);
    if (fault)
        usage_fail("%s", fault);
    world_take_trips(&world, &arena);
    world_check_size(&world);
    world_run_and_report(&world, &arena);
    return EXIT_SUCCESS;
}
