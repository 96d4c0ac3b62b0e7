/* A shape is one indexed S2 polygon; this file builds it, stores it and asks it questions. */
#include "s2/shape.h"

#include <atomic>
#include <glib.h>
#include <s2/mutable_s2shape_index.h>
#include <s2/s2boolean_operation.h>
#include <s2/s2builderutil_lax_polygon_layer.h>
#include <s2/s2cap.h>
#include <s2/s2closest_edge_query.h>
#include <s2/s2contains_point_query.h>
#include <s2/s2latlng_rect_bounder.h>
#include <s2/s2shape_measures.h>

#include "s2/merge.h"

struct shape {
    MutableS2ShapeIndex index;
    const S2LaxPolygonShape *polygon; /* owned by the index */
    struct box box;
    double area_m2;
    S2Cap core; /* lies wholly in the shape */
    std::atomic<int> holders{ 1 };
};

static struct box rect_box(const S2LatLngRect &rect)
{
    return { rect.lat_lo().degrees(), rect.lng_lo().degrees(), rect.lat_hi().degrees(),
             rect.lng_hi().degrees() };
}

static S2LatLngRect box_rect(struct box box)
{
    return S2LatLngRect(S2LatLng::FromDegrees(box.south, box.west).Normalized(),
                        S2LatLng::FromDegrees(box.north, box.east).Normalized());
}

/* No shape holds a pole, so the bounds of its border are the bounds of the shape. */
static struct box polygon_box(const S2LaxPolygonShape &polygon)
{
    S2LatLngRect bound = S2LatLngRect::Empty();
    for (int i = 0; i < polygon.num_loops(); i++) {
        S2LatLngRectBounder bounder;
        for (int j = 0, count = polygon.num_loop_vertices(i); j <= count; j++)
            bounder.AddPoint(polygon.loop_vertex(i, j % count));
        bound = bound.Union(bounder.GetBound());
    }
    return rect_box(bound);
}

/* Returns the largest circle inside the shape around the middle of its box. If that middle is
 * outside the shape, it returns one of the vertices. */
static S2Cap shape_core(const struct shape *shape)
{
    S2Point middle = box_rect(shape->box).GetCenter().ToPoint();
    if (!MakeS2ContainsPointQuery(&shape->index).Contains(middle))
        return S2Cap::FromPoint(shape->polygon->loop_vertex(0, 0));
    S2ClosestEdgeQuery query(&shape->index);
    query.mutable_options()->set_include_interiors(false);
    S2ClosestEdgeQuery::PointTarget target(middle);
    return S2Cap(middle, query.GetDistance(&target));
}

static struct shape *shape_new(std::unique_ptr<S2LaxPolygonShape> polygon)
{
    struct shape *shape = new struct shape;
    shape->polygon = polygon.get();
    shape->box = polygon_box(*polygon);
    shape->area_m2 = S2::GetArea(*polygon) * EARTH_RADIUS_M * EARTH_RADIUS_M;
    shape->index.Add(std::move(polygon));
    shape->index.ForceBuild();
    shape->core = shape_core(shape);
    return shape;
}

struct shape *shape_build(const struct outline *outline, char **fault)
{
    auto polygon = std::make_unique<S2LaxPolygonShape>();
    S2Error error;
    if (!outline_merge(*outline, polygon.get(), &error)) {
        *fault = g_strdup(error.text().c_str());
        return nullptr;
    }
    if (polygon->num_edges() == 0) {
        *fault = g_strdup("the polygons have no area: each is under a metre wide, runs back over "
                          "itself or is covered by its holes");
        return nullptr;
    }
    return shape_new(std::move(polygon));
}

struct shape *shape_retain(struct shape *shape)
{
    shape->holders++;
    return shape;
}

void shape_free(struct shape *shape)
{
    if (shape && --shape->holders == 0)
        delete shape;
}

/* S2's decoder trusts its input, so a SHA-256 digest follows the encoding and is checked first. */
using Digest = std::array<guint8, 32>;

static Digest digest_compute(const void *bytes, size_t size)
{
    Digest digest;
    gsize length = digest.size();
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, static_cast<const guchar *>(bytes), size);
    g_checksum_get_digest(checksum, digest.data(), &length);
    return digest;
}

void *shape_encode(const struct shape *shape, size_t *size)
{
    Encoder encoder;
    shape->polygon->Encode(&encoder, s2coding::CodingHint::COMPACT);
    Digest digest = digest_compute(encoder.base(), encoder.length());
    encoder.Ensure(digest.size());
    encoder.putn(digest.data(), digest.size());
    *size = encoder.length();
    return g_memdup2(encoder.base(), *size);
}

struct shape *shape_decode(const void *bytes, size_t size)
{
    if (size <= sizeof(Digest))
        return nullptr;
    size -= sizeof(Digest);
    Digest digest = digest_compute(bytes, size);
    if (memcmp(digest.data(), static_cast<const char *>(bytes) + size, digest.size()) != 0)
        return nullptr;

    Decoder decoder(bytes, size);
    auto polygon = std::make_unique<S2LaxPolygonShape>();
    return polygon->Init(&decoder) ? shape_new(std::move(polygon)) : nullptr;
}

/* Query objects hold state, so each call makes its own and threads need no lock. */
bool shape_contains(const struct shape *shape, struct point point)
{
    return point_is_valid(point) &&
           MakeS2ContainsPointQuery(&shape->index).Contains(point_to_s2(point));
}

bool shape_border_is_near(const struct shape *shape, struct point point, double distance_m)
{
    if (!point_is_valid(point) || !(distance_m >= 0))
        return false;
    S2ClosestEdgeQuery query(&shape->index);
    query.mutable_options()->set_include_interiors(false);
    S2ClosestEdgeQuery::PointTarget target(point_to_s2(point));
    S1Angle distance = S1Angle::Radians(fmin(distance_m / EARTH_RADIUS_M, M_PI));
    return query.IsDistanceLessOrEqual(&target, S1ChordAngle(distance));
}

bool shapes_are_near(const struct shape *one, const struct shape *other, double distance_m)
{
    /* Among many cities that overlap, this settles most pairs without a look at their edges. */
    if (one->core.Intersects(other->core))
        return true;
    S2ClosestEdgeQuery query(&one->index);
    S2ClosestEdgeQuery::ShapeIndexTarget target(&other->index);
    target.set_include_interiors(true);
    return query.IsDistanceLessOrEqual(&target,
                                       S1ChordAngle(S1Angle::Radians(distance_m / EARTH_RADIUS_M)));
}

double shape_share_outside(const struct shape *shape, const struct shape *other)
{
    S2LaxPolygonShape outside;
    S2BooleanOperation operation(S2BooleanOperation::OpType::DIFFERENCE,
                                 std::make_unique<s2builderutil::LaxPolygonLayer>(&outside));
    S2Error error;
    if (!operation.Build(shape->index, other->index, &error))
        return 0;
    return fmin(1, S2::GetArea(outside) / S2::GetArea(*shape->polygon));
}

struct box shape_box_around(const struct shape *shape, double distance_m)
{
    S1Angle distance = S1Angle::Radians(distance_m / EARTH_RADIUS_M);
    return rect_box(box_rect(shape->box).ExpandedByDistance(distance));
}

size_t shape_ring_count(const struct shape *shape)
{
    return shape->polygon->num_loops();
}

size_t shape_ring_size(const struct shape *shape, size_t ring)
{
    return shape->polygon->num_loop_vertices(static_cast<int>(ring));
}

struct point shape_vertex(const struct shape *shape, size_t ring, size_t index)
{
    S2LatLng vertex(shape->polygon->loop_vertex(static_cast<int>(ring), static_cast<int>(index)));
    return { vertex.lat().degrees(), vertex.lng().degrees() };
}

struct box shape_box(const struct shape *shape)
{
    return shape->box;
}

double shape_area_m2(const struct shape *shape)
{
    return shape->area_m2;
}
