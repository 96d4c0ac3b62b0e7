/* Closes the outlines of areas and of the sea. Where the choice is between too little water and
 * too much, it takes too little. */
#include "map-import/drawing/outlines.h"

#include "map-import/drawing/cut_ends.h"
#include "map-import/drawing/dry_land.h"

/* How much sea is drawn beyond the rest, as a share of the longer side. Around islands it can be
 * generous, but where a coast stops short, what lies beyond is unknown. */
#define AROUND_ISLANDS_SHARE 0.25
#define BEYOND_CUT_COAST_SHARE 0.02

static bool chains_are_rings(const GPtrArray *chains)
{
    for (size_t i = 0; i < chains->len; i++)
        if (!chain_is_ring(chains->pdata[i]))
            return false;
    return true;
}

/* An outline has no direction, so a chain is closed round whichever side is smaller. */
static void chain_close_by_frame(GArray *chain, const struct map_box *frame)
{
    for (size_t i = 0; i < chain->len; i++)
        g_array_index(chain, struct map_point, i) = frame_clamp(frame, chain_at(chain, i));
    g_autoptr(GArray) trial = g_array_copy(chain);
    g_autoptr(GArray) whole = frame_ring(frame);
    chain_follow_frame(trial, frame, chain_end(trial, false));
    if (fabs(ring_area(trial)) > fabs(ring_area(whole)) / 2)
        chain_reverse(chain);
    chain_follow_frame(chain, frame, chain_end(chain, false));
}

/* The share of the frame that the rings enclose, judged by a grid of points. */
static double rings_share(const GPtrArray *rings, const struct map_box *frame)
{
    enum { ROWS = 16 };
    g_autoptr(GArray) grid = chain_new();
    int32_t height = (frame->most.lat - frame->least.lat) / ROWS;
    int32_t width = (frame->most.lon - frame->least.lon) / ROWS;
    for (int i = 0; i < ROWS * ROWS; i++) {
        struct map_point at = { frame->least.lat + i / ROWS * height + height / 2,
                                frame->least.lon + i % ROWS * width + width / 2 };
        g_array_append_val(grid, at);
    }
    return (double)dry_land_count(grid, rings) / grid->len;
}

/* Rings that were closed by the frame enclose either the area or all the rest, as when they are the
 * two banks of a river. Water is the side with fewer streets, and anything else the smaller one. */
static bool rings_are_inside_out(const GPtrArray *rings, const struct map_box *frame,
                                 const GArray *dry_land, bool is_water)
{
    if (is_water && dry_land->len > 0)
        return dry_land_count(dry_land, rings) > dry_land->len / 2;
    return rings_share(rings, frame) > 0.5;
}

/* A file whose ways are whole has stray nodes far outside the ground that it covers. Then the box
 * around its streets is the better guess at where an outline was cut. */
static bool outline_close_by_frame(GPtrArray *chains, const struct coverage *coverage,
                                   bool is_water)
{
    const struct map_box *frame =
        chains_reach_frame(chains, &coverage->held) ? &coverage->held : &coverage->streets;
    if (!map_box_has(frame, frame->least) || !chains_reach_frame(chains, frame))
        return false;
    for (size_t i = 0; i < chains->len; i++)
        if (!chain_is_ring(chains->pdata[i]))
            chain_close_by_frame(chains->pdata[i], frame);
    if (rings_are_inside_out(chains, frame, coverage->dry_land, is_water))
        g_ptr_array_add(chains, frame_ring(frame));
    return true;
}

bool outline_close(GPtrArray *pieces, const struct coverage *coverage, bool is_water,
                   bool lacks_ways)
{
    chains_join(pieces, false);
    if (pieces->len == 0 || (!lacks_ways && chains_are_rings(pieces)))
        return pieces->len > 0;
    chains_mend(pieces, &coverage->held, false);
    if (!chains_are_rings(pieces) && !outline_close_by_frame(pieces, coverage, is_water))
        return false;
    return !is_water ||
           !dry_land_is_flooded(coverage->dry_land, dry_land_count(coverage->dry_land, pieces));
}

static struct map_box sea_frame(const GPtrArray *coast, const struct coverage *coverage,
                                struct map_box drawn)
{
    struct map_box coast_box = chains_box(coast);
    map_box_add(&drawn, coast_box.least);
    map_box_add(&drawn, coast_box.most);
    bool holds_all = memcmp(&coverage->held, &coverage->wanted, sizeof coverage->held) == 0;
    if (chains_are_rings(coast) && !holds_all)
        return drawing_boxes_overlap(coverage->wanted, frame_grown(drawn, AROUND_ISLANDS_SHARE));
    if (chains_reach_frame(coast, &coverage->held))
        return coverage->held;
    return drawing_boxes_overlap(coverage->held, frame_grown(drawn, BEYOND_CUT_COAST_SHARE));
}

/* Returns the index of the shore that starts next, clockwise from the end of `water`, or the number
 * of shores if the start of `water` itself comes first. */
static size_t shore_find_next(const GPtrArray *shores, const GArray *water,
                              const struct map_box *frame)
{
    struct map_point end = chain_end(water, true);
    double shortest = frame_way_round(frame, end, chain_end(water, false));
    size_t next = shores->len;
    for (size_t i = 0; i < shores->len; i++) {
        double way = frame_way_round(frame, end, chain_end(shores->pdata[i], false));
        if (way < shortest)
            next = i;
        shortest = fmin(shortest, way);
    }
    return next;
}

/* The sea is on a shore's right, so its outline turns clockwise wherever it meets the frame. */
static GArray *shores_take_water(GPtrArray *shores, const struct map_box *frame)
{
    GArray *water = g_ptr_array_steal_index_fast(shores, 0);
    for (size_t next; (next = shore_find_next(shores, water, frame)) < shores->len;) {
        g_autoptr(GArray) shore = g_ptr_array_steal_index_fast(shores, next);
        chain_follow_frame(water, frame, chain_end(shore, false));
        g_array_append_vals(water, shore->data, shore->len);
    }
    chain_follow_frame(water, frame, chain_end(water, false));
    return water;
}

static size_t ring_count_streets(GArray *ring, const GArray *dry_land)
{
    g_autoptr(GPtrArray) rings = g_ptr_array_new();
    g_ptr_array_add(rings, ring);
    return dry_land_count(dry_land, rings);
}

/* A clockwise ring is an inland sea, unless it has streets: then it is an island drawn wrongly. */
static void sea_add_ring(struct sea *sea, GArray *ring, const GArray *dry_land)
{
    bool is_island = ring_area(ring) >= 0 || ring_count_streets(ring, dry_land) > 0;
    g_ptr_array_add(is_island ? sea->islands : sea->waters, g_array_ref(ring));
}

static void sea_drop_floods(struct sea *sea, const GArray *dry_land)
{
    g_autoptr(GArray) mainland = dry_land_outside(dry_land, sea->islands);
    for (size_t i = sea->waters->len; i-- > 0;) {
        if (dry_land_is_flooded(dry_land, ring_count_streets(sea->waters->pdata[i], mainland))) {
            g_ptr_array_remove_index_fast(sea->waters, i);
            sea->skipped++;
        }
    }
}

struct sea sea_build(GPtrArray *coast, const struct coverage *coverage, struct map_box drawn)
{
    struct sea sea = { MAP_BOX_EMPTY, chains_new(), chains_new() };
    if (coast->len == 0)
        return sea;
    chains_mend(coast, &coverage->held, true);
    sea.frame = sea_frame(coast, coverage, drawn);
    g_autoptr(GPtrArray) shores = chains_new();
    for (size_t i = 0; i < coast->len; i++) {
        if (chain_is_ring(coast->pdata[i]))
            sea_add_ring(&sea, coast->pdata[i], coverage->dry_land);
        else
            g_ptr_array_add(shores, g_array_ref(coast->pdata[i]));
    }
    if (shores->len == 0 && sea.islands->len > 0)
        g_ptr_array_add(sea.waters, frame_ring(&sea.frame));
    while (shores->len > 0)
        g_ptr_array_add(sea.waters, shores_take_water(shores, &sea.frame));
    sea_drop_floods(&sea, coverage->dry_land);
    return sea;
}

void sea_clear(struct sea *sea)
{
    g_ptr_array_unref(sea->waters);
    g_ptr_array_unref(sea->islands);
}
