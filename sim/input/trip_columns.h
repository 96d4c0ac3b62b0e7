/* Finds a trip file's delimiter, its header, and the columns that matter. */
#pragma once

#include "input/csv_rows.h"

enum column {
    COLUMN_PICKUP_TIME,
    COLUMN_DROPOFF_TIME,
    COLUMN_PICKUP_LAT,
    COLUMN_PICKUP_LON,
    COLUMN_DROPOFF_LAT,
    COLUMN_DROPOFF_LON,
    COLUMN_PASSENGERS, /* the only one that may be missing */
    COLUMN_COUNT
};

struct trip_columns {
    char delimiter;
    size_t header;            /* the header's index among the rows */
    int width;                /* of the header */
    int places[COLUMN_COUNT]; /* -1 for a column that is not there */
};

/* Returns a fault for g_free(), or NULL after filling `layout`. */
char *trip_columns_find(const char *text, struct trip_columns *layout);

const char *column_name(enum column column);

/* Returns COLUMN_COUNT for a title that is none of these columns. */
enum column column_from_title(const char *title);
