/* The search for the nearest drivers: it names cells to read until none can hold a nearer one. */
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

/* The cells to read next, nearest first. None means that the search is over. */
size_t search_next_cells(struct search *search, struct geohash cells[static SEARCH_CELLS_MAX]);

/* The ground that the bucket of such a cell covers. */
struct box bucket_box(struct geohash cell);

bool search_wants_vehicle(const struct search *search, const struct driver_state *state);

/* What reading found: in a coarse cell, a part with a wanted vehicle; in a fine one, a driver,
 * or that its parts hold more. */
void search_add_cell(struct search *search, struct geohash cell);
void search_add_parts(struct search *search, struct geohash cell);
void search_consider(struct search *search, const char *id, const struct record *record);

/* Nearest first. */
const struct found *search_results(const struct search *search, size_t *count);
