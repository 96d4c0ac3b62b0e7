/* Roads that answer from tables of known times, and note the legs that no table has. */
#pragma once

#include <glib.h>

#include "core/travel/travel.h"

enum { ROAD_TABLES_MAX = 128 };

/* Every way from some points to some others. */
struct road_table {
    struct point *sources, *destinations;
    size_t source_count, destination_count;
    double
        *durations_s; /* a row for each source; NAN if unknown, and INFINITY if there is no way */
};

struct timetable {
    struct travel_model travel;          /* which give the estimate for a leg that is unknown */
    size_t known_count, estimated_count; /* of the answers that they gave */
    struct road_table tables[ROAD_TABLES_MAX];
    size_t table_count;

    GHashTable *sites;
    GHashTable *columns[ROAD_TABLES_MAX]; /* of each table's destinations */
    GArray *wants;
};

struct timetable *timetable_new(void);
void timetable_free(struct timetable *timetable);

/* Adds blank tables, of up to `size` points each, for the legs that were asked for and are in none.
 * They go district by district, so the legs that do not fit seldom compete with those that do. */
void timetable_extend(struct timetable *timetable, size_t size);
