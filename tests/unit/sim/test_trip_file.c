/* The trip reader on one small file, as it is written cleanly and as people save it. */
#include "unit.h"

#include "input/trip_filter.h"

#define HEADER "pickup_datetime,dropoff_datetime,pickup_lat,pickup_lon,dropoff_lat,dropoff_lon"
#define TIMES "2024-05-06 13:00:00,2024-05-06 13:10:00"
#define PLACES "42.01,-30.01,42.02,-30.02"
#define ROW TIMES "," PLACES

/* 2024-05-06 13:00:00 */
enum { PICKUP_S = 1715000400 };

static struct trip_file *parse(const char *text, enum date_order order)
{
    g_autofree char *fault = NULL;
    struct trip_file *file = trip_file_parse(text, order, TRIPS_AS_RECORDED, &fault);
    if (!file)
        fail_msg("%s, in:\n%s", fault, text);
    return file;
}

static void assert_reads_as_row(const char *text, enum date_order order)
{
    g_autoptr(TripFile) file = parse(text, order);
    if (file->rows != 1 || file->trips->len != 1)
        fail_msg("kept %u of %zu rows of:\n%s", file->trips->len, file->rows, text);
    const struct trip_record *trip = trip_file_at(file, 0);
    assert_int_equal(trip->pickup_s, PICKUP_S);
    assert_int_equal(trip->duration_s, 600);
    assert_true(trip->pickup.lat == 42.01 && trip->pickup.lon == -30.01);
    assert_true(trip->dropoff.lat == 42.02 && trip->dropoff.lon == -30.02);
    assert_int_equal(trip->passengers, 1);
}

static void the_way_a_file_is_saved_changes_nothing(void **state)
{
    static const char *const texts[] = {
        HEADER "\n" ROW,
        "\xEF\xBB\xBF" HEADER "\r\n" ROW "\r\n",
        HEADER "\r" ROW "\r",
        "Trips, May\n\n" HEADER "\n,,,,,\n" ROW "\n\n" HEADER "\n",
        "note," HEADER ",,\n\"caf\xE9, \"\"two\"\"\nlines\"," ROW ",,\n",
        HEADER ",passenger_count\n" ROW ",\n",
        "sep=;\nTPEP_Pickup_DateTime;Drop-off time;Pickup Latitude;pickup "
        "lng;dropoffLat;dropoffLong\n"
        "06.05.2024 13:00;06.05.2024 13:10;42,01;-30,01;42,02;\u221230,02\n",
        ("dropoff_lon\tdropoff_lat\tpickup_lon\tpickup_lat\tdropoff_time\tpickup_time\n"
         " -30.02\t\"42,02\"\t-30.01\t42.01\u00a0\t2024-05-06 13:10\t2024-05-06 13:00\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_reads_as_row(texts[i], ORDER_UNKNOWN);
}

static void a_time_has_many_spellings(void **state)
{
    static const char *const spellings[] = {
        "2024-05-06T13:00:00Z",
        "2024-05-06 13:00:00.000 +00:00",
        "2024/5/6 13:00",
        "6 May 2024 1:00 pm",
        "Monday, May 6, 2024 1:00:00 PM",
        "06-May-24 13:00",
        "6.5.2024, 13.00",
        "45418.5416666667",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        struct wall_time time = { 0 };
        assert_int_equal(cell_time(spellings[i], ORDER_UNKNOWN, &time), TIME_READ);
        assert_int_equal(time.seconds, PICKUP_S);
    }
}

static void times_are_put_on_the_clock_of_the_first(void **state)
{
    assert_reads_as_row(HEADER "\n2024-05-06T13:00-05:00,2024-05-06T14:10-04:00," PLACES, 0);
}

static void the_order_of_a_date_is_given_or_proved_by_another_row(void **state)
{
    assert_reads_as_row(HEADER "\n06/05/2024 13:00,06/05/2024 13:10," PLACES, ORDER_DAY_FIRST);
    assert_reads_as_row(HEADER "\n5/6/24 13:00,5/6/24 13:10," PLACES, ORDER_MONTH_FIRST);
    g_autoptr(TripFile) file = parse(HEADER "\n5/6/2024 13:00,5/6/2024 13:10," PLACES
                                            "\n5/13/2024 13:00,5/13/2024 13:10," PLACES,
                                     ORDER_UNKNOWN);
    assert_int_equal(trip_file_at(file, 0)->pickup_s, PICKUP_S);
}

static void a_doubtful_file_is_refused_with_the_line_and_the_fix(void **state)
{
    static const struct {
        const char *text, *fault;
    } cases[] = {
        { "", "has no header*" },
        { ROW, "has no header*" },
        { "Title\npickup_time,dropoff_time\n", "line 2: *no pickup_latitude*" },
        { HEADER ",Pickup Latitude\n", "line 1: two columns are pickup_latitude*" },
        { HEADER "\r\n\r\n06/05/2024 13:00,06/05/2024 13:10," PLACES,
          "line 3: pickup_datetime is \"06/05/2024 13:00\"*--date-order*" },
        { HEADER "\n24/05/06 13:00,24/05/06 13:10," PLACES, "line 2: *--date-order*" },
        { HEADER "\n" TIMES ",42,01,-30,01,42,02,-30,02", "line 2: has 10 values*quotes*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *fault = NULL;
        assert_null(trip_file_parse(cases[i].text, ORDER_UNKNOWN, TRIPS_AS_RECORDED, &fault));
        if (!g_pattern_match_simple(cases[i].fault, fault))
            fail_msg("\"%s\" is not \"%s\"", fault, cases[i].fault);
    }
}

static void a_bad_row_is_counted_under_its_reason(void **state)
{
    static const char *const rows[] = {
        [SKIP_CUT_OFF] = TIMES ",42.01,-30.0",
        [SKIP_EMPTY] = TIMES ",42.01,-30.01,,",
        [SKIP_UNREADABLE] = "2024-02-30 13:00,2024-02-30 13:10," PLACES,
        [SKIP_NO_POSITION] = TIMES ",0,0,42.02,-30.02",
        [SKIP_TOO_FAR] = TIMES ",42.01,-30.01,-30.02,42.02",
        [SKIP_SAME_PLACE] = TIMES ",42.01,-30.01,42.01,-30.01",
        [SKIP_NO_DURATION] = "2024-05-06 13:00,2024-05-06 13:00," PLACES,
        [SKIP_TOO_LONG] = "2024-05-06 13:00,2024-05-07 12:59," PLACES,
    };
    for (size_t skip = SKIP_CUT_OFF; skip < G_N_ELEMENTS(rows); skip++) {
        g_autofree char *text = g_strconcat(HEADER "\n" ROW "\n", rows[skip], NULL);
        g_autoptr(TripFile) file = parse(text, ORDER_UNKNOWN);
        assert_int_equal(file->rows, 2);
        assert_int_equal(file->trips->len, 1);
        assert_int_equal(file->skipped[skip], 1);
    }
}

static void the_busiest_day_is_sorted_and_thinned_evenly(void **state)
{
    g_autoptr(GString) text = g_string_new(HEADER "\n2024-05-01 09:00,2024-05-01 09:10," PLACES);
    for (int minute = 9; minute >= 0; minute--)
        g_string_append_printf(text, "\n2024-05-06 13:0%d,2024-05-06 13:30," PLACES, minute);
    g_autoptr(TripFile) file = parse(text->str, ORDER_UNKNOWN);
    trip_file_keep_day(file, trip_file_busiest_day(file));
    trip_file_thin(file, 5);
    assert_int_equal(file->skipped[SKIP_OTHER_DAY], 1);
    assert_int_equal(file->skipped[SKIP_OVER_LIMIT], 5);
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(trip_file_at(file, i)->pickup_s, PICKUP_S + 120 * i);
}

static void both_public_files_are_read(void **state)
{
    static const struct {
        const char *name;
        size_t rows, cut_off;
    } cases[] = {
        { "trips/nyc_yellow_2016-03-10_0707-0828.csv", 15242, 1 },
        { "trips/nyc_yellow_2015-01-15_day_sample.csv", 9999, 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = unit_data_path(cases[i].name);
        g_autofree char *fault = NULL;
        g_autoptr(TripFile) file = trip_file_load(path, ORDER_UNKNOWN, TRIPS_AS_RECORDED, &fault);
        assert_non_null(file);
        assert_null(file->first_bad_cell);
        assert_int_equal(file->rows, cases[i].rows);
        assert_int_equal(file->skipped[SKIP_CUT_OFF], cases[i].cut_off);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_way_a_file_is_saved_changes_nothing),
        cmocka_unit_test(a_time_has_many_spellings),
        cmocka_unit_test(times_are_put_on_the_clock_of_the_first),
        cmocka_unit_test(the_order_of_a_date_is_given_or_proved_by_another_row),
        cmocka_unit_test(a_doubtful_file_is_refused_with_the_line_and_the_fix),
        cmocka_unit_test(a_bad_row_is_counted_under_its_reason),
        cmocka_unit_test(the_busiest_day_is_sorted_and_thinned_evenly),
        cmocka_unit_test(both_public_files_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
