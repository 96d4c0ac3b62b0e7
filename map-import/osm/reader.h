/* Reads the objects of an OpenStreetMap file, in the file's order. This is a thin C face on
 * libosmium. What a callback is given lasts only until it returns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/point.h"

enum osm_kind { OSM_NODE, OSM_WAY, OSM_RELATION, OSM_KIND_COUNT };

/* One node of a way, or one member of a relation. */
struct osm_reference {
    enum osm_kind kind;
    int64_t id;
    const char *role;
};

struct osm_object {
    int64_t id;
    struct point point;      /* a node's */
    const char *const *tags; /* keys and values in turn, ending with NULL */
    const struct osm_reference *parts;
    size_t part_count;
};

struct osm_reading {
    enum osm_kind kind; /* the other kinds are passed over */
    /* Returns false to stop reading. */
    bool (*on_object)(const struct osm_object *object, void *context);
    /* If set, it is told what share of the file has been read. */
    void (*on_progress)(double share, void *context);
    void *context;
};

/* The causes that are given for files that are sound, but of no use. */
#define OSM_NO_STREET_NODES \
    "keeps positions in its ways (LocationsOnWays); import the file that it was made from"
#define OSM_NOT_A_SNAPSHOT "holds changes or history, where an extract of the map itself is needed"

/* Returns why the file cannot be read, for g_free(), or NULL. */
char *osm_read(const char *path, const struct osm_reading *reading);

#ifdef __cplusplus
}
#endif
