/* Tests the nearest-driver search against brute force, with an array in the place of Redis. */
#include "unit.h"

#include "core/search/search.h"

enum { FLEET = 150, FRESH_SINCE_MS = 1000 };

struct driver {
    char id[8];
    struct record record;
    struct geohash cell; /* where it is filed */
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

static void fleet_scatter(GRand *random, struct point centre, double reach_m, struct driver *fleet)
{
    for (int i = 0; i < FLEET; i++) {
        struct point point = point_near(random, centre, reach_m);
        fleet[i].record = (struct record){
            { FRESH_SINCE_MS - (i % 17 == 0), FRESH_SINCE_MS - (i % 19 == 0), point },
            { g_rand_int(random) % 32 | (i % 5 ? DRIVER_AVAILABLE : 0), 1,
              g_rand_int(random) % CLASS_COUNT, g_rand_int_range(random, 1, 8),
              g_rand_int(random) % 8, i % 7 < 2 ? 1 + i % 7 : 0 },
        };
        fleet[i].cell = geohash_encode(point, i % 3 ? BUCKET_FINE : BUCKET_FINEST);
        fleet[i].cell.bits -= i % 3 ? 0 : fleet[i].cell.bits % FINEST_CELLS;
        g_snprintf(fleet[i].id, sizeof fleet[i].id, "%d", i);
    }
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
        .needs = { picky * g_rand_int(random) % 32, 1 + picky * g_rand_int(random) % 5,
                   picky * g_rand_int(random) % 4 },
        .offers = (int)(picky * g_rand_int(random) % 3),
        .excluded = { excluded, G_N_ELEMENTS(excluded) },
        .blurred = g_rand_boolean(random),
    };
}

static bool oracle_admits(const struct driver *driver, const struct search_terms *terms)
{
    const struct driver_state *state = &driver->record.state;
    if (MIN(driver->record.fix.at_ms, driver->record.fix.arrived_ms) < FRESH_SINCE_MS ||
        strcmp(driver->id, "1") == 0 || strcmp(driver->id, "22") == 0)
        return false;
    if ((terms->offers == OFFERS_ROOM && state->flags & DRIVER_RESERVED) ||
        (terms->offers == OFFERS_NONE && state->flags & DRIVER_OFFERED))
        return false;
    return state->flags & DRIVER_AVAILABLE && state->carrying == terms->joining &&
           state->seats >= terms->needs.seats &&
           (terms->needs.classes == 0 || terms->needs.classes >> state->class & 1) &&
           (terms->needs.features & ~state->features) == 0;
}

static int found_compare(const void *one, const void *other)
{
    const struct found *a = one;
    const struct found *b = other;
    return a->distance_m == b->distance_m  ? strcmp(a->id, b->id)
           : a->distance_m < b->distance_m ? -1
                                           : 1;
}

static size_t oracle_search(const struct driver *fleet, const struct search_terms *terms,
                            struct found *found)
{
    size_t count = 0;
    for (const struct driver *driver = fleet; driver < fleet + FLEET; driver++) {
        struct point point = driver->record.fix.point;
        point = terms->blurred ? geohash_centre(geohash_encode(point, 7)) : point;
        found[count] = (struct found){ .fix.point = point,
                                       .distance_m = point_distance_m(terms->point, point) };
        g_strlcpy(found[count].id, driver->id, sizeof found[count].id);
        count += oracle_admits(driver, terms) && found[count].distance_m <= terms->radius_m;
    }
    qsort(found, count, sizeof *found, found_compare);
    return MIN(count, (size_t)terms->limit);
}

static bool driver_is_in(const struct driver *driver, struct geohash cell)
{
    return driver->cell.precision >= cell.precision &&
           geohash_ancestor(driver->cell, cell.precision).bits == cell.bits;
}

static void bucket_read(struct search *search, const struct driver *fleet, struct geohash cell)
{
    assert_in_range(cell.precision, BUCKET_COARSEST, BUCKET_FINEST);
    bool named[GEOHASH_CHILDREN] = { 0 };
    bool is_crowded = false;
    for (const struct driver *driver = fleet; driver < fleet + FLEET; driver++) {
        if (!driver_is_in(driver, cell))
            continue;
        if (cell.precision == driver->cell.precision) {
            search_consider(search, driver->id, &driver->record);
        } else if (cell.precision == BUCKET_FINE) {
            is_crowded = true;
        } else {
            struct geohash part = geohash_ancestor(driver->cell, cell.precision + 1);
            if (!named[part.bits % GEOHASH_CHILDREN])
                search_add_cell(search, part);
            named[part.bits % GEOHASH_CHILDREN] = true;
        }
    }
    if (is_crowded)
        search_add_parts(search, cell);
}

/* Returns how many cells it read. */
static size_t search_run(struct search *search, const struct driver *fleet)
{
    struct geohash cells[SEARCH_CELLS_MAX];
    size_t read = 0;
    for (size_t count; (count = search_next_cells(search, cells)); read += count)
        for (size_t i = 0; i < count; i++)
            bucket_read(search, fleet, cells[i]);
    return read;
}

static size_t assert_exact(const struct driver *fleet, const struct search_terms *terms)
{
    struct found expected[FLEET];
    struct search *search = search_new(terms, FRESH_SINCE_MS);
    search_run(search, fleet);
    size_t count = 0;
    const struct found *found = search_results(search, &count);
    assert_int_equal(count, oracle_search(fleet, terms, expected));
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(found_compare(&found[i], &expected[i]), 0);
        assert_memory_equal(&found[i].fix.point, &expected[i].fix.point, sizeof(struct point));
    }
    search_free(search);
    return count;
}

static void results_equal_the_oracle_anywhere_on_earth(void **state)
{
    static const struct {
        struct point centre;
        double reach_m;
        int searches;
    } places[] = {
        { { 40.75, -73.98 }, 50000, 150 }, { { 40.75, -73.98 }, 1500, 150 },
        { { 0, 0 }, 50000, 100 },          { { 51.4779, 0 }, 5000, 100 },
        { { -16.8, 180 }, 50000, 100 },    { { 0, -180 }, 2000, 100 },
        { { 85, 179.9 }, 50000, 30 },      { { 90, 0 }, 8000, 6 },
        { { -89.99, 180 }, 8000, 6 },
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        struct driver fleet[FLEET];
        fleet_scatter(random, places[i].centre, places[i].reach_m, fleet);
        size_t found = 0;
        for (int j = 0; j < places[i].searches; j++) {
            struct search_terms terms = random_terms(random, places[i].centre, places[i].reach_m);
            found += assert_exact(fleet, &terms);
        }
        assert_true(found > (size_t)places[i].searches);
    }
}

static void a_wide_search_stops_at_a_near_driver(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const struct search_terms terms = { { 40.75, -73.98 }, 50000, .limit = 3 };
    struct driver fleet[FLEET];
    fleet_scatter(random, terms.point, 3000, fleet);
    struct search *search = search_new(&terms, FRESH_SINCE_MS);
    assert_in_range(search_run(search, fleet), 1, 9);
    search_free(search);
}

static void a_driver_who_is_read_twice_is_found_once_at_the_newer_fix(void **state)
{
    const struct search_terms terms = { { 10, 10 }, 5000, .limit = 5 };
    const struct record records[] = { { { 2000, 2000, { 10.001, 10 } }, default_state },
                                      { { 3000, 3000, { 10.002, 10 } }, default_state } };
    for (int first = 0; first < 2; first++) {
        struct search *search = search_new(&terms, FRESH_SINCE_MS);
        search_consider(search, "a", &records[first]);
        search_consider(search, "a", &records[!first]);
        size_t count = 0;
        assert_int_equal(search_results(search, &count)->fix.at_ms, 3000);
        assert_int_equal(count, 1);
        search_free(search);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_equal_the_oracle_anywhere_on_earth),
        cmocka_unit_test(a_wide_search_stops_at_a_near_driver),
        cmocka_unit_test(a_driver_who_is_read_twice_is_found_once_at_the_newer_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
