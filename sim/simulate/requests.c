/* Lets the trip reader judge the file as a whole, and then reads its rows less fussily. */
#include "simulate/requests.h"

#include "records/layout.h"

struct reader {
    struct layout layout;
    enum date_order order;
    GArray *trips;
    int offset_s; /* of the first time read, on whose clock all the others are put */
};

static const char *reader_cell(const struct reader *reader, const struct row *row,
                               enum column column)
{
    return row_cell(row, reader->layout.places[column]);
}

static bool reader_point(const struct reader *reader, const struct row *row, enum column lat,
                         enum column lon, struct point *point)
{
    return cell_number(reader_cell(reader, row, lat), &point->lat) &&
           cell_number(reader_cell(reader, row, lon), &point->lon) && point_is_valid(*point);
}

static void reader_take_row(struct reader *reader, const struct row *row)
{
    struct trip_record trip = { .passengers = 1 };
    struct wall_time time;
    if (cell_time(reader_cell(reader, row, COLUMN_PICKUP_TIME), reader->order, &time) !=
            TIME_READ ||
        !reader_point(reader, row, COLUMN_PICKUP_LAT, COLUMN_PICKUP_LON, &trip.pickup) ||
        !reader_point(reader, row, COLUMN_DROPOFF_LAT, COLUMN_DROPOFF_LON, &trip.dropoff))
        return;
    if (reader->trips->len == 0)
        reader->offset_s = time.offset_s;
    trip.pickup_s = time.seconds - time.offset_s + reader->offset_s;
    g_array_append_val(reader->trips, trip);
}

static void reader_run(struct reader *reader, const char *text, bool cut_off)
{
    g_autoptr(GArray) sheet = sheet_read(text, reader->layout.delimiter, SIZE_MAX);
    const struct row *rows = &g_array_index(sheet, struct row, 0);
    if (cut_off) { /* which spoils only the cell that the file ends in */
        GPtrArray *cells = rows[sheet->len - 1].cells;
        g_ptr_array_remove_index(cells, cells->len - 1);
    }
    for (size_t i = reader->layout.header + 1; i < sheet->len && !reader->order; i++)
        reader->order = cell_date_order(reader_cell(reader, &rows[i], COLUMN_PICKUP_TIME))
                            ?: cell_date_order(reader_cell(reader, &rows[i], COLUMN_DROPOFF_TIME));
    for (size_t i = reader->layout.header + 1; i < sheet->len; i++)
        reader_take_row(reader, &rows[i]);
}

/* A total order, so that the order of the rows leaves no trace. */
static int request_compare(const void *left, const void *right)
{
    const struct trip_record *one = left, *other = right;
    const double gaps[] = { (double)(one->pickup_s - other->pickup_s),
                            one->pickup.lat - other->pickup.lat,
                            one->pickup.lon - other->pickup.lon,
                            one->dropoff.lat - other->dropoff.lat,
                            one->dropoff.lon - other->dropoff.lon };
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++)
        if (gaps[i] != 0)
            return gaps[i] < 0 ? -1 : 1;
    return 0;
}

struct trip_file *requests_load(const char *path, enum date_order order, char **fault)
{
    g_autoptr(TripFile) file = trip_file_load(path, order, fault);
    if (!file)
        return NULL;
    struct reader reader = { .order = order, .trips = g_array_set_size(file->trips, 0) };
    g_autofree char *text = NULL;
    *fault = g_file_get_contents(path, &text, NULL, NULL) && *text
                 ? layout_find(text, &reader.layout)
                 : g_strdup("cannot be read twice; give a file, not a pipe");
    if (*fault)
        return NULL;
    reader_run(&reader, text, file->skipped[SKIP_CUT_OFF] > 0);
    g_array_sort(file->trips, request_compare);
    memset(file->skipped, 0, sizeof file->skipped);
    file->skipped[SKIP_UNREADABLE] = file->rows - file->trips->len;
    return g_steal_pointer(&file);
}
