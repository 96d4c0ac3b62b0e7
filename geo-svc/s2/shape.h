/* A region of the Earth, backed by Google's S2 library. No argument can make any of these functions
 * abort.
 *
 * A shape never changes, so it may be built on one thread and used on another. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/geohash.h"

struct outline;

/* Builds the union of the outline's polygons, and repairs those that are invalid. Borders move by
 * under a metre. This is slow. It returns NULL and a message for g_free() if nothing with an area
 * remains, or if the edges are too tangled to merge in reasonable time. */
struct shape *shape_build(const struct outline *outline, char **fault);

/* The encoding is S2's own stable one followed by a checksum, for g_free(). Decoding is slow, and
 * gives NULL for damaged bytes. The checksum is not a signature, so decode only what this program
 * stored. */
void *shape_encode(const struct shape *shape, size_t *size);
struct shape *shape_decode(const void *bytes, size_t size);

/* Shapes are reference-counted, so that a worker can use one that the index has dropped. */
struct shape *shape_retain(struct shape *shape);
void shape_free(struct shape *shape);

/* This and the next are false for a point that is not valid. */
bool shape_contains(const struct shape *shape, struct point point);

/* Whether the border passes within `distance_m` of the point, on either side. */
bool shape_border_is_near(const struct shape *shape, struct point point, double distance_m);

/* Whether they overlap, or come within `distance_m` of each other. Slow. */
bool shapes_are_near(const struct shape *one, const struct shape *other, double distance_m);

/* Returns the share of its area, from 0 to 1, that `other` does not cover. This is slow. */
double shape_share_outside(const struct shape *shape, const struct shape *other);

/* Returns a box that holds everything within `distance_m` of the shape. */
struct box shape_box_around(const struct shape *shape, double distance_m);

/* These give the border's rings, holes included, vertex by vertex. */
size_t shape_ring_count(const struct shape *shape);
size_t shape_ring_size(const struct shape *shape, size_t ring);
struct point shape_vertex(const struct shape *shape, size_t ring, size_t index);

struct box shape_box(const struct shape *shape);
double shape_area_m2(const struct shape *shape);

#ifdef __cplusplus
}
#endif
