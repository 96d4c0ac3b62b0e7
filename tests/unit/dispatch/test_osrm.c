/* The leg cache packs legs into OSRM's tables, and OSRM's replies are believed only if they are
 * possible. */
#include "unit.h"

#include "api/json.h"
#include "travel/core/osrm_protocol.h"

static double time_s(struct leg_cache *cache, struct point from, struct point to)
{
    return cache->travel.time_s(&cache->travel, (struct place){ from }, (struct place){ to });
}

/* A made-up road time that differs by direction, and from the estimate. */
static double true_s(struct point from, struct point to)
{
    return from.lat * 1000 + to.lon;
}

static void tables_answer(struct leg_cache *cache, size_t size)
{
    for (size_t t = 0; t < cache->table_count; t++) {
        struct travel_table *table = &cache->tables[t];
        assert_in_range(table->source_count + table->destination_count, 2, size);
        double *cell = table->durations_s;
        for (size_t i = 0; i < table->source_count; i++)
            for (size_t j = 0; j < table->destination_count; j++)
                *cell++ = true_s(table->sources[i], table->destinations[j]);
    }
}

static struct point corner(int row, int column)
{
    return (struct point){ 40 + row * 0.001, 10 + column * 0.001 };
}

/* Asks for the legs from the nine cars around each rider of a square. Returns how many answers were
 * the true times. */
static size_t square_ask(struct leg_cache *cache, int side)
{
    size_t right = 0;
    for (int rider = 0; rider < side * side; rider++)
        for (int car = 0; car < 9; car++) {
            struct point from = corner(2 * (rider / side + car / 3), 2 * (rider % side + car % 3));
            struct point to = corner(2 * (rider / side) + 1, 2 * (rider % side) + 1);
            double answer_s = time_s(cache, from, to);
            right += answer_s == true_s(from, to);
            assert_true(answer_s == true_s(from, to) ||
                        answer_s == travel_estimate(from, to).duration_s);
        }
    return right;
}

static void wanted_legs_are_packed_and_found_again(void **state)
{
    static const struct {
        int side;
        size_t size, tables_max;
        bool all_fit;
    } cases[] = { { 1, 100, 1, true },   { 3, 2, 81, true },
                  { 20, 100, 16, true }, { 50, 100, 90, true },
                  { 70, 250, 60, true }, { 80, 100, TRAVEL_TABLES_MAX, false } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct leg_cache *cache = leg_cache_new();
        assert_int_equal(square_ask(cache, cases[i].side), 0);
        leg_cache_add_tables(cache, cases[i].size);
        size_t tables = cache->table_count;
        assert_in_range(tables, 1, cases[i].tables_max);

        /* A table that went unanswered is not asked for twice. */
        assert_int_equal(square_ask(cache, cases[i].side), 0);
        leg_cache_add_tables(cache, cases[i].size);
        assert_int_equal(cache->table_count, tables);

        tables_answer(cache, cases[i].size);
        cache->estimated_count = 0;
        size_t right = square_ask(cache, cases[i].side);
        assert_int_equal(right, cache->known_count);
        assert_int_equal(cache->estimated_count == 0, cases[i].all_fit);
        leg_cache_free(cache);
    }
}

static void a_later_run_asks_both_ways_for_what_is_new(void **state)
{
    struct leg_cache *cache = leg_cache_new();
    struct point a = corner(0, 0), b = corner(0, 1), c = corner(1, 0), d = corner(1, 1);
    assert_true(time_s(cache, a, a) == 0);
    time_s(cache, a, b);
    time_s(cache, c, d);
    leg_cache_add_tables(cache, 100);
    tables_answer(cache, 4);
    assert_true(time_s(cache, a, d) == true_s(a, d));
    time_s(cache, b, a);
    leg_cache_add_tables(cache, 100);
    tables_answer(cache, 4);
    assert_true(time_s(cache, b, a) == true_s(b, a));

    g_autofree char *path = osrm_table_path(&cache->tables[1]);
    assert_string_equal(path, "/table/v1/driving/10.001000,40.000000;10.000000,40.000000;"
                              "10.000000,40.000000;10.001000,40.000000"
                              "?generate_hints=false&sources=0;1&destinations=2;3");
    cache->tables[1].durations_s[0] = INFINITY;
    assert_in_range(llround(time_s(cache, b, a)), 3600, 3700);
    leg_cache_free(cache);
}

static json_t *reply_of(struct arena *arena, const char *text)
{
    char *quoted = g_strdelimit(arena_printf(arena, "%s", text), "'", '"');
    return json_keep(arena, json_loads(quoted, 0, NULL));
}

#define HERE "{'location': [10, 40]}"
#define THERE "{'location': [10, 40.01]}"
#define FAR "{'location': [10, 40.02]}"
#define ROUTE(end, figures) \
    "{'code': 'Ok', 'waypoints': [" HERE ", " end "], 'routes': [{" figures "}]}"
#define TABLE(end, durations)                                                     \
    "{'code': 'Ok', 'sources': [" HERE "], 'destinations': [" THERE ", " end "]," \
    "'durations': " durations "}"

static const struct point here = { 40, 10 }, there = { 40.01, 10 };

static void a_route_is_believed_only_if_it_can_be(void **state)
{
    static const struct {
        int status;
        const char *reply;
        bool sound;
        double duration_s;
    } cases[] = {
        { 200, ROUTE(THERE, "'distance': 1500, 'duration': 99.5"), true, 99.5 },
        { 200, ROUTE(FAR, "'distance': 2500, 'duration': 200"), true },
        { 400, "{'code': 'NoRoute'}", true },
        { 400, "{'code': 'NoSegment'}", true },
        { 400, "{'code': 'InvalidQuery'}" },
        { 500, ROUTE(THERE, "'distance': 1500, 'duration': 99.5") },
        { 200, ROUTE(THERE, "'distance': 500, 'duration': 99") },
        { 200, ROUTE(THERE, "'distance': 1e9, 'duration': 99") },
        { 200, ROUTE(THERE, "'distance': 1500, 'duration': 0") },
        { 200, ROUTE(THERE, "'distance': 1500, 'duration': 1e9") },
        { 200, ROUTE(THERE, "'distance': 1500, 'duration': '99'") },
        { 200, ROUTE("{'location': [10, 400]}", "'distance': 1500, 'duration': 99") },
        { 200, ROUTE("null", "'distance': 1500, 'duration': 99") },
        { 200, "{'code': 'Ok', 'waypoints': [" HERE ", " THERE "]}" },
        { 200, "[]" },
        { 200, "<html>" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        auto_arena arena = { 0 };
        struct leg leg = { 0 };
        const json_t *reply = reply_of(&arena, cases[i].reply);
        assert_int_equal(!osrm_route_read(cases[i].status, reply, here, there, &leg),
                         cases[i].sound);
        assert_true(leg.duration_s == cases[i].duration_s);
    }
}

static void a_table_keeps_the_times_that_can_be(void **state)
{
    static const struct {
        const char *reply;
        bool sound;
        const char *durations;
    } cases[] = {
        { TABLE(THERE, "[[90, 91.5]]"), true, "90 91.5" },
        { TABLE(THERE, "[[90, null]]"), true, "90 inf" },
        { TABLE(THERE, "[[90, -1]]"), true, "90 nan" },
        { TABLE(FAR, "[[90, 200]]"), true, "90 nan" },
        { "{'code': 'NoTable'}", true, "nan nan" },
        { TABLE(THERE, "[[0, 'soon']]"), false, "nan nan" },
        { TABLE(THERE, "[[90], [90]]"), false, "nan nan" },
        { TABLE(THERE, "[90, 90]"), false, "nan nan" },
        { TABLE(THERE ", " THERE, "[[90, 90]]"), false, "nan nan" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        auto_arena arena = { 0 };
        struct travel_table table = { (struct point[]){ here }, (struct point[]){ there, there }, 1,
                                      2, g_memdup2((double[]){ NAN, NAN }, 2 * sizeof(double)) };
        assert_int_equal(!osrm_table_read(200, reply_of(&arena, cases[i].reply), &table),
                         cases[i].sound);
        assert_string_equal(
            arena_printf(&arena, "%g %g", table.durations_s[0], table.durations_s[1]),
            cases[i].durations);
        g_free(table.durations_s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wanted_legs_are_packed_and_found_again),
        cmocka_unit_test(a_later_run_asks_both_ways_for_what_is_new),
        cmocka_unit_test(a_route_is_believed_only_if_it_can_be),
        cmocka_unit_test(a_table_keeps_the_times_that_can_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
