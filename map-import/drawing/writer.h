/* Collects a drawing's features, and lays them out as the stored layer. */
#pragma once

#include "map-import/drawing/chains.h"

struct drawing_writer {
    GArray *features;
    GByteArray *paths;
    GString *texts;
    GHashTable *text_offsets;
    struct map_box box;                /* around every feature so far */
    size_t shapes[DRAWING_KIND_COUNT]; /* how many there are of each kind */
    size_t name_count;
};

struct drawing_writer writer_start(void);

/* `feature` gives the kind, the level and the direction. */
void writer_add_line(struct drawing_writer *writer, struct drawing_feature feature, GArray *line);
void writer_add_area(struct drawing_writer *writer, enum drawing_kind kind, const GPtrArray *rings);

/* A text that is NULL, blank or too long to be a name is left out. It must outlast the writer.
 * The feature's box is grown to hold the points. */
void writer_add_name(struct drawing_writer *writer, struct drawing_feature feature,
                     const char *text, const struct map_point *points, size_t count);

/* Returns the layer, and frees what the writer holds. */
GBytes *writer_finish(struct drawing_writer *writer, struct map_box frame);
