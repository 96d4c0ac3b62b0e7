/* A drive begins on the street that is nearest to its point, and the middle of a building is often
 * nearest to a side street, which may run the wrong way. Such an address gets a door: a point just
 * beside its own street. */
#include "base/kd_tree.h"
#include "map-import/addresses/draft.h"
#include "map-import/addresses/tags.h"
#include "map-import/streets/car_profile.h"

enum { DOOR_WITHIN_M = 90, KERB_M = 3, PIECE_M = 30, PIECES_COMPARED = 256 };
/* Another street should be this much farther from a door than its own is. For each metre that it
 * falls short, a door would sooner be so many metres farther from its house. */
enum { CLEARANCE_M = 8, SHORTFALL_WEIGHT = 3 };

/* A short, straight part of a street that a car can drive. */
struct piece {
    struct map_point from, to;
    const char *names; /* a list, without case */
};

/* In metres from the house. */
struct offset {
    double east, north;
};

struct line {
    struct offset from, to;
};

/* The pieces around one house: those of its own street, and the others. */
struct block {
    struct line own[PIECES_COMPARED], others[PIECES_COMPARED];
    size_t own_count, other_count;
};

static void pieces_add_between(GArray *pieces, struct piece whole)
{
    int count = (int)ceil(map_point_distance_m(whole.from, whole.to) / PIECE_M);
    for (int i = 0; i < count; i++) {
        struct piece piece = { point_between(whole.from, whole.to, (double)i / count),
                               point_between(whole.from, whole.to, (i + 1.0) / count),
                               whole.names };
        g_array_append_val(pieces, piece);
    }
}

/* No drive begins in a tunnel, and no door opens onto a motorway. */
static void pieces_add_way(GArray *pieces, const struct extract *extract, const struct osm_way *way,
                           struct arena *arena)
{
    struct street street = street_from_tags(way->tags);
    if (street.verdict != WAY_DRIVABLE || street.is_tunnel)
        return;
    g_autoptr(GString) names = g_string_new("");
    if (street.street_class != STREET_MOTORWAY) {
        list_add(names, tags_road_name(way->tags));
        list_add_names(names, way->tags);
    }
    const char *folded = arena_own(arena, g_utf8_casefold(names->str, -1), g_free);
    for (size_t i = 1; i < way->node_count; i++)
        if (way->nodes[i - 1] != OSM_MISSING && way->nodes[i] != OSM_MISSING)
            pieces_add_between(pieces,
                               (struct piece){ extract_node(extract, way->nodes[i - 1])->at,
                                               extract_node(extract, way->nodes[i])->at, folded });
}

static struct kd_tree pieces_tree(const GArray *pieces, struct arena *arena)
{
    struct kd_point *points = ARENA_NEW(arena, struct kd_point, pieces->len);
    for (size_t i = 0; i < pieces->len; i++) {
        const struct piece *piece = &g_array_index(pieces, struct piece, i);
        points[i] = kd_point_at(map_point_degrees(point_between(piece->from, piece->to, 0.5)), i);
    }
    return kd_tree_build(points, pieces->len);
}

static struct offset offset_of(struct map_point at, struct map_point house, double lon_scale)
{
    return (struct offset){ ((double)at.lon - house.lon) * lon_scale * METRES_PER_MAP_STEP,
                            ((double)at.lat - house.lat) * METRES_PER_MAP_STEP };
}

static void block_gather(struct block *block, const struct spot *spot, const GArray *pieces,
                         struct kd_tree tree)
{
    struct neighbour near[PIECES_COMPARED];
    size_t count = kd_tree_nearest(tree, kd_point_at(map_point_degrees(spot->at), 0),
                                   DOOR_WITHIN_M + PIECE_M, PIECES_COMPARED, near);
    g_autofree char *name = g_utf8_casefold(spot->street, -1);
    double lon_scale = map_point_lon_scale(spot->at);
    block->own_count = block->other_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct piece *piece = &g_array_index(pieces, struct piece, near[i].item);
        struct line *line = list_has(piece->names, name) ? &block->own[block->own_count++]
                                                         : &block->others[block->other_count++];
        *line = (struct line){ offset_of(piece->from, spot->at, lon_scale),
                               offset_of(piece->to, spot->at, lon_scale) };
    }
}

/* Returns the line's point that is `ahead_m` past the one nearest to `at`, or else its end. */
static struct offset line_point(struct line line, struct offset at, double ahead_m)
{
    double east = line.to.east - line.from.east, north = line.to.north - line.from.north;
    double length_m = sqrt(east * east + north * north) + 1e-9;
    double along_m =
        ((at.east - line.from.east) * east + (at.north - line.from.north) * north) / length_m;
    double share = CLAMP(CLAMP(along_m, 0, length_m) + ahead_m, 0, length_m) / length_m;
    return (struct offset){ line.from.east + share * east, line.from.north + share * north };
}

static double lines_distance_m(const struct line *lines, size_t count, struct offset at)
{
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct offset nearest = line_point(lines[i], at, 0);
        least = fmin(least, pow(nearest.east - at.east, 2) + pow(nearest.north - at.north, 2));
    }
    return sqrt(least);
}

static double block_shortfall_m(const struct block *block, struct offset at, double own_m)
{
    return fmax(0, own_m + CLEARANCE_M - lines_distance_m(block->others, block->other_count, at));
}

/* Tries the kerb at each metre of the house's own street, unless the house is clearly on it. */
static struct offset block_door(const struct block *block)
{
    struct offset house = { 0 }, best = house;
    double own_m = lines_distance_m(block->own, block->own_count, house), least = INFINITY;
    if (own_m > DOOR_WITHIN_M || block_shortfall_m(block, house, own_m) == 0)
        return house;
    for (size_t i = 0; i < block->own_count; i++)
        for (int ahead_m = -PIECE_M; ahead_m <= PIECE_M; ahead_m++) {
            struct offset at = line_point(block->own[i], house, ahead_m);
            double cost = hypot(at.east, at.north);
            if (cost >= least || cost > DOOR_WITHIN_M)
                continue;
            double share = cost > KERB_M ? 1 - KERB_M / cost : 0;
            struct offset door = { at.east * share, at.north * share };
            cost += SHORTFALL_WEIGHT * block_shortfall_m(block, door, KERB_M);
            best = cost < least ? door : best;
            least = fmin(least, cost);
        }
    return best;
}

static struct map_point spot_door(const struct spot *spot, const GArray *pieces,
                                  struct kd_tree tree)
{
    if (!spot->street)
        return spot->at;
    struct block block;
    block_gather(&block, spot, pieces, tree);
    struct offset door = block_door(&block);
    double east_m = door.east / map_point_lon_scale(spot->at);
    return (struct map_point){ spot->at.lat + (int32_t)lrint(door.north / METRES_PER_MAP_STEP),
                               spot->at.lon + (int32_t)lrint(east_m / METRES_PER_MAP_STEP) };
}

void doors_find(struct draft *draft)
{
    auto_arena arena = { 0 };
    GArray *pieces = arena_array(&arena, sizeof(struct piece));
    for (size_t i = 0; i < draft->extract->ways->len; i++)
        pieces_add_way(pieces, draft->extract, extract_way(draft->extract, i), &arena);
    struct kd_tree tree = pieces_tree(pieces, &arena);
    for (size_t i = 0; i < draft->house_spots->len; i++) {
        struct spot *house = spot_at(draft->house_spots, i);
        house->door = spot_door(house, pieces, tree);
    }
    for (size_t i = 0; i < draft->place_spots->len; i++) {
        struct spot *place = spot_at(draft->place_spots, i);
        place->at = spot_door(place, pieces, tree);
    }
}
