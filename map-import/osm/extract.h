/* The part of an OpenStreetMap file that lies in a box, in memory. Objects name each other by their
 * places in these arrays. The file may be in any order, and may lack objects that others name. */
#pragma once

#include <glib.h>

#include "map-import/osm/reader.h"
#include "roads/map_point.h"

/* Stands for an object that is outside the box, or not in the file. */
#define OSM_MISSING UINT32_MAX

/* Six times all of New York's. */
enum { EXTRACT_NODES_MAX = 60 * 1000 * 1000 };

/* Each struct begins with its id, by which its array is sorted. `tags` are keys and values in turn,
 * in valid UTF-8 and ending with NULL, and may be empty. */
struct osm_node {
    int64_t id;
    struct map_point at;
    const char *const *tags;
};

struct osm_way {
    int64_t id;
    const char *const *tags;
    const uint32_t *nodes;
    uint32_t node_count;
};

struct osm_member {
    enum osm_kind kind;
    uint32_t index; /* always OSM_MISSING for a relation */
    int64_t id;
    const char *role;
};

struct osm_relation {
    int64_t id;
    const char *const *tags;
    const struct osm_member *members;
    uint32_t member_count;
};

/* A way is kept if any of its nodes is, and a relation if any of its members is. */
struct extract {
    const char *path;
    struct map_box box;
    GArray *nodes, *ways, *relations;
    size_t in_file[OSM_KIND_COUNT]; /* how many objects the whole file has */
    struct map_box file_box;        /* around all the file's nodes */

    GStringChunk *texts;
    GPtrArray *lists;
};

/* Reads the file once for each kind of object, so that memory grows with the box and not with the
 * file. On a fault it returns NULL, and sets `fault` to a message for g_free(). */
struct extract *extract_read(const char *path, struct map_box box, void (*on_progress)(double),
                             char **fault);
void extract_free(struct extract *extract);

static inline const struct osm_node *extract_node(const struct extract *extract, size_t index)
{
    return &g_array_index(extract->nodes, struct osm_node, index);
}

static inline const struct osm_way *extract_way(const struct extract *extract, size_t index)
{
    return &g_array_index(extract->ways, struct osm_way, index);
}

static inline const struct osm_relation *extract_relation(const struct extract *extract,
                                                          size_t index)
{
    return &g_array_index(extract->relations, struct osm_relation, index);
}

/* Returns the tag's value, or NULL. */
const char *osm_tag(const char *const *tags, const char *key);

/* Whether the value, which may be NULL, is one of the words, which are separated by spaces. */
bool osm_value_is(const char *value, const char *words);
