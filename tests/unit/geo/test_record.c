/* Tests that a driver's record reads back as it was packed. */
#include "unit.h"

#include "core/drivers/record.h"

static void record_pack(const struct record *record, char bytes[static RECORD_SIZE])
{
    fix_pack(&record->fix, bytes);
    state_pack(&record->state, bytes + FIX_SIZE);
}

static struct record random_record(GRand *random)
{
    struct point point = { g_rand_double_range(random, -91, 91),
                           g_rand_double_range(random, -182, 182) };
    point = (struct point){ CLAMP(point.lat, -90, 90), CLAMP(point.lon, -180, 180) };
    assert_true(point_distance_m(point, point_as_stored(point)) < 0.01);
    return (struct record){
        { (int64_t)g_rand_int(random) * 65535, (int64_t)g_rand_int(random) * 65535,
          point_as_stored(point), g_rand_boolean(random) ? g_rand_int(random) % 360 : NO_HEADING,
          g_rand_int(random) % 16000 },
        { g_rand_int(random), (int64_t)g_rand_int(random) * 65535, g_rand_int(random) % 16,
          g_rand_int(random), g_rand_int(random), g_rand_int(random) % 16 },
    };
}

static void a_record_reads_back(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        struct record in = random_record(random);
        struct record out;
        char bytes[RECORD_SIZE];
        record_pack(&in, bytes);
        assert_true(record_unpack(bytes, sizeof bytes, &out));
        assert_true(out.fix.at_ms == in.fix.at_ms && out.fix.arrived_ms == in.fix.arrived_ms);
        assert_true(out.fix.point.lat == in.fix.point.lat && out.fix.point.lon == in.fix.point.lon);
        assert_int_equal(out.fix.heading_deg, in.fix.heading_deg);
        assert_in_range(out.fix.accuracy_m, in.fix.accuracy_m,
                        in.fix.accuracy_m + 2 * sqrt(in.fix.accuracy_m) + 1);
        assert_true(out.state.flags == in.state.flags && out.state.version == in.state.version);
        assert_true(out.state.class == in.state.class && out.state.seats == in.state.seats);
        assert_int_equal(out.state.features, in.state.features);
        assert_int_equal(out.state.carrying, in.state.carrying);
    }
}

/* Homes and saved areas hold these bytes. */
static void the_layout_stays_as_it_is(void **state)
{
    const struct record record = { { 0x060504030201, 0x0c0b0a090807, { 0.0000001, -0.0000002 }, 3 },
                                   { DRIVER_SETTLED | DRIVER_HAS_WORK, 0x161514131211, 1, 4, 5,
                                     2 } };
    char bytes[RECORD_SIZE];
    record_pack(&record, bytes);
    assert_memory_equal(bytes, "\1\2\3\4\5\6\7\10\11\12\13\14\1\0\0\0\376\377\377\377\3\0",
                        FIX_SIZE);
    assert_memory_equal(bytes + FIX_SIZE, "\x05\x11\x12\x13\x14\x15\x16\x21\4\5\0", STATE_SIZE);
}

static void bytes_of_another_length_are_no_record(void **state)
{
    const char bytes[RECORD_SIZE + 1] = { 0 };
    assert_false(record_unpack(NULL, 0, &(struct record){ 0 }));
    assert_false(record_unpack(bytes, RECORD_SIZE - 1, &(struct record){ 0 }));
    assert_false(record_unpack(bytes, RECORD_SIZE + 1, &(struct record){ 0 }));
}

static void a_fix_is_fresh_only_if_both_its_times_are(void **state)
{
    assert_true(fix_is_fresh(&(struct fix){ 100, 100 }, 100));
    assert_false(fix_is_fresh(&(struct fix){ 99, 200 }, 100));
    assert_false(fix_is_fresh(&(struct fix){ 200, 99 }, 100));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_reads_back),
        cmocka_unit_test(the_layout_stays_as_it_is),
        cmocka_unit_test(bytes_of_another_length_are_no_record),
        cmocka_unit_test(a_fix_is_fresh_only_if_both_its_times_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
