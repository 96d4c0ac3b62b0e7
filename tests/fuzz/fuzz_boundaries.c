/* Boundaries: GeoJSON gives a shape or a reason. A shape holds no pole and nothing outside its box,
 * and is the same after it has been stored. */
#include "api/json.h"
#include "core/boundaries/outline.h"
#include "fuzz.h"
#include "s2/shape.h"

/* Larger outlines take seconds each, and reach no other code. */
enum { VERTICES_MAX = 1500 };

static size_t outline_check(const struct outline *outline)
{
    size_t vertices = 0;
    ASSERT(outline->ring_count > 0 && !outline->rings[0].is_hole);
    for (size_t i = 0; i < outline->ring_count; i++) {
        const struct outline_ring *ring = &outline->rings[i];
        ASSERT(ring->point_count >= 3);
        for (size_t j = 0; j < ring->point_count; j++)
            ASSERT(point_is_valid(ring->points[j]));
        vertices += ring->point_count;
    }
    ASSERT(vertices <= OUTLINE_MAX_VERTICES);
    return vertices;
}

static void shape_check_point(const struct shape *built, const struct shape *stored,
                              struct point point)
{
    bool is_inside = shape_contains(built, point);
    ASSERT(shape_contains(stored, point) == is_inside);
    ASSERT(!is_inside || box_distance_m(shape_box(built), point) < 1);
}

static void shape_check(const struct shape *built, const struct outline *outline)
{
    size_t size = 0;
    g_autofree uint8_t *bytes = shape_encode(built, &size);
    struct shape *stored = shape_decode(bytes, size);
    ASSERT(stored && shape_area_m2(built) > 0 && shape_area_m2(stored) == shape_area_m2(built));
    ASSERT(!shape_contains(built, (struct point){ 90, 0 }));
    ASSERT(!shape_contains(built, (struct point){ -90, 0 }));
    for (size_t i = 0; i < outline->ring_count; i++) {
        const struct outline_ring *ring = &outline->rings[i];
        struct point one = ring->points[0], other = ring->points[ring->point_count / 2];
        shape_check_point(built, stored, one);
        shape_check_point(built, stored,
                          (struct point){ (one.lat + other.lat) / 2, (one.lon + other.lon) / 2 });
    }
    shape_free(stored);
    bytes[size / 2] ^= 1;
    ASSERT(!shape_decode(bytes, size));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autofree char *fault = NULL;
    json_auto_t *document = json_parse((const char *)bytes, size, &fault);
    if (!document)
        return 0;
    struct outline *outline = outline_read(document, &fault);
    ASSERT(!outline != !fault);
    if (outline && outline_check(outline) <= VERTICES_MAX) {
        struct shape *shape = shape_build(outline, &fault);
        ASSERT(!shape != !fault);
        if (shape)
            shape_check(shape, outline);
        shape_free(shape);
    }
    ASSERT(!fault || (*fault && g_utf8_validate(fault, -1, NULL)));
    outline_free(outline);
    return 0;
}
