/* Tests hash slots against what Redis 7.0 answers to CLUSTER KEYSLOT. */
#include "unit.h"

#include "base/formats/hash_slot.h"

static unsigned slot_of(const char *key)
{
    return key_slot(key, strlen(key));
}

static void keys_go_where_redis_puts_them(void **state)
{
    static const struct {
        const char *key;
        unsigned slot;
    } cases[] = {
        { "", 0 },
        { "123456789", 12739 },
        { "geo:areas", 1553 },
        { "geo:{lisbon}:drivers", 8069 },
        { "geo:{~ez}:work", 10251 },
        { "geo:epoch{0}", 13907 },
        { "geo:home:{são}", 13162 },
        { "a{}{b}", 15033 },
        { "a{{b}}c", 6215 },
        { "a{b}{c}", 3300 },
        { "a}b{c", 13587 },
        { "a{", 14311 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(slot_of(cases[i].key), cases[i].slot);
}

static void a_tag_alone_decides(void **state)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *tag = g_strdup_printf("city-%u", g_rand_int(chance));
        g_autofree char *key = g_strdup_printf("geo:{%s}:%u", tag, g_rand_int(chance));
        assert_int_equal(slot_of(key), slot_of(tag));
    }
}

static void a_key_ends_at_its_length_and_not_at_a_nul(void **state)
{
    assert_int_equal(key_slot("a{b}", 3), slot_of("a{b"));
    assert_int_equal(key_slot("a\0{b}", 5), slot_of("b"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_go_where_redis_puts_them),
        cmocka_unit_test(a_tag_alone_decides),
        cmocka_unit_test(a_key_ends_at_its_length_and_not_at_a_nul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
