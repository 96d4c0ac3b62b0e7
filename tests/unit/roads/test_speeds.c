/* Learned speeds, stored and read again, whole or damaged. */
#include "unit.h"

#include "roads/speeds/speeds.h"

static const struct moment noon = { 1772452800, 12 * HOUR_S };

/* Its terms for noon, and its trend, each make drives slower. */
static struct speeds *speeds_sample(void)
{
    struct speeds *speeds = speeds_open(NULL);
    struct term_share terms[TIME_TERMS];
    moment_terms(noon, terms);
    for (int i = 0; i < TIME_TERMS; i++)
        speeds_add(speeds, (struct term){ terms[i].key, 0.1f, (float)i });
    speeds->recent = (struct recent_trend){ noon.unix_s, 0.2f, 1e-4f, 1, false, { 1, 2, 3, 4, 5 } };
    return speeds;
}

static GBytes *sample_pack(void)
{
    struct speeds *speeds = speeds_sample();
    GBytes *layer = speeds_pack(speeds);
    speeds_free(speeds);
    return layer;
}

static void assert_teaches_nothing(GBytes *layer)
{
    struct speeds *speeds = speeds_open(layer);
    assert_int_equal(speeds->terms->len, 0);
    assert_true(speeds_time_factor(speeds, noon) == 1);
    speeds_free(speeds);
}

static void speeds_are_read_as_they_were_stored(void **state)
{
    g_autoptr(GBytes) layer = sample_pack();
    struct speeds *stored = speeds_sample(), *read = speeds_open(layer);
    assert_int_equal(read->terms->len, TIME_TERMS);
    for (int i = 0; i < TIME_TERMS; i++) {
        const struct term *term = &g_array_index(stored->terms, struct term, i);
        assert_memory_equal(speeds_find(read, term->key), term, sizeof *term);
    }
    assert_memory_equal(&read->recent, &stored->recent, sizeof read->recent);
    assert_float_equal(speeds_time_factor(read, noon), exp(4 * 0.1 + 0.2), 1e-5);
    speeds_free(stored);
    speeds_free(read);
}

static void no_speeds_can_be_stored_too(void **state)
{
    struct speeds *speeds = speeds_open(NULL);
    g_autoptr(GBytes) layer = speeds_pack(speeds);
    assert_teaches_nothing(layer);
    speeds_free(speeds);
}

static void a_layer_that_is_cut_off_is_refused(void **state)
{
    g_autoptr(GBytes) layer = sample_pack();
    for (size_t size = 0; size < g_bytes_get_size(layer); size++) {
        g_autoptr(GBytes) part = g_bytes_new(g_bytes_get_data(layer, NULL), size);
        assert_teaches_nothing(part);
    }
}

static void random_bytes_are_refused(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        uint8_t bytes[250];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = g_rand_int(random);
        g_autoptr(GBytes) layer = g_bytes_new(bytes, g_rand_int_range(random, 1, sizeof bytes));
        assert_teaches_nothing(layer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speeds_are_read_as_they_were_stored),
        cmocka_unit_test(no_speeds_can_be_stored_too),
        cmocka_unit_test(a_layer_that_is_cut_off_is_refused),
        cmocka_unit_test(random_bytes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
