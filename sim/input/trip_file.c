/* Turns each row into a trip, or into a reason to skip it. */
#include "input/trip_file.h"

#include <stdio.h>

#include "input/trip_columns.h"

enum { DURATION_MAX_S = 3 * 3600, DISTANCE_MAX_M = 200 * 1000, PASSENGERS_MAX = 9 };

const struct skip_reason skip_reasons[SKIP_COUNT] = {
    [SKIP_CUT_OFF] = { "cut_off", "cut off by the end of the file" },
    [SKIP_EMPTY] = { "empty", "a time or a coordinate is missing" },
    [SKIP_UNREADABLE] = { "unreadable", "a time or a coordinate cannot be read" },
    [SKIP_NO_POSITION] = { "no_position", "a coordinate is 0, or off the globe" },
    [SKIP_TOO_FAR] = { "too_far", "ends over 200 km away" },
    [SKIP_SAME_PLACE] = { "same_place", "ends where it starts" },
    [SKIP_NO_DURATION] = { "no_duration", "ends no later than it starts" },
    [SKIP_TOO_LONG] = { "too_long", "lasts over 3 hours" },
    [SKIP_OTHER_DAY] = { "other_day", "on another day" },
    [SKIP_OVER_LIMIT] = { "over_limit", "thinned out to meet the limit" },
};

struct reader {
    struct trip_file *file;
    struct trip_columns layout;
    enum date_order order;
    enum trip_use use;
    bool has_clock;
    int request_offset_s; /* like the file's offset, but from the first request that is kept */
    const struct row *row;
    enum skip skip; /* why that row is skipped, if it is */
    char *fault;
};

static const char *reader_cell(const struct reader *reader, enum column column)
{
    return row_cell(reader->row, reader->layout.places[column]);
}

static char *reader_quote(const struct reader *reader, enum column column)
{
    return g_strdup_printf("line %zu: %s is \"%.60s\"", reader->row->line, column_name(column),
                           reader_cell(reader, column));
}

static void reader_reject(struct reader *reader, enum column column)
{
    reader->skip = reader->skip ?: *reader_cell(reader, column) ? SKIP_UNREADABLE : SKIP_EMPTY;
    if (!reader->file->first_bad_cell)
        reader->file->first_bad_cell = reader_quote(reader, column);
}

static double reader_number(struct reader *reader, enum column column)
{
    double number = 0;
    if (!cell_number(reader_cell(reader, column), &number))
        reader_reject(reader, column);
    return number;
}

static int64_t reader_time(struct reader *reader, enum column column)
{
    struct wall_time time = { 0 };
    enum time_verdict verdict = cell_time(reader_cell(reader, column), reader->order, &time);
    if (verdict == TIME_AMBIGUOUS && !reader->fault) {
        g_autofree char *quote = reader_quote(reader, column);
        reader->fault = g_strconcat(quote,
                                    ", which could be more than one date; write it as "
                                    "YYYY-MM-DD, or give --date-order dmy or mdy",
                                    NULL);
    }
    if (verdict != TIME_READ) {
        reader_reject(reader, column);
    } else if (!reader->has_clock) {
        reader->has_clock = true;
        reader->file->offset_s = time.offset_s;
        reader->file->names_offset = time.names_offset;
    }
    return time.seconds - time.offset_s + reader->file->offset_s;
}

/* Drivers type in the passenger count, and often do not, so a bad one means 1 and spoils
 * nothing. */
static int reader_passengers(const struct reader *reader)
{
    double count = 0;
    bool known = cell_number(reader_cell(reader, COLUMN_PASSENGERS), &count);
    return known && count >= 1 && count <= PASSENGERS_MAX ? (int)count : 1;
}

static struct trip_record reader_trip(struct reader *reader)
{
    struct trip_record trip = { .passengers = reader_passengers(reader) };
    trip.pickup_s = reader_time(reader, COLUMN_PICKUP_TIME);
    trip.duration_s = reader_time(reader, COLUMN_DROPOFF_TIME) - trip.pickup_s;
    trip.pickup.lat = reader_number(reader, COLUMN_PICKUP_LAT);
    trip.pickup.lon = reader_number(reader, COLUMN_PICKUP_LON);
    trip.dropoff.lat = reader_number(reader, COLUMN_DROPOFF_LAT);
    trip.dropoff.lon = reader_number(reader, COLUMN_DROPOFF_LON);
    return trip;
}

/* A meter without a fix records 0. */
static bool point_is_recorded(struct point point)
{
    return point_is_valid(point) && point.lat != 0 && point.lon != 0;
}

static enum skip trip_skip_reason(const struct trip_record *trip)
{
    if (!point_is_recorded(trip->pickup) || !point_is_recorded(trip->dropoff))
        return SKIP_NO_POSITION;
    double distance_m = point_distance_m(trip->pickup, trip->dropoff);
    if (distance_m > DISTANCE_MAX_M)
        return SKIP_TOO_FAR;
    if (distance_m == 0)
        return SKIP_SAME_PLACE;
    if (trip->duration_s <= 0)
        return SKIP_NO_DURATION;
    return trip->duration_s > DURATION_MAX_S ? SKIP_TOO_LONG : SKIP_NONE;
}

static bool reader_point(const struct reader *reader, enum column lat, enum column lon,
                         struct point *point)
{
    return cell_number(reader_cell(reader, lat), &point->lat) &&
           cell_number(reader_cell(reader, lon), &point->lon) && point_is_valid(*point);
}

/* Reads the row again for no more than a request needs. Being cut off spoils only its last cell. */
static enum skip reader_request(struct reader *reader, bool cut_off, struct trip_record *trip)
{
    if (cut_off)
        g_ptr_array_remove_index(reader->row->cells, reader->row->cells->len - 1);
    *trip = (struct trip_record){ .passengers = 1 };
    struct wall_time time;
    if (cell_time(reader_cell(reader, COLUMN_PICKUP_TIME), reader->order, &time) != TIME_READ ||
        !reader_point(reader, COLUMN_PICKUP_LAT, COLUMN_PICKUP_LON, &trip->pickup) ||
        !reader_point(reader, COLUMN_DROPOFF_LAT, COLUMN_DROPOFF_LON, &trip->dropoff))
        return SKIP_UNREADABLE;
    if (reader->file->trips->len == 0)
        reader->request_offset_s = time.offset_s;
    trip->pickup_s = time.seconds - time.offset_s + reader->request_offset_s;
    return SKIP_NONE;
}

/* Files that were joined end to end have a header in the middle. */
static bool reader_is_at_header(const struct reader *reader)
{
    const char *cell = reader_cell(reader, COLUMN_PICKUP_TIME);
    return g_ascii_isalpha(*cell) && column_from_title(cell) == COLUMN_PICKUP_TIME;
}

static void reader_take_row(struct reader *reader, bool cut_off)
{
    if (row_width(reader->row) > reader->layout.width) {
        reader->fault = g_strdup_printf(
            "line %zu: has %d values under a header of %d; put quotes around any that holds \"%c\"",
            reader->row->line, row_width(reader->row), reader->layout.width,
            reader->layout.delimiter);
        return;
    }
    reader->skip = cut_off ? SKIP_CUT_OFF : SKIP_NONE;
    struct trip_record trip = cut_off ? (struct trip_record){ 0 } : reader_trip(reader);
    enum skip skip = reader->use == TRIPS_AS_REQUESTS ? reader_request(reader, cut_off, &trip) : reader->skip ?: trip_skip_reason(&trip);
    reader->file->rows++;
    if (skip)
        reader->file->skipped[skip]++;
    else
        g_array_append_val(reader->file->trips, trip);
}

static void reader_learn_order(struct reader *reader, const GArray *rows)
{
    for (size_t i = reader->layout.header + 1; i < rows->len && !reader->order; i++) {
        reader->row = &g_array_index(rows, struct row, i);
        reader->order = cell_date_order(reader_cell(reader, COLUMN_PICKUP_TIME))
                            ?: cell_date_order(reader_cell(reader, COLUMN_DROPOFF_TIME));
    }
}

static void reader_run(struct reader *reader, const char *text)
{
    g_autoptr(GArray) rows = csv_rows_parse(text, reader->layout.delimiter, SIZE_MAX);
    bool ends_mid_line = !strchr("\r\n", text[strlen(text) - 1]);
    reader_learn_order(reader, rows);
    for (size_t i = reader->layout.header + 1; i < rows->len && !reader->fault; i++) {
        reader->row = &g_array_index(rows, struct row, i);
        bool is_short = (int)reader->row->cells->len < reader->layout.width;
        if (!reader_is_at_header(reader))
            reader_take_row(reader, is_short && ends_mid_line && i == rows->len - 1);
    }
}

#define COMPARE(member) ((one->member > other->member) - (one->member < other->member))

/* Compares every member, so that the result does not depend on the order of the rows. */
static int trip_compare(const void *left, const void *right)
{
    const struct trip_record *one = left, *other = right;
    const int orders[] = { COMPARE(pickup_s),   COMPARE(duration_s),  COMPARE(pickup.lat),
                           COMPARE(pickup.lon), COMPARE(dropoff.lat), COMPARE(dropoff.lon) };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(passengers);
}

struct trip_file *trip_file_parse(const char *text, enum date_order order, enum trip_use use,
                                  char **fault)
{
    g_autoptr(TripFile) file = g_new0(struct trip_file, 1);
    file->trips = g_array_new(false, false, sizeof(struct trip_record));
    struct reader reader = { file, .order = order, .use = use };
    reader.fault = trip_columns_find(text, &reader.layout);
    if (!reader.fault)
        reader_run(&reader, text);
    g_array_sort(file->trips, trip_compare);
    *fault = reader.fault;
    return *fault ? NULL : g_steal_pointer(&file);
}

struct trip_file *trip_file_load(const char *path, enum date_order order, enum trip_use use,
                                 char **fault)
{
    g_autofree char *text = csv_file_read(path, fault);
    return text ? trip_file_parse(text, order, use, fault) : NULL;
}

void trip_file_print_skips(const struct trip_file *file)
{
    for (int skip = SKIP_NONE + 1; skip < SKIP_COUNT; skip++)
        if (file->skipped[skip] > 0)
            printf("  %6zu skipped: %s\n", file->skipped[skip], skip_reasons[skip].words);
    if (file->first_bad_cell)
        printf("See %s. Times look like 2016-03-10 07:07:10, coordinates like -73.97.\n",
               file->first_bad_cell);
}

void trip_file_free(struct trip_file *file)
{
    g_array_unref(file->trips);
    g_free(file->first_bad_cell);
    g_free(file);
}
