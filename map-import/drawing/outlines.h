/* Makes rings of the pieces of an area's outline, and of the coastline, however they were cut. */
#pragma once

#include "map-import/drawing/chains.h"

/* What is known of the ground that a file covers. All of it is projected. */
struct coverage {
    struct map_box wanted;  /* the city and its margin */
    struct map_box held;    /* the part of that which the file's nodes span */
    struct map_box streets; /* around the streets */
    GArray *dry_land;
};

/* Turns the pieces into the rings of one area. Returns false if the area cannot be made out.
 * If it lacks ways, even whole rings are doubted: one may be a hole in a ring that is missing. */
bool outline_close(GPtrArray *pieces, const struct coverage *coverage, bool is_water,
                   bool lacks_ways);

/* The islands are drawn over the waters. */
struct sea {
    struct map_box frame; /* how far it reaches */
    GPtrArray *waters, *islands;
    size_t skipped; /* waters that would have covered streets */
};

/* Works out the sea from the coastline's pieces, which have the land on their left, and which it
 * changes. `drawn` is the box around everything else that is drawn. */
struct sea sea_build(GPtrArray *coast, const struct coverage *coverage, struct map_box drawn);
void sea_clear(struct sea *sea);

#define auto_sea __attribute__((cleanup(sea_clear))) struct sea
