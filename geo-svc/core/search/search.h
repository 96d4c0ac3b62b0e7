/* The search for the nearest drivers in one area. The Redis module shows it drivers, and asks it
 * which cells and drivers it need not see. It allocates nothing. */
#pragma once

#include "api/domain/search_terms.h"
#include "api/token.h"
#include "base/geohash.h"
#include "core/drivers/record.h"

/* A blurred search puts each driver at the centre of their geohash cell of this precision. */
enum { BLUR_PRECISION = 7 };

/* It points to the id and to the packed fix, wherever the search was shown them. */
struct found {
    const char *id, *fix;
    double distance_m;
};

/* A gap is the square of a distance in degrees, measured on a flat map that never overstates a
 * distance within the radius. It rules out most cells and drivers with no trigonometry. */
struct search {
    const struct search_terms *terms;
    int64_t fresh_since_ms;
    uint64_t all_traits, any_traits; /* that a driver must have */
    double lon_scale;                /* of that map */
    double gap_max;                  /* beyond which nobody can get into the results */
    double point_gap_max; /* the same for a true point, which blurring may bring nearer */

    struct found *found; /* a heap, with the farthest on top */
    size_t count;

    /* The last point that was measured, since a crowd at one spot shares it. */
    struct point measured;
    double measured_m;
};

/* The terms must outlast the search, and their excluded ids be in the order of strcmp(). `found`
 * needs room for their limit. */
void search_begin(struct search *search, const struct search_terms *terms, int64_t fresh_since_ms,
                  struct found *found);

/* Takes a driver's id and packed record, which must last as long as the results. */
void search_consider(struct search *search, const char *id, const char *record);

/* Sorts the results, nearest first, and returns their number. */
size_t search_end(struct search *search);

/* Orders results by distance, and then by id, for qsort(). */
int found_compare(const void *one, const void *other);

/* Returns the fix as a search with these terms shows it, which may be blurred. */
struct fix found_fix(const struct found *found, const struct search_terms *terms);

/* Returns a bit for each thing that a search may ask of a driver. The union of many drivers' traits
 * shows when none of them will do. */
uint64_t state_traits(const struct driver_state *state);

static inline bool search_may_want(const struct search *search, uint64_t traits)
{
    return (traits & search->all_traits) == search->all_traits && traits & search->any_traits;
}

/* Returns the gap to the nearest point of a box that does not cross the antimeridian. */
static inline double search_gap(const struct search *search, struct box box)
{
    struct point from = search->terms->point;
    double north = from.lat - CLAMP(from.lat, box.south, box.north);
    double east = fabs(from.lon - CLAMP(from.lon, box.west, box.east));
    double other_way = 360 - (box.east - box.west) - east;
    east = MIN(east, other_way) * search->lon_scale;
    return north * north + east * east;
}

static inline bool search_may_reach(const struct search *search, struct packed_point packed)
{
    double lat = packed.lat * (1.0 / STEPS_PER_DEGREE), lon = packed.lon * (1.0 / STEPS_PER_DEGREE);
    return search_gap(search, (struct box){ lat, lon, lat, lon }) <= search->point_gap_max;
}
