/* The widening search, and what any round of the nearest-first policy must keep to. */
#include "unit.h"

#include "core/match.h"

enum { DRIVERS = 12, WAITERS = 16, GRAB_OFFERS_MAX = 5 };

static const char *const drivers[DRIVERS] = { "a", "b", "c", "d", "e", "f",
                                              "g", "h", "i", "j", "k", "l" };

/* `ids` has a letter for each candidate, nearest first. A size of 0 is a direct trip. */
static struct waiter waiter_of(int grab_size, const char *ids, struct candidate *candidates)
{
    for (size_t i = 0; ids[i]; i++)
        candidates[i] = (struct candidate){ drivers[ids[i] - 'a'], .distance_m = (double)i };
    return (struct waiter){
        .dispatch = { grab_size ? DISPATCH_GRAB : DISPATCH_DIRECT,
                      .grab_size = grab_size ? grab_size : 10 },
        .candidates = { candidates, strlen(ids) },
    };
}

static void the_radius_widens_to_its_limit_before_the_search_ends(void **state)
{
    static const struct {
        int64_t radius_m, max_radius_m;
        double searched_s, expected_m;
    } cases[] = {
        { 3000, 15000, 0, 3000 },    { 3000, 15000, 60, 9000 }, { 3000, 15000, 240, 15000 },
        { 3000, 15000, 1e9, 15000 }, { 3000, 3000, 100, 3000 }, { 20000, 15000, 100, 20000 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct waiter waiter = { .dispatch = { .search_s = 300,
                                               .radius_m = cases[i].radius_m,
                                               .max_radius_m = cases[i].max_radius_m },
                                 .searched_s = cases[i].searched_s };
        assert_float_equal(waiter_search(&waiter).radius_m, cases[i].expected_m, 0.01);
    }
}

static void a_search_asks_for_spares_within_what_geo_svc_allows(void **state)
{
    struct waiter waiter = { .dispatch = { DISPATCH_DIRECT, .search_s = 1,
                                           .grab_size = GRAB_SIZE_MAX } };
    assert_int_equal(waiter_search(&waiter).offers, OFFERS_NONE);
    assert_in_range(waiter_search(&waiter).limit, 2, GRAB_SIZE_MAX);
    waiter.dispatch.mode = DISPATCH_GRAB;
    assert_int_equal(waiter_search(&waiter).offers, OFFERS_ROOM);
    assert_in_range(waiter_search(&waiter).limit, GRAB_SIZE_MAX + 1, SEARCH_LIMIT_MAX);
}

static void each_waiter_in_turn_takes_the_nearest_who_are_left(void **state)
{
    static const struct {
        int grab_size;
        const char *candidates, *chosen;
    } round[] = {
        { 0, "abc", "a" }, { 0, "abc", "b" }, { 0, "ba", "" },  { 2, "acde", "cd" },
        { 0, "cde", "e" }, { 0, "", "" },     { 9, "ce", "c" }, { 1, "cd", "c" },
        { 1, "cd", "c" },  { 1, "cd", "c" },  { 1, "cd", "d" },
    };
    struct candidate candidates[WAITERS][DRIVERS];
    struct waiter waiters[WAITERS];
    for (size_t i = 0; i < G_N_ELEMENTS(round); i++)
        waiters[i] = waiter_of(round[i].grab_size, round[i].candidates, candidates[i]);
    match_nearest_first(waiters, G_N_ELEMENTS(round));

    for (size_t i = 0; i < G_N_ELEMENTS(round); i++)
        for (size_t j = 0; j < waiters[i].candidates.count; j++)
            assert_int_equal(candidates[i][j].chosen,
                             strchr(round[i].chosen, round[i].candidates[j]) != NULL);
}

static struct waiter random_waiter(GRand *random, struct candidate *candidates)
{
    char ids[] = "abcdefghijkl";
    for (int i = DRIVERS - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        char id = ids[other];
        ids[other] = ids[i];
        ids[i] = id;
    }
    ids[g_rand_int_range(random, 0, DRIVERS + 1)] = '\0';
    return waiter_of(MAX(0, g_rand_int_range(random, -1, 9)), ids, candidates);
}

struct held {
    int direct, grab;
};

/* A candidate is chosen if, and only if, the trip wants one more and the driver has room. */
static void waiter_verify(const struct waiter *waiter, struct held *held)
{
    bool direct = waiter->dispatch.mode == DISPATCH_DIRECT;
    int64_t wanted = direct ? 1 : waiter->dispatch.grab_size;
    const struct candidate *candidates = waiter->candidates.items;
    for (size_t i = 0; i < waiter->candidates.count; i++) {
        struct held *driver = &held[candidates[i].id[0] - 'a'];
        bool has_room = driver->direct == 0 && driver->grab < (direct ? 1 : GRAB_OFFERS_MAX);
        assert_int_equal(candidates[i].chosen, wanted > 0 && has_room);
        wanted -= candidates[i].chosen;
        *(direct ? &driver->direct : &driver->grab) += candidates[i].chosen;
    }
}

static void no_round_overloads_a_driver_or_passes_over_a_free_one(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        struct candidate candidates[WAITERS][DRIVERS];
        struct waiter waiters[WAITERS];
        for (int i = 0; i < WAITERS; i++)
            waiters[i] = random_waiter(random, candidates[i]);
        match_nearest_first(waiters, WAITERS);

        struct held held[DRIVERS] = { 0 };
        for (int i = 0; i < WAITERS; i++)
            waiter_verify(&waiters[i], held);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_radius_widens_to_its_limit_before_the_search_ends),
        cmocka_unit_test(a_search_asks_for_spares_within_what_geo_svc_allows),
        cmocka_unit_test(each_waiter_in_turn_takes_the_nearest_who_are_left),
        cmocka_unit_test(no_round_overloads_a_driver_or_passes_over_a_free_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
