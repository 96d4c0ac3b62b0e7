/* Tests the module's areas against an array that is searched by brute force, while drivers come,
 * move, change and go. */
#include "unit.h"

#include "area.h"
#include "core/search/results.h"
#include "heap_server.h"

enum { FLEET = 700, AREAS = 2, NOW_MS = 100000, FRESH_SINCE_MS = NOW_MS - 6000 };

struct car {
    char id[8];
    struct area *area; /* NULL while it has no record */
    struct record record;
    const char *work;
};

struct world {
    GRand *random;
    struct point centre;
    double reach_m;
    struct area *areas[AREAS];
    struct car fleet[FLEET];
};

struct expected {
    const struct car *car;
    struct point point;
    double distance_m;
};

/* Returns a random point, more likely near than far. It moves along a great circle, so that it
 * works at the poles too. */
static struct point point_near(GRand *random, struct point centre, double reach_m)
{
    double arc = pow(g_rand_double(random), 3) * reach_m / EARTH_RADIUS_M;
    double bearing = g_rand_double_range(random, 0, 2 * M_PI);
    double lat = centre.lat * RADIANS_PER_DEGREE;
    double up = sin(lat) * cos(arc) + cos(lat) * sin(arc) * cos(bearing);
    double out = cos(lat) * cos(arc) - sin(lat) * sin(arc) * cos(bearing);
    double east = sin(arc) * sin(bearing);
    return point_as_stored(
        (struct point){ atan2(up, hypot(out, east)) / RADIANS_PER_DEGREE,
                        remainder(centre.lon + atan2(east, out) / RADIANS_PER_DEGREE, 360) });
}

static struct search_terms random_terms(GRand *random, struct point centre, double reach_m)
{
    static const char *excluded[] = { "1", "22" };
    bool picky = g_rand_boolean(random);
    return (struct search_terms){
        .point = point_near(random, centre, reach_m),
        .radius_m = g_rand_double_range(random, 0, reach_m),
        .limit = 1 << g_rand_int_range(random, 0, 9),
        .joining = picky * g_rand_int(random) % 3,
        .needs = { picky * g_rand_int(random) % 32, 1 + picky * g_rand_int(random) % 18,
                   picky * g_rand_int(random) % 4 },
        .offers = (int)(picky * g_rand_int(random) % 3),
        .excluded = { excluded, G_N_ELEMENTS(excluded) },
        .blurred = g_rand_boolean(random),
    };
}

static struct world *world_new(struct point centre, double reach_m)
{
    struct world *world = g_new0(struct world, 1);
    *world = (struct world){ g_rand_new_with_seed(1), centre, reach_m, { area_new(), area_new() } };
    for (int i = 0; i < FLEET; i++)
        g_snprintf(world->fleet[i].id, sizeof world->fleet[i].id, "%d", i);
    return world;
}

static void world_free(struct world *world)
{
    for (int i = 0; i < AREAS; i++)
        area_free(world->areas[i]);
    g_rand_free(world->random);
    g_free(world);
}

static struct fix_outcome fix_store(struct area *area, const char *id, struct fix fix)
{
    char packed[FIX_SIZE];
    fix_pack(&fix, packed);
    struct report report = { area, id, packed, NOW_MS };
    reports_store(&report, 1);
    return report.outcome;
}

static void state_store(struct area *area, const char *id, struct driver_state state,
                        const char *work)
{
    char packed[STATE_SIZE];
    state_pack(&state, packed);
    area_update(area, area_find(area, id), packed, work);
}

static void car_report(struct world *world, struct car *car)
{
    GRand *random = world->random;
    struct fix *stored = &car->record.fix;
    bool stays_near = car->area && g_rand_boolean(random);
    struct fix fix = { NOW_MS + g_rand_int_range(random, -9000, 13000),
                       NOW_MS - g_rand_int_range(random, 0, 7000),
                       point_near(random, stays_near ? stored->point : world->centre,
                                  stays_near ? 300 : world->reach_m) };
    car->area = car->area ?: world->areas[g_rand_int_range(random, 0, 10) == 0];
    struct fix_outcome outcome = fix_store(car->area, car->id, fix);

    bool is_outranked = stored->at_ms > fix.at_ms && stored->at_ms <= NOW_MS + 10000;
    const struct driver_state *state = &car->record.state;
    *stored = is_outranked ? *stored : fix;
    assert_int_equal(outcome.is_outranked, is_outranked);
    assert_int_equal(outcome.is_settled, state->flags & DRIVER_SETTLED);
    assert_int_equal(outcome.version, outcome.is_settled ? 0 : state->version);
    if (!is_outranked && state->flags == (DRIVER_SETTLED | DRIVER_AVAILABLE))
        assert_null(outcome.work);
    else
        assert_string_equal(outcome.work, state->flags & DRIVER_HAS_WORK ? car->work : "");
}

static void car_change(struct world *world, struct car *car)
{
    GRand *random = world->random;
    struct driver_state *stored = &car->record.state, state = default_state;
    if (g_rand_boolean(random))
        state =
            (struct driver_state){ g_rand_int(random) % 32 | g_rand_int(random) % 4,
                                   .class = g_rand_int(random) % CLASS_COUNT,
                                   .seats = g_rand_int_range(random, 1, 20),
                                   .features = g_rand_int(random) % 8,
                                   .carrying = g_rand_int(random) % 3 * g_rand_boolean(random) };
    state.version = llabs(stored->version + g_rand_int_range(random, -1, 3));
    const char *work = &"some work"[g_rand_int_range(random, 0, 10)];
    state_store(car->area, car->id, state, work);
    if (state.version >= stored->version) {
        *stored = state;
        car->work = work;
    }
    stored->flags |= state.flags & DRIVER_SETTLED;
}

static void car_remove(struct car *car)
{
    area_remove(car->area, area_find(car->area, car->id));
    assert_null(area_find(car->area, car->id));
    car->area = NULL;
    car->record = (struct record){ 0 };
}

static void world_stir(struct world *world, int steps, int leaving_percent)
{
    while (steps-- > 0) {
        struct car *car = &world->fleet[g_rand_int_range(world->random, 0, FLEET)];
        if (g_rand_int_range(world->random, 0, 100) < leaving_percent) {
            if (car->area)
                car_remove(car);
        } else if (car->area && g_rand_boolean(world->random)) {
            car_change(world, car);
        } else {
            car_report(world, car);
        }
    }
}

static bool oracle_admits(const struct car *car, const struct search_terms *terms)
{
    const struct driver_state *state = &car->record.state;
    if (MIN(car->record.fix.at_ms, car->record.fix.arrived_ms) < FRESH_SINCE_MS ||
        strcmp(car->id, "1") == 0 || strcmp(car->id, "22") == 0)
        return false;
    if ((terms->offers == OFFERS_ROOM && state->flags & DRIVER_RESERVED) ||
        (terms->offers == OFFERS_NONE && state->flags & DRIVER_OFFERED))
        return false;
    return state->flags & DRIVER_AVAILABLE && state->carrying == terms->joining &&
           state->seats >= terms->needs.seats &&
           (terms->needs.classes == 0 || terms->needs.classes >> state->class & 1) &&
           (terms->needs.features & ~state->features) == 0;
}

static int expected_compare(const void *one, const void *other)
{
    const struct expected *a = one, *b = other;
    return a->distance_m == b->distance_m  ? strcmp(a->car->id, b->car->id)
           : a->distance_m < b->distance_m ? -1
                                           : 1;
}

static size_t oracle_search(const struct car *fleet, const struct search_terms *terms,
                            struct expected *all)
{
    size_t count = 0;
    for (const struct car *car = fleet; car < fleet + FLEET; car++) {
        struct point point = car->record.fix.point;
        point = terms->blurred ? geohash_centre(geohash_encode(point, 7)) : point;
        all[count] = (struct expected){ car, point, point_distance_m(terms->point, point) };
        count += oracle_admits(car, terms) && all[count].distance_m <= terms->radius_m;
    }
    qsort(all, count, sizeof *all, expected_compare);
    return MIN(count, (size_t)terms->limit);
}

/* Passes the results through their packed form, as Redis would. Returns how many drivers it read.
 */
static size_t area_search(const struct area *area, struct search_results *results,
                          struct arena *arena)
{
    static struct found found[SEARCH_LIMIT_MAX];
    static char packed[SEARCH_LIMIT_MAX * 100];
    struct search search;
    search_begin(&search, results->terms, FRESH_SINCE_MS, found);
    size_t read = buckets_search(&area->buckets, &search), count = search_end(&search);
    char *end = packed;
    for (size_t i = 0; i < count; i++)
        end = found_put(end, &found[i]);
    results_add(results, (struct bytes){ packed, end }, arena);
    results_merge(results);
    return read;
}

static size_t assert_exact(const struct world *world, const struct search_terms *terms)
{
    auto_arena arena = { 0 };
    struct expected expected[FLEET];
    struct search_results results = { terms };
    for (int i = 0; i < AREAS; i++)
        area_search(world->areas[i], &results, &arena);
    assert_int_equal(results.count, oracle_search(world->fleet, terms, expected));
    for (size_t i = 0; i < results.count; i++) {
        struct fix fix = found_fix(&results.found[i], terms);
        assert_string_equal(results.found[i].id, expected[i].car->id);
        assert_true(results.found[i].distance_m == expected[i].distance_m);
        assert_true(fix.point.lat == expected[i].point.lat &&
                    fix.point.lon == expected[i].point.lon);
    }
    return results.count;
}

static void assert_empty_once_all_have_gone(struct world *world)
{
    for (struct car *car = world->fleet; car < world->fleet + FLEET; car++)
        if (car->area)
            car_remove(car);
    for (int i = 0; i < AREAS; i++) {
        const struct area *area = world->areas[i];
        assert_null(area->buckets.world);
        assert_int_equal(area->table.count + area->driver_bytes + area->buckets.bytes, 0);
    }
}

static void results_equal_the_oracle_anywhere_on_earth(void **state)
{
    static const struct {
        struct point centre;
        double reach_m;
    } places[] = {
        { { 40.75, -73.98 }, 50000 }, { { 40.75, -73.98 }, 1500 }, { { 40.75, -73.98 }, 0.05 },
        { { 0, 0 }, 50000 },          { { 51.4779, 0 }, 5000 },    { { -16.8, 180 }, 50000 },
        { { 0, -180 }, 2000 },        { { 85, 179.9 }, 50000 },    { { 90, 0 }, 8000 },
        { { -89.99, 180 }, 8000 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        struct world *world = world_new(places[i].centre, places[i].reach_m);
        size_t found = 0;
        for (int turn = 0; turn < 240; turn++) {
            world_stir(world, 100, turn % 80 < 60 ? 2 : 90);
            struct search_terms terms = random_terms(world->random, world->centre, world->reach_m);
            found += assert_exact(world, &terms);
        }
        assert_true(found > 240);
        assert_empty_once_all_have_gone(world);
        world_free(world);
    }
}

static struct area *area_of_grid(int side, double step_degrees, int64_t at_ms)
{
    struct area *area = area_new();
    for (int i = 0; i < side * side; i++) {
        char id[16];
        g_snprintf(id, sizeof id, "%d", i);
        div_t place = div(i, side);
        struct point point = { 40 + place.quot * step_degrees, 10 + place.rem * step_degrees };
        fix_store(area, id, (struct fix){ at_ms, at_ms, point });
        state_store(area, id, default_state, "");
    }
    return area;
}

static size_t drivers_read(const struct area *area, struct search_terms terms, size_t expected)
{
    auto_arena arena = { 0 };
    struct search_results results = { &terms };
    size_t read = area_search(area, &results, &arena);
    assert_int_equal(results.count, expected);
    return read;
}

static void a_wide_search_reads_only_what_can_answer_it(void **state)
{
    struct area *area = area_of_grid(100, 0.001, NOW_MS);
    struct search_terms terms = { { 40.05, 10.05 }, 50000, .limit = 10 };
    assert_in_range(drivers_read(area, terms, 10), 10, 4 * BUCKET_FULL);

    struct driver_state van = default_state;
    terms.needs.seats = van.seats = 8;
    state_store(area, "0", van, "");
    assert_in_range(drivers_read(area, terms, 1), 1, BUCKET_FULL);
    state_store(area, "0", default_state, "");
    assert_int_equal(drivers_read(area, terms, 0), 0);
    area_free(area);

    area = area_of_grid(30, 0.001, FRESH_SINCE_MS - 5000);
    terms.needs.seats = 1;
    assert_int_equal(drivers_read(area, terms, 0), 0);
    area_free(area);
}

static void a_driver_who_is_in_two_areas_is_found_once_at_the_newer_fix(void **state)
{
    const struct search_terms terms = { { 40, 10 }, 5000, .limit = 5 };
    struct area *areas[] = { area_of_grid(1, 0, NOW_MS - 1), area_of_grid(1, 0, NOW_MS) };
    for (int first = 0; first < 2; first++) {
        auto_arena arena = { 0 };
        struct search_results results = { &terms };
        area_search(areas[first], &results, &arena);
        area_search(areas[!first], &results, &arena);
        assert_int_equal(results.count, 1);
        assert_int_equal(found_fix(results.found, &terms).at_ms, NOW_MS);
    }
    area_free(areas[0]);
    area_free(areas[1]);
}

int main(void)
{
    server_use_heap();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_equal_the_oracle_anywhere_on_earth),
        cmocka_unit_test(a_wide_search_reads_only_what_can_answer_it),
        cmocka_unit_test(a_driver_who_is_in_two_areas_is_found_once_at_the_newer_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
