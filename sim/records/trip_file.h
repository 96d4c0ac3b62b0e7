/* A file of recorded taxi trips: the ones that can be played, and why the rest cannot. */
#pragma once

#include <glib.h>

#include "base/point.h"
#include "records/cell.h"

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

/* Each row below the header is either among the trips or counted as skipped. */
struct trip_file {
    GArray *trips; /* of struct trip_record, earliest first */
    size_t rows;
    size_t skipped[SKIP_COUNT];
    char *first_bad_cell; /* the line, column and value of the first empty or unreadable one */
};

/* Each returns NULL and a fault for g_free() if the file as a whole cannot be trusted.
 * `order` is needed only for dates such as 03/10/2016, and only if no row gives it away. */
struct trip_file *trip_file_parse(const char *text, enum date_order order, char **fault);
struct trip_file *trip_file_load(const char *path, enum date_order order, char **fault);

void trip_file_free(struct trip_file *file);
typedef struct trip_file TripFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TripFile, trip_file_free)

/* Days count from 1970. Of two that are as busy, the earlier. */
int64_t trip_file_busiest_day(const struct trip_file *file);
void trip_file_keep_day(struct trip_file *file, int64_t day);

/* Keeps at most `limit` trips, spread evenly. */
void trip_file_thin(struct trip_file *file, size_t limit);

static inline const struct trip_record *trip_file_at(const struct trip_file *file, size_t index)
{
    return &g_array_index(file->trips, struct trip_record, index);
}
