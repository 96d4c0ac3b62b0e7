/* Repairs rings, cuts holes and unites polygons, all by counting how often loops wind round a
 * place.
 *
 * A repaired ring winds once round its inside and not at all elsewhere. So a shell less its holes
 * is where their sum is positive once the holes are reversed, and a union of any number of
 * polygons is where theirs is. No vertex goes through more than three passes. */
#include "s2/merge.h"

#include <s2/s2builderutil_lax_polygon_layer.h>
#include <s2/s2builderutil_snap_functions.h>
#include <s2/s2winding_operation.h>

#include "core/boundaries/ring.h"
#include "s2/complexity.h"

using Rule = S2WindingOperation::WindingRule;

/* Two tracings of one border can differ by the tolerance on each side, and snapping closes that
 * gap. */
static constexpr S1Angle snap_radius = S1Angle::Radians(2 * RING_TOLERANCE_M / EARTH_RADIUS_M);

/* Does nothing once a pass has failed. */
static void pass_run(absl::Span<const Loop> loops, Rule rule,
                     const S2WindingOperation::Options &options, S2LaxPolygonShape *result,
                     S2Error *error)
{
    if (!error->ok())
        return;
    S2WindingOperation operation(std::make_unique<s2builderutil::LaxPolygonLayer>(result), options);
    for (const Loop &loop : loops)
        operation.AddLoop(loop);
    const S2Point north_pole(0, 0, 1);
    operation.Build(north_pole, 0, rule, error);
}

static Loops loops_resolve(absl::Span<const Loop> loops, Rule rule, S2Error *error)
{
    S2LaxPolygonShape polygon;
    pass_run(loops, rule, S2WindingOperation::Options(), &polygon, error);
    Loops result(polygon.num_loops());
    for (int i = 0; i < polygon.num_loops(); i++)
        for (int j = 0; j < polygon.num_loop_vertices(i); j++)
            result[i].push_back(polygon.loop_vertex(i, j));
    return result;
}

/* The first ring is the shell, and the rest are its holes. */
static Loops polygon_repair(absl::Span<const Loop> rings, S2Error *error)
{
    Loops loops = loops_resolve(rings.first(1), Rule::ODD, error);
    if (rings.size() == 1)
        return loops;
    for (const Loop &hole : rings.subspan(1))
        for (const Loop &loop : loops_resolve({ &hole, 1 }, Rule::ODD, error))
            loops.emplace_back(loop.rbegin(), loop.rend());
    return loops_resolve(loops, Rule::POSITIVE, error);
}

/* Vertices at the centres of S2's finest cells encode in a few bytes each. */
static void polygons_unite(const Loops &loops, S2LaxPolygonShape *result, S2Error *error)
{
    s2builderutil::S2CellIdSnapFunction snap(S2CellId::kMaxLevel);
    snap.set_snap_radius(snap_radius);
    pass_run(loops, Rule::POSITIVE, S2WindingOperation::Options(snap), result, error);
}

static Loops outline_loops(const struct outline &outline)
{
    Loops loops(outline.ring_count);
    for (size_t i = 0; i < outline.ring_count; i++)
        for (size_t j = 0; j < outline.rings[i].point_count; j++)
            loops[i].push_back(point_to_s2(outline.rings[i].points[j]));
    return loops;
}

bool outline_merge(const struct outline &outline, S2LaxPolygonShape *polygon, S2Error *error)
{
    const Loops rings = outline_loops(outline);
    if (!complexity_check(rings, snap_radius, error))
        return false;

    Loops repaired;
    for (size_t shell = 0, end; shell < rings.size(); shell = end) {
        for (end = shell + 1; end < rings.size() && outline.rings[end].is_hole;)
            end++;
        for (Loop &loop : polygon_repair({ &rings[shell], end - shell }, error))
            repaired.push_back(std::move(loop));
    }
    polygons_unite(repaired, polygon, error);
    return error->ok();
}
