/* A travel model that answers from tables of known times, and records the legs that it lacks.
 * Matching cannot wait for OSRM in the middle of a round, so it runs once to show which legs it
 * needs, and again when their tables have been fetched. */
#pragma once

#include <glib.h>

#include "travel/core/travel.h"

enum { TRAVEL_TABLES_MAX = 128 };

struct leg_cache {
    struct travel_model travel;          /* gives the estimate for a leg that is unknown */
    size_t known_count, estimated_count; /* how many of its answers were of each kind */
    struct travel_table tables[TRAVEL_TABLES_MAX]; /* each is one request to OSRM */
    size_t table_count;

    GHashTable *sites;
    GHashTable *columns[TRAVEL_TABLES_MAX]; /* each table's column numbers, by site */
    GArray *wanted;
};

struct leg_cache *leg_cache_new(void);
void leg_cache_free(struct leg_cache *cache);

/* Returns a leg's time as the tables have it: NAN if it is unknown, and INFINITY if there is no
 * route. A leg that is in no table is noted as wanted. */
double leg_cache_ask(struct leg_cache *cache, struct point from, struct point to);

/* Adds blank tables, of up to `size` points each, for the legs that were asked for and are in no
 * table. They are filled district by district, so that if some legs do not fit, those seldom
 * compete for a car with legs that do. */
void leg_cache_add_tables(struct leg_cache *cache, size_t size);
