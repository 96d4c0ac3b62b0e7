/* A graph of a few hundred junctions, small enough for the plainest of searches. */
#include "demo/streets.h"

#include <jansson.h>

#include "base/assertion.h"
#include "base/embedded.h"

extern const struct embedded demo_files[];

/* One direction of the street between two junctions. */
struct block {
    size_t from, to;
    double length_m;
};

static GArray *junctions, *blocks;

static struct point junction_point(size_t junction)
{
    return g_array_index(junctions, struct point, junction);
}

static size_t junction_add(json_t *position)
{
    struct point point = { 0 };
    ASSERT(json_unpack(position, "[F, F]", &point.lon, &point.lat) == 0);
    for (size_t i = 0; i < junctions->len; i++)
        if (junction_point(i).lat == point.lat && junction_point(i).lon == point.lon)
            return i;
    return g_array_append_val(junctions, point)->len - 1;
}

static void street_add(const json_t *line)
{
    for (size_t i = 1; i < json_array_size(line); i++) {
        size_t one = junction_add(json_array_get(line, i - 1));
        size_t other = junction_add(json_array_get(line, i));
        double length_m = point_distance_m(junction_point(one), junction_point(other));
        struct block both_ways[] = { { one, other, length_m }, { other, one, length_m } };
        g_array_append_vals(blocks, both_ways, 2);
    }
}

void streets_load(void)
{
    json_auto_t *map = json_loads(embedded_find(demo_files, "streets.geojson")->text, 0, NULL);
    const json_t *features = json_object_get(map, "features");
    junctions = g_array_new(false, false, sizeof(struct point));
    blocks = g_array_new(false, false, sizeof(struct block));
    for (size_t i = 0; i < json_array_size(features); i++)
        street_add(json_object_get(json_object_get(json_array_get(features, i), "geometry"),
                                   "coordinates"));
    ASSERT(blocks->len > 0);
}

struct point streets_place(GRand *random)
{
    return junction_point(g_rand_int_range(random, 0, (int)junctions->len));
}

static size_t junction_nearest(struct point point)
{
    size_t nearest = 0;
    for (size_t i = 1; i < junctions->len; i++)
        if (point_distance_m(point, junction_point(i)) <
            point_distance_m(point, junction_point(nearest)))
            nearest = i;
    return nearest;
}

/* The block that would be least lengthened by going through the point. */
static const struct block *block_under(struct point point)
{
    const struct block *best = NULL;
    double least_m = INFINITY;
    for (size_t i = 0; i < blocks->len; i++) {
        const struct block *block = &g_array_index(blocks, struct block, i);
        double detour_m = point_distance_m(junction_point(block->from), point) +
                          point_distance_m(point, junction_point(block->to)) - block->length_m;
        if (!best || detour_m < least_m) {
            best = block;
            least_m = detour_m;
        }
    }
    return best;
}

/* At each junction, the way to the goal. */
struct signpost {
    size_t next;
    double distance_m;
};

/* Bellman and Ford's method. Where the goal cannot be reached, a junction points at itself. */
static struct signpost *signposts_to(size_t goal)
{
    struct signpost *posts = g_new0(struct signpost, junctions->len);
    for (size_t i = 0; i < junctions->len; i++)
        posts[i] = (struct signpost){ i, i == goal ? 0 : INFINITY };
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < blocks->len; i++) {
            const struct block *block = &g_array_index(blocks, struct block, i);
            double distance_m = block->length_m + posts[block->to].distance_m;
            if (distance_m < posts[block->from].distance_m) {
                posts[block->from] = (struct signpost){ block->to, distance_m };
                changed = true;
            }
        }
    }
    return posts;
}

GArray *streets_route(struct point from, struct point to)
{
    g_autofree struct signpost *posts = signposts_to(junction_nearest(to));
    const struct block *block = block_under(from);
    bool onward = posts[block->to].distance_m < posts[block->from].distance_m;
    GArray *path = path_new(from);
    for (size_t at = onward ? block->to : block->from;; at = posts[at].next) {
        struct point point = junction_point(at);
        g_array_append_val(path, point);
        if (posts[at].next == at)
            return path;
    }
}
