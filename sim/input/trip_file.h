/* Reads a CSV file of recorded taxi trips, and counts why any rows had to be skipped. */
#pragma once

#include <glib.h>

#include "base/point.h"
#include "input/cell.h"

struct trip_record {
    int64_t pickup_s; /* since 1970, on the file's own wall clock */
    int64_t duration_s;
    struct point pickup, dropoff;
    int passengers;
};

enum skip {
    SKIP_NONE,
    SKIP_CUT_OFF,
    SKIP_EMPTY,
    SKIP_UNREADABLE,
    SKIP_NO_POSITION,
    SKIP_TOO_FAR,
    SKIP_SAME_PLACE,
    SKIP_NO_DURATION,
    SKIP_TOO_LONG,
    SKIP_OTHER_DAY,
    SKIP_OVER_LIMIT,
    SKIP_COUNT
};

extern const struct skip_reason {
    const char *name;
    const char *words;
} skip_reasons[SKIP_COUNT];

enum trip_use {
    /* Each trip is to be driven as it was recorded, so its duration and distance must be plausible.
     */
    TRIPS_AS_RECORDED,
    /* Only the time of the request and its two ends matter. Durations are 0, and every row that is
     * left out counts as unreadable. */
    TRIPS_AS_REQUESTS,
};

/* Each row below the header is either among the trips or counted as skipped. */
struct trip_file {
    GArray *trips; /* of struct trip_record, earliest first */
    /* The clock is that of the first time in the file. All others are converted to it. */
    int offset_s;
    bool names_offset;
    size_t rows;
    size_t skipped[SKIP_COUNT];
    char *first_bad_cell; /* the line, column and value of the first empty or unreadable one */
};

/* Each returns NULL and a fault for g_free() if the file as a whole cannot be trusted.
 * `order` is needed only for dates such as 03/10/2016, and only if no row gives it away. */
struct trip_file *trip_file_parse(const char *text, enum date_order order, enum trip_use use,
                                  char **fault);
struct trip_file *trip_file_load(const char *path, enum date_order order, enum trip_use use,
                                 char **fault);

/* Prints how many rows were skipped for each reason, and where to see one that cannot be read. */
void trip_file_print_skips(const struct trip_file *file);

void trip_file_free(struct trip_file *file);
typedef struct trip_file TripFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TripFile, trip_file_free)

static inline const struct trip_record *trip_file_at(const struct trip_file *file, size_t index)
{
    return &g_array_index(file->trips, struct trip_record, index);
}
