/* Where things are in a file of trips: its delimiter, its header and the columns that matter. */
#pragma once

#include "records/sheet.h"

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

struct layout {
    char delimiter;
    size_t header;            /* its index among the sheet's rows */
    int width;                /* of the header */
    int places[COLUMN_COUNT]; /* -1 for a column that is not there */
};

/* Returns a fault for g_free(), or NULL after filling `layout`. */
char *layout_find(const char *text, struct layout *layout);

const char *column_name(enum column column);

/* COLUMN_COUNT for a title that means nothing to us. */
enum column column_from_title(const char *title);
