/* The search for the nearest drivers. It names the geohash cells that should be read next, is told
 * what they hold, and ends when no unread cell can hold a nearer driver. */
#pragma once

#include "api/domain/search_terms.h"
#include "api/token.h"
#include "base/geohash.h"
#include "core/drivers/record.h"

enum { SEARCH_CELLS_MAX = 48 };

struct found {
    char id[PERSON_ID_MAX + 1];
    struct fix fix;
    double distance_m;
};

/* The terms must outlast the search. */
struct search *search_new(const struct search_terms *terms, int64_t fresh_since_ms);
void search_free(struct search *search);

/* Gives the cells to read next, nearest first, and returns their number. 0 means that the search is
 * over. */
size_t search_next_cells(struct search *search, struct geohash cells[static SEARCH_CELLS_MAX]);

/* Returns the box that the bucket of such a cell covers. */
struct box bucket_box(struct geohash cell);

bool search_wants_vehicle(const struct search *search, const struct driver_state *state);

/* These tell the search what a cell holds. A coarse cell gives each of its parts that has a wanted
 * vehicle. A fine cell gives its drivers and, if it is crowded, says that its parts hold more. */
void search_add_cell(struct search *search, struct geohash cell);
void search_add_parts(struct search *search, struct geohash cell);
void search_consider(struct search *search, const char *id, const struct record *record);

/* The drivers who are filed under one fine cell. */
struct bucket {
    size_t count;
    GString *ids; /* end to end, each with its NUL; an empty one stands for the cell's parts */
    struct record *records; /* NULL unless they were copied; zeroed for an id that has none */
};
void bucket_clear(struct bucket *bucket);

/* Considers everybody in a bucket whose records were copied for an earlier search. */
void search_consider_bucket(struct search *search, struct geohash cell,
                            const struct bucket *bucket);

const struct search_terms *search_terms_of(const struct search *search);

/* Returns the drivers found so far, nearest first. */
const struct found *search_results(const struct search *search, size_t *count);
