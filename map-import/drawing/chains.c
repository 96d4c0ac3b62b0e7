/* Measures chains of points, and joins them end to end. */
#include "map-import/drawing/chains.h"

/* How many lines of latitude are tried in the search for an area's middle. */
enum { MIDDLE_TRIES = 7 };

/* The point comes first, so that an end can be searched for by its point. */
struct loose_end {
    struct map_point at;
    uint32_t chain;
    bool is_last;
};

struct joining {
    GArray **waiting; /* a chain becomes NULL here once it has been taken */
    GArray *ends;     /* sorted by their points */
    bool are_directed;
};

GArray *chain_new(void)
{
    return g_array_new(false, false, sizeof(struct map_point));
}

GPtrArray *chains_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

static int point_compare(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct map_point));
}

bool chain_is_ring(const GArray *chain)
{
    struct map_point first = chain_end(chain, false), last = chain_end(chain, true);
    return point_compare(&first, &last) == 0;
}

void chain_reverse(GArray *chain)
{
    struct map_point *points = (struct map_point *)chain->data;
    for (size_t i = 0; i < chain->len / 2; i++) {
        struct map_point swapped = points[i];
        points[i] = points[chain->len - 1 - i];
        points[chain->len - 1 - i] = swapped;
    }
}

struct map_box chains_box(const GPtrArray *chains)
{
    struct map_box box = MAP_BOX_EMPTY;
    for (size_t i = 0; i < chains->len; i++) {
        const GArray *chain = chains->pdata[i];
        for (size_t j = 0; j < chain->len; j++)
            map_box_add(&box, chain_at(chain, j));
    }
    return box;
}

double ring_area(const GArray *ring)
{
    double twice = 0, base = chain_at(ring, 0).lon;
    for (size_t i = 1; i < ring->len; i++) {
        struct map_point from = chain_at(ring, i - 1), to = chain_at(ring, i);
        twice += (from.lon - base + to.lon - base) * (to.lat - from.lat);
    }
    return twice / 2;
}

double segment_crossing(struct map_point from, struct map_point to, int32_t lat)
{
    return from.lon + (double)(to.lon - from.lon) * (lat - from.lat) / (to.lat - from.lat);
}

static int crossing_compare(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* Returns the longitudes at which the rings cross a latitude, from west to east. */
static GArray *rings_crossings(const GPtrArray *rings, int32_t lat)
{
    GArray *crossings = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < rings->len; i++) {
        const GArray *ring = rings->pdata[i];
        for (size_t j = 1; j < ring->len; j++) {
            struct map_point from = chain_at(ring, j - 1), to = chain_at(ring, j);
            if ((from.lat > lat) != (to.lat > lat))
                g_array_append_vals(crossings, &(double){ segment_crossing(from, to, lat) }, 1);
        }
    }
    g_array_sort(crossings, crossing_compare);
    return crossings;
}

/* The middle of the widest stretch is taken, with a preference for the middle latitudes. */
struct map_point rings_middle(const GPtrArray *rings)
{
    struct map_box box = chains_box(rings);
    struct map_point middle = box.least;
    double best = 0;
    for (int try = 1; try <= MIDDLE_TRIES; try++) {
        double share = try / (MIDDLE_TRIES + 1.0);
        int32_t lat = box.least.lat + (int32_t)(share * (box.most.lat - box.least.lat));
        g_autoptr(GArray) crossings = rings_crossings(rings, lat);
        for (size_t i = 0; i + 1 < crossings->len; i += 2) {
            const double *lons = &g_array_index(crossings, double, i);
            double merit = (lons[1] - lons[0]) * share * (1 - share);
            if (merit > best)
                middle = (struct map_point){ lat, (int32_t)((lons[0] + lons[1]) / 2) };
            best = fmax(best, merit);
        }
    }
    return middle;
}

/* Takes a chain that can go on from the point, turned so that it starts there. Returns NULL if
 * there is none. `backwards` says that the chain which ends at the point has been turned round. */
static GArray *joining_take(struct joining *joining, struct map_point at, bool backwards)
{
    const struct loose_end *ends = (const struct loose_end *)joining->ends->data;
    guint index = 0;
    if (!g_array_binary_search(joining->ends, &at, point_compare, &index))
        return NULL;
    while (index > 0 && point_compare(&ends[index - 1], &at) == 0)
        index--;
    for (; index < joining->ends->len && point_compare(&ends[index], &at) == 0; index++) {
        const struct loose_end *end = &ends[index];
        if (!joining->waiting[end->chain] || (joining->are_directed && end->is_last != backwards))
            continue;
        if (end->is_last)
            chain_reverse(joining->waiting[end->chain]);
        return g_steal_pointer(&joining->waiting[end->chain]);
    }
    return NULL;
}

/* Lengthens the chain as far as it goes, and then turns it round. */
static void joining_extend(struct joining *joining, GArray *chain, bool backwards)
{
    while (!chain_is_ring(chain)) {
        g_autoptr(GArray) next = joining_take(joining, chain_end(chain, true), backwards);
        if (!next)
            break;
        g_array_append_vals(chain, &g_array_index(next, struct map_point, 1), next->len - 1);
    }
    chain_reverse(chain);
}

static GArray *loose_ends_list(const GPtrArray *chains)
{
    GArray *ends = g_array_new(false, false, sizeof(struct loose_end));
    for (uint32_t i = 0; i < 2 * chains->len; i++) {
        struct loose_end end = { chain_end(chains->pdata[i / 2], i % 2), i / 2, i % 2 };
        if (!chain_is_ring(chains->pdata[i / 2]))
            g_array_append_val(ends, end);
    }
    g_array_sort(ends, point_compare);
    return ends;
}

void chains_join(GPtrArray *chains, bool are_directed)
{
    if (chains->len < 2)
        return;
    g_autoptr(GArray) ends = loose_ends_list(chains);
    size_t count = 0;
    g_autofree GArray **waiting = (GArray **)g_ptr_array_steal(chains, &count);
    struct joining joining = { waiting, ends, are_directed };
    for (size_t i = 0; i < count; i++) {
        GArray *chain = g_steal_pointer(&waiting[i]);
        if (!chain)
            continue;
        joining_extend(&joining, chain, false);
        joining_extend(&joining, chain, true);
        g_ptr_array_add(chains, chain);
    }
}
