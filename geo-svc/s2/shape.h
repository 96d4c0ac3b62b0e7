/* An area of the Earth, on S2. No argument can make any of these abort.
 *
 * A shape never changes, so it may be built on one thread and used on another. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/geohash.h"

struct outline;

/* The union of the outline's polygons, repaired where they are invalid. Slow.
 * Returns NULL and a message for g_free() if nothing with an area remains, or if the edges are
 * too tangled to merge in reasonable time. Borders move by under a metre. */
struct shape *shape_build(const struct outline *outline, char **fault);

/* S2's own stable encoding and a checksum, for g_free(). Decoding is slow, and gives NULL for
 * damaged bytes. The checksum is no signature: decode only what this program stored. */
void *shape_encode(const struct shape *shape, size_t *size);
struct shape *shape_decode(const void *bytes, size_t size);

/* A shape lasts until each of its holders has freed it. */
struct shape *shape_retain(struct shape *shape);
void shape_free(struct shape *shape);

/* This and the next are false for a point that is not valid. */
bool shape_contains(const struct shape *shape, struct point point);

/* Whether the border passes within `distance_m` of the point, on either side. */
bool shape_border_is_near(const struct shape *shape, struct point point, double distance_m);

/* Whether they overlap, or come within `distance_m` of each other. Slow. */
bool shapes_are_near(const struct shape *one, const struct shape *other, double distance_m);

/* The part of its area, from 0 to 1, that `other` does not cover. Slow. */
double shape_share_outside(const struct shape *shape, const struct shape *other);

/* A box that holds everything within `distance_m` of the shape. */
struct box shape_box_around(const struct shape *shape, double distance_m);

/* The closed lines of the border, holes among them. */
size_t shape_ring_count(const struct shape *shape);
size_t shape_ring_size(const struct shape *shape, size_t ring);
struct point shape_vertex(const struct shape *shape, size_t ring, size_t index);

struct box shape_box(const struct shape *shape);
double shape_area_m2(const struct shape *shape);

#ifdef __cplusplus
}
#endif
