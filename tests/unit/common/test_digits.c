/* Tests the quick reading of numbers against the C library's. */
#include "unit.h"

#include "base/formats/digits.h"

static void check(const char *text)
{
    double ours = decimal_read(text, strlen(text)), theirs = g_ascii_strtod(text, NULL);
    assert_memory_equal(&ours, &theirs, sizeof ours);
}

static void odd_numbers_are_read_exactly(void **state)
{
    static const char *const texts[] = {
        "0",
        "-0",
        "-0.0",
        "0.1",
        "1e3",
        "-1.5E-3",
        "1e999",
        "999999999999999",
        "9007199254740993",
        "0.0000000000001",
        "10.800000000000001",
        "123456789012345678901234567890",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        check(texts[i]);
    assert_true(decimal_read("12.56", 4) == 12.5);
}

static void any_decimal_is_read_exactly(void **state)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int i = 0; i < 100000; i++) {
        double number =
            g_rand_double_range(chance, -1, 1) * pow(10, g_rand_int_range(chance, 0, 17));
        g_autofree char *text = g_strdup_printf("%.*f", g_rand_int_range(chance, 0, 17), number);
        check(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_numbers_are_read_exactly),
        cmocka_unit_test(any_decimal_is_read_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
