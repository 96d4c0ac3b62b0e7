/* Counts the three kinds of work in S2Builder that can grow quadratically, and stops at a bound. */
#include "s2/complexity.h"

#include <set>

#include <s2/mutable_s2shape_index.h>
#include <s2/s2closest_point_query.h>
#include <s2/s2edge_crossings.h>
#include <s2/s2latlng.h>
#include <s2/s2lax_loop_shape.h>
#include <s2/s2shapeutil_visit_crossing_edge_pairs.h>

static const size_t max_crossings = 50000;
static const int64_t max_edge_pairs = 3000000;
static const size_t max_snaps = 2000000;

/* The vertices and the crossings, to which edges that pass nearby will be snapped. */
using Sites = S2PointIndex<int>;

static bool complexity_refuse(const char *fault, const S2Point &near, S2Error *error)
{
    S2LatLng place(near);
    error->Init(S2Error::RESOURCE_EXHAUSTED,
                "%s, as near [%.5f, %.5f]; dissolve or simplify the polygons", fault,
                place.lng().degrees(), place.lat().degrees());
    return false;
}

/* S2 compares every two edges in a cell, and cannot part edges that run together or meet. */
static bool crowding_check(const MutableS2ShapeIndex &index, S2Error *error)
{
    int64_t pairs = 0, most_edges = 0;
    S2Point worst;
    for (MutableS2ShapeIndex::Iterator it(&index, S2ShapeIndex::BEGIN); !it.done(); it.Next()) {
        int64_t edges = it.cell().num_edges();
        pairs += edges * (edges - 1) / 2;
        if (edges > most_edges) {
            most_edges = edges;
            const S2ClippedShape &clipped = it.cell().clipped(0);
            worst = index.shape(clipped.shape_id())->edge(clipped.edge(0)).v0;
        }
    }
    return pairs <= max_edge_pairs ||
           complexity_refuse("too many edges run together or meet", worst, error);
}

static bool crossings_check(const MutableS2ShapeIndex &index, Sites *sites, S2Error *error)
{
    using s2shapeutil::ShapeEdge;
    using s2shapeutil::ShapeEdgeId;
    std::set<std::pair<ShapeEdgeId, ShapeEdgeId>> crossings; /* S2 may report one many times */
    auto count = [&](const ShapeEdge &one, const ShapeEdge &other, bool) {
        if (crossings.emplace(one.id(), other.id()).second)
            sites->Add(S2::GetIntersection(one.v0(), one.v1(), other.v0(), other.v1()), 0);
        return crossings.size() <= max_crossings ||
               complexity_refuse("edges cross each other too often", one.v0(), error);
    };
    return s2shapeutil::VisitCrossingEdgePairs(index, s2shapeutil::CrossingType::INTERIOR, count);
}

/* Snapping leaves sites a radius apart, so a short edge meets few and need not be looked up. */
static bool snaps_check(const Loops &loops, const Sites &sites, S1Angle snap_radius, S2Error *error)
{
    S2ClosestPointQuery<int> query(&sites);
    query.mutable_options()->set_max_distance(snap_radius);
    size_t snaps = 0;
    for (const Loop &loop : loops)
        for (size_t i = 0; i < loop.size(); i++) {
            const S2Point &from = loop[i], &to = loop[(i + 1) % loop.size()];
            if (S1Angle(from, to) < 40 * snap_radius)
                continue;
            S2ClosestPointQueryEdgeTarget edge(from, to);
            snaps += query.FindClosestPoints(&edge).size();
            if (snaps > max_snaps)
                return complexity_refuse("too many edges run together", from, error);
        }
    return true;
}

bool complexity_check(const Loops &loops, S1Angle snap_radius, S2Error *error)
{
    MutableS2ShapeIndex index;
    Sites sites;
    for (const Loop &loop : loops) {
        index.Add(std::make_unique<S2LaxClosedPolylineShape>(loop));
        for (const S2Point &vertex : loop)
            sites.Add(vertex, 0);
    }
    return crowding_check(index, error) && crossings_check(index, &sites, error) &&
           snaps_check(loops, sites, snap_radius, error);
}
