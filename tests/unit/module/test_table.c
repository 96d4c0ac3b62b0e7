/* Tests the module's hash table while it grows and shrinks. */
#include "unit.h"

#include "heap_server.h"
#include "table.h"

enum { STAYING = 300, PASSING = 20000 };

static struct driver *driver_add(struct table *table, int number)
{
    struct driver *driver = g_malloc0(sizeof *driver + 16);
    g_snprintf(driver->id, 16, "%d", number);
    driver->hash = table_hash(table, driver->id);
    driver->place = number;
    table_add(table, driver);
    return driver;
}

static void driver_remove(struct table *table, struct driver *driver)
{
    assert_ptr_equal(table_find(table, driver->id, driver->hash), driver);
    table_remove(table, driver);
    assert_null(table_find(table, driver->id, driver->hash));
    g_free(driver);
}

/* Returns whether that ended a pass, in which case it has met everybody who stays. */
static bool scan_step(const struct table *table, uint64_t *cursor, bool met[static STAYING])
{
    for (struct driver *at = table_scan(table, cursor); at; at = at->next)
        if (at->place < STAYING)
            met[at->place] = true;
    if (*cursor < TABLE_END)
        return false;
    assert_null(memchr(met, false, STAYING));
    memset(met, false, STAYING);
    *cursor = 0;
    return true;
}

static void a_scan_misses_nobody_while_the_table_changes_size(void **state)
{
    static struct driver *drivers[STAYING + PASSING];
    struct table table;
    table_init(&table);
    size_t smallest = table_bytes(&table), passes = 0;
    for (int i = 0; i < STAYING; i++)
        drivers[i] = driver_add(&table, i);

    bool met[STAYING] = { 0 };
    uint64_t cursor = 0;
    for (int step = 0; step < 4 * PASSING; step++) {
        int number = STAYING + step % PASSING;
        if (step / PASSING % 2 == 0)
            drivers[number] = driver_add(&table, number);
        else
            driver_remove(&table, drivers[number]);
        assert_in_range(table_bytes(&table) / sizeof(void *), table.count - 1, 32 * table.count);
        for (int i = 0; i < 3; i++)
            passes += scan_step(&table, &cursor, met);
    }
    assert_true(passes >= 8);

    for (int i = 0; i < STAYING; i++)
        driver_remove(&table, drivers[i]);
    assert_int_equal(table_bytes(&table), smallest);
    table_clear(&table);
}

/* The figures are the low halves of SipHash-1-3 under a key of zeros. CPython gives the same for
 * hash() of these bytes, with PYTHONHASHSEED=0. */
static void the_hash_is_siphash_under_a_secret_of_each_tables_own(void **state)
{
    const struct table unkeyed = { 0 };
    assert_int_equal(table_hash(&unkeyed, "d-1"), 0xb00d4e94);
    assert_int_equal(table_hash(&unkeyed, "driver-of-24-characters!"), 0xb00dcdba);

    struct table one, other;
    table_init(&one);
    table_init(&other);
    assert_int_not_equal(table_hash(&one, "d-1"), table_hash(&other, "d-1"));
    table_clear(&one);
    table_clear(&other);
}

int main(void)
{
    server_use_heap();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_misses_nobody_while_the_table_changes_size),
        cmocka_unit_test(the_hash_is_siphash_under_a_secret_of_each_tables_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
