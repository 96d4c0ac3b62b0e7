/* Repairs the chains that an extract has cut. */
#include "map-import/drawing/cut_ends.h"

enum {
    GAP_MAX_STEPS = 12000, /* about a kilometre */
    /* Every pair of loose ends is compared, so more than these are left as they are. */
    MENDED_ENDS_MAX = 4000,
};

/* An end counts as cut by the frame if it is within a long segment of it, and this share of its
 * longer side. */
#define NEAR_EDGE_STEPS 2000
#define NEAR_EDGE_SHARE 0.05

/* In clockwise order. Each starts at the corner that has its number. */
enum side { SIDE_WEST, SIDE_NORTH, SIDE_EAST, SIDE_SOUTH, SIDE_COUNT };

/* Where a point meets the frame if it goes there by the shortest way. */
struct landing {
    struct map_point at;
    double distance;
    double round; /* the side's number, and the share of it that lies behind */
};

/* An end is numbered twice its chain's index, and one more if it is the last point. */
struct gap {
    double length;
    uint32_t ends[2];
};

struct map_point frame_clamp(const struct map_box *frame, struct map_point at)
{
    return (struct map_point){ CLAMP(at.lat, frame->least.lat, frame->most.lat),
                               CLAMP(at.lon, frame->least.lon, frame->most.lon) };
}

static double frame_longer_side(const struct map_box *frame)
{
    return fmax((double)frame->most.lat - frame->least.lat,
                (double)frame->most.lon - frame->least.lon);
}

struct map_box frame_grown(struct map_box box, double share)
{
    int32_t steps = (int32_t)fmax(0, share * frame_longer_side(&box));
    return (struct map_box){ { box.least.lat - steps, box.least.lon - steps },
                             { box.most.lat + steps, box.most.lon + steps } };
}

static struct map_point frame_corner(const struct map_box *frame, int number)
{
    enum side side = number % SIDE_COUNT;
    return (struct map_point){
        side == SIDE_NORTH || side == SIDE_EAST ? frame->most.lat : frame->least.lat,
        side == SIDE_EAST || side == SIDE_SOUTH ? frame->most.lon : frame->least.lon,
    };
}

GArray *frame_ring(const struct map_box *frame)
{
    GArray *ring = chain_new();
    for (int number = 0; number <= SIDE_COUNT; number++) {
        struct map_point corner = frame_corner(frame, number);
        g_array_append_val(ring, corner);
    }
    return ring;
}

static double steps_between(struct map_point from, struct map_point to)
{
    return hypot((double)to.lat - from.lat, (double)to.lon - from.lon);
}

static struct landing frame_landing(const struct map_box *frame, struct map_point point)
{
    struct map_point inside = frame_clamp(frame, point);
    struct landing nearest = { .distance = INFINITY };
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct map_point from = frame_corner(frame, side), to = frame_corner(frame, side + 1);
        struct map_point at = side % 2 ? (struct map_point){ from.lat, inside.lon }
                                       : (struct map_point){ inside.lat, from.lon };
        double share = steps_between(from, at) / (steps_between(from, to) + 1);
        if (steps_between(inside, at) < nearest.distance)
            nearest = (struct landing){ at, steps_between(inside, at), side + share };
    }
    return nearest;
}

double frame_way_round(const struct map_box *frame, struct map_point from, struct map_point to)
{
    return fmod(frame_landing(frame, to).round - frame_landing(frame, from).round + SIDE_COUNT,
                SIDE_COUNT);
}

void chain_follow_frame(GArray *chain, const struct map_box *frame, struct map_point to)
{
    struct landing start = frame_landing(frame, chain_end(chain, true));
    struct landing finish = frame_landing(frame, to);
    int last_corner = (int)finish.round + (finish.round < start.round ? SIDE_COUNT : 0);
    g_array_append_val(chain, start.at);
    for (int number = (int)start.round + 1; number <= last_corner; number++) {
        struct map_point corner = frame_corner(frame, number);
        g_array_append_val(chain, corner);
    }
    g_array_append_val(chain, finish.at);
    g_array_append_val(chain, to);
}

static struct map_point end_point(const GPtrArray *chains, uint32_t end)
{
    return chain_end(chains->pdata[end / 2], end % 2);
}

bool chains_reach_frame(const GPtrArray *chains, const struct map_box *frame)
{
    for (uint32_t end = 0; end < 2 * chains->len; end++)
        if (!chain_is_ring(chains->pdata[end / 2]) &&
            frame_landing(frame, end_point(chains, end)).distance >
                NEAR_EDGE_STEPS + NEAR_EDGE_SHARE * frame_longer_side(frame))
            return false;
    return true;
}

static void gaps_consider(GArray *gaps, const GPtrArray *chains, const struct map_box *frame,
                          uint32_t one, uint32_t other)
{
    struct map_point from = end_point(chains, one), to = end_point(chains, other);
    struct gap gap = { steps_between(from, to), { one, other } };
    if (gap.length <= GAP_MAX_STEPS &&
        2 * gap.length < frame_landing(frame, from).distance + frame_landing(frame, to).distance)
        g_array_append_val(gaps, gap);
}

static int gap_compare(const void *one, const void *other)
{
    double excess = ((const struct gap *)one)->length - ((const struct gap *)other)->length;
    return (excess > 0) - (excess < 0);
}

/* Returns the gaps that may be bridged, the shortest first. */
static GArray *gaps_list(const GPtrArray *chains, const struct map_box *frame, bool are_directed)
{
    uint32_t loose[MENDED_ENDS_MAX], count = 0;
    for (uint32_t end = 0; end < 2 * chains->len && count < MENDED_ENDS_MAX; end++)
        if (!chain_is_ring(chains->pdata[end / 2]))
            loose[count++] = end;
    GArray *gaps = g_array_new(false, false, sizeof(struct gap));
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < count; j++)
            if (are_directed ? loose[i] % 2 > loose[j] % 2 : i < j)
                gaps_consider(gaps, chains, frame, loose[i], loose[j]);
    g_array_sort(gaps, gap_compare);
    return gaps;
}

void chains_mend(GPtrArray *chains, const struct map_box *frame, bool are_directed)
{
    chains_join(chains, are_directed);
    g_autoptr(GArray) gaps = gaps_list(chains, frame, are_directed);
    g_autofree bool *is_bridged = g_new0(bool, 2 * chains->len);
    for (size_t i = 0; i < gaps->len; i++) {
        const uint32_t *ends = g_array_index(gaps, struct gap, i).ends;
        if (is_bridged[ends[0]] || is_bridged[ends[1]])
            continue;
        is_bridged[ends[0]] = is_bridged[ends[1]] = true;
        struct map_point bridge[] = { end_point(chains, ends[0]), end_point(chains, ends[1]) };
        g_ptr_array_add(chains, g_array_append_vals(chain_new(), bridge, 2));
    }
    if (gaps->len > 0)
        chains_join(chains, are_directed);
}
