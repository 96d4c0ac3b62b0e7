/* simulate: runs dispatch-svc's core on recorded trips and a road graph, in virtual time. */
#include <errno.h>

#include "base/assertion.h"
#include "core/demand/rebalance.h"
#include "input/options.h"
#include "input/trip_filter.h"
#include "simulate/results.h"
#include "simulate/simulation.h"

enum { SNAP_MAX_M = 200 };

static const struct habits perfect[] = { { .followed = 1 } }, usual[] = { { 5, 0.15, 0.5 } };

/* These average out to the usual habits. */
static const struct habits mixed[] = {
    { 3, 0.02, 1 },    { 3, 0.02, 1 }, { 3, 0.02, 0.75 }, { 3, 0.02, 0.5 },
    { 3, 0.02, 0.25 }, { 3, 0.02, 0 }, { 15, 0.93, 0 },
};

static const char *const mechanisms[] = { "next-trip", "planning",  "projection", "record",
                                          "seniority", "follow-up", NULL };

static struct {
    const char *roads, *policy, *log, *json, *history, *without;
    int64_t fleet, seed;
    bool pool, no_advice, realistic, no_map, mixed_drivers, time_rounds;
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
           "Old positions on an imported map, and drivers who are slow to answer and may say no."),
    OPTION("no-map", settings.no_map, "Dispatch has only the built-in estimate of travel times."),
    OPTION("mixed-drivers", settings.mixed_drivers,
           "Like --realistic, but each driver keeps habits of their own."),
    OPTION("history", settings.history,
           "A file of another day's trips, which stands for the same day of last week.",
           .optional = true),
    OPTION("without", settings.without,
           "Switches off some of next-trip, planning, projection, record, seniority and follow-up, "
           "separated by commas.",
           .optional = true),
    OPTION("time-rounds", settings.time_rounds,
           "Prints the CPU time of the rounds. Each then works out its travel times afresh."),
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

/* Returns the trips that are on the roads, with the times of the file's clock. */
static struct rider *riders_read(const struct trip_file *file, const struct road_map *map,
                                 size_t *count, struct arena *arena)
{
    struct rider *riders = ARENA_NEW(arena, struct rider, file->trips->len);
    for (size_t i = 0; i < file->trips->len; i++) {
        const struct trip_record *trip = trip_file_at(file, i);
        struct rider rider = { .requested_s = (double)trip->pickup_s };
        if (!road_map_snap(map, trip->pickup, SNAP_MAX_M, &rider.pickup) ||
            !road_map_snap(map, trip->dropoff, SNAP_MAX_M, &rider.dropoff) ||
            rider.pickup.node == rider.dropoff.node)
            continue;
        rider.id = arena_printf(arena, "%zu", *count);
        rider.declined_by = arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
        riders[(*count)++] = rider;
    }
    return riders;
}

/* The history keeps its times of day, and is moved to the day that is played. */
static void world_take_history(struct world *world, double first_s, struct arena *arena)
{
    if (strcmp(settings.history, trip_options.path) == 0)
        usage_fail("--history must be another file than --trips, or dispatch would see the future");
    g_autoptr(TripFile) file = options_load_file(settings.history, TRIPS_AS_REQUESTS);
    trip_file_keep_day(file, trip_file_busiest_day(file));
    world->history = riders_read(file, world->map, &world->history_count, arena);
    if (world->history_count == 0)
        usage_fail("%s has no trips on these roads", settings.history);
    for (struct rider *at = world->history; at < world->history + world->history_count; at++)
        at->requested_s = fmod(at->requested_s, DAY_S) - fmod(first_s, DAY_S);
}

static void world_take_trips(struct world *world, struct arena *arena)
{
    g_autoptr(TripFile) file = options_load_trips(TRIPS_AS_REQUESTS);
    world->riders = riders_read(file, world->map, &world->rider_count, arena);
    trips_print(file, world->rider_count);
    double first_s = world->rider_count ? world->riders[0].requested_s : 0;
    for (size_t i = 0; i < world->rider_count; i++)
        world->riders[i].requested_s -= first_s;
    if (settings.history)
        world_take_history(world, first_s, arena);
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

static unsigned mechanisms_read(const char *given)
{
    g_auto(GStrv) names = g_strsplit(given ?: "", ",", 0);
    unsigned chosen = 0;
    for (char **name = names; *name; name++) {
        size_t i = 0;
        while (mechanisms[i] && strcmp(mechanisms[i], *name) != 0)
            i++;
        if (!mechanisms[i])
            usage_fail("--without cannot switch off \"%s\"; --help lists what it can", *name);
        chosen |= 1U << i;
    }
    return chosen;
}

static struct conditions_of_work conditions_chosen(void)
{
    if (settings.mixed_drivers)
        return (struct conditions_of_work){ settings.no_map, POSITION_AGE_MAX_S, mixed,
                                            G_N_ELEMENTS(mixed) };
    if (settings.realistic)
        return (struct conditions_of_work){ settings.no_map, POSITION_AGE_MAX_S, usual, 1 };
    return (struct conditions_of_work){ settings.no_map, 0, perfect, 1 };
}

static bool stays_where_reported(struct travel_model *travel, struct place from, struct place to,
                                 double for_s, struct progress *progress)
{
    *progress = (struct progress){ from };
    return true;
}

static void world_choose_travel(struct world *world, struct arena *arena)
{
    world->travel = settings.no_map ? &estimated_travel : &world->map->travel;
    if (world->conditions.position_age_s > 0 && !settings.no_map) {
        world->streets = city_streets_new(world->map, !settings.time_rounds, arena);
        world->travel = &world->streets->travel;
    }
    if (world->without & MECHANISM_PROJECTION)
        world->travel->follow = stays_where_reported;
}

static struct city_settings city_chosen(unsigned without)
{
    struct city_settings city = { 0 };
    defaults_read(&dispatch_rules_schema, &city.dispatch);
    defaults_read(&pool_terms_schema, &city.pool);
    defaults_read(&demand_rules_schema, &city.demand);
    city.dispatch.policy = option_choice("policy", settings.policy, dispatch_policies);
    city.demand.advice &= city.dispatch.policy != POLICY_NEAREST && !settings.no_advice;
    /* Promises need no margin for a late answer from drivers who accept at once. */
    if (!settings.realistic && !settings.mixed_drivers)
        city.dispatch.offer_s = 0;
    city.dispatch.boarding_s = 0; /* Simulated riders get in at once. */
    city.dispatch.next_trip_s *= !(without & MECHANISM_NEXT_TRIP);
    city.dispatch.planning_s *= !(without & MECHANISM_PLANNING);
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
    g_autoptr(GArray) rounds_ms = g_array_new(false, false, sizeof(double));
    unsigned without = mechanisms_read(settings.without);
    struct world world = { .map = &map,
                           .city = city_chosen(without),
                           .conditions = conditions_chosen(),
                           .without = without,
                           .rounds_ms = settings.time_rounds ? rounds_ms : NULL,
                           .product = settings.pool ? PRODUCT_POOL : PRODUCT_RIDE,
                           .random = random,
                           .cab_count = (size_t)settings.fleet };
    g_autofree char *fault = road_map_load(&map, settings.roads, &arena);
    if (fault)
        usage_fail("%s", fault);
    world_take_trips(&world, &arena);
    world_check_size(&world);
    world_choose_travel(&world, &arena);
    world_run_and_report(&world, &arena);
    return EXIT_SUCCESS;
}
