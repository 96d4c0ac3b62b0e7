/* The layer from which tiles are drawn. It says what things are, and leaves their look to map-svc,
 * so a new style needs no new import.
 *
 * Its points are map points whose latitude is stretched as Web Mercator stretches it. The world is
 * then a square of 360 degrees a side, and a tile is a plain scaling of a part of it. */
#pragma once

#include "roads/layers/layer.h"
#include "roads/map_point.h"

/* These numbers are stored, so a new kind goes at the end. */
enum drawing_kind {
    DRAWING_NOTHING,
    /* Areas */
    DRAWING_SEA,
    DRAWING_ISLAND,
    DRAWING_AIRPORT,
    DRAWING_HOSPITAL,
    DRAWING_CAMPUS,
    DRAWING_PARK,
    DRAWING_GRASS,
    DRAWING_WOOD,
    DRAWING_PITCH,
    DRAWING_SAND,
    DRAWING_WATER,
    DRAWING_PIER,
    DRAWING_SQUARE,
    DRAWING_APRON,
    DRAWING_BUILDING,
    /* Lines */
    DRAWING_STREAM,
    DRAWING_RIVER,
    DRAWING_JETTY,
    DRAWING_TAXIWAY,
    DRAWING_RUNWAY,
    DRAWING_PATH,
    DRAWING_SIDING,
    DRAWING_RAILWAY,
    DRAWING_PEDESTRIAN,
    DRAWING_SERVICE,
    DRAWING_MINOR,
    DRAWING_LINK,
    DRAWING_RAMP,
    DRAWING_TERTIARY,
    DRAWING_SECONDARY,
    DRAWING_PRIMARY,
    DRAWING_MOTORWAY,
    /* Points, which are only ever names */
    DRAWING_HOUSE_NUMBER,
    DRAWING_STATION,
    DRAWING_NEIGHBOURHOOD,
    DRAWING_SUBURB,
    DRAWING_VILLAGE,
    DRAWING_TOWN,
    DRAWING_CITY,
    DRAWING_KIND_COUNT,
};

enum drawing_array {
    DRAWING_FRAME,    /* one struct map_box, around what the map knows */
    DRAWING_BLOCKS,   /* struct drawing_block */
    DRAWING_FEATURES, /* struct drawing_feature */
    DRAWING_PATHS,    /* what drawing_path_write() writes */
    DRAWING_TEXTS,    /* UTF-8, each text ending with NUL */
    DRAWING_ARRAY_COUNT,
};

enum { DRAWING_TUNNEL = -1, DRAWING_GROUND, DRAWING_TOP_BRIDGE = 3 };

/* A feature is a shape or a name. A shape's paths are one line, or the rings of an area, which is
 * filled by the even-odd rule. A name's path is the line that it follows, or one point. */
struct drawing_feature {
    struct map_box box; /* for the name of an area, the area's */
    uint32_t paths_at;  /* in DRAWING_PATHS */
    uint32_t text_at;   /* in DRAWING_TEXTS, and 0 for a shape */
    uint8_t kind;
    int8_t level;       /* from DRAWING_TUNNEL to DRAWING_TOP_BRIDGE */
    uint8_t is_one_way; /* in the direction of its line */
    uint8_t population; /* a place's, as ten times its natural logarithm; 0 if unknown */
};

/* A run of features of one kind that lie near each other. A search looks at every block. */
struct drawing_block {
    struct map_box box;
    uint32_t first;
    uint16_t count;
    uint8_t kind;
    uint8_t has_names; /* and no shapes */
};

/* A layer, read where it lies. */
struct drawing {
    GBytes *bytes;
    struct map_box frame;
    const struct drawing_block *blocks;
    const struct drawing_feature *features;
    const uint8_t *paths;
    const char *texts;
    size_t block_count;
};

#define DRAWING_WORLD_STEPS (360 * MAP_STEPS_PER_DEGREE)

struct map_point drawing_project(struct map_point at);
struct map_box drawing_project_box(struct map_box box);

static inline bool drawing_boxes_meet(const struct map_box *one, const struct map_box *other)
{
    return one->least.lat <= other->most.lat && one->most.lat >= other->least.lat &&
           one->least.lon <= other->most.lon && one->most.lon >= other->least.lon;
}

/* The part that two boxes share. If there is none, it holds no point. */
struct map_box drawing_boxes_overlap(struct map_box one, struct map_box other);

/* A path is its number of points, and then each point's step from the one before, all as zigzag
 * varints. A feature's paths end with one that has no points. */
void drawing_path_write(GByteArray *bytes, const struct map_point *points, size_t count);

/* Reads the path at the cursor into an array of map points, and returns whether it has any. */
bool drawing_path_read(const uint8_t **cursor, GArray *points);

/* The drawing holds a reference to the bytes until it is freed. */
struct drawing *drawing_open(GBytes *bytes);
void drawing_free(struct drawing *drawing);
