/* A map is stored as layers: its streets, its addresses and its drawing. A layer is a list of
 * arrays of plain structs, which a daemon uses where they lie.
 *
 * Stored maps outlive releases. So a struct in a layer has fixed-width members and no padding, and
 * never changes once it is released. A layer may gain arrays at its end: in an older map, those are
 * empty. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct layer_array {
    const void *items;
    size_t size; /* in bytes */
};

/* Describes a whole GArray. */
#define LAYER_ARRAY(array) \
    ((struct layer_array){ (array)->data, (size_t)(array)->len * g_array_get_element_size(array) })

GBytes *layer_pack(const struct layer_array *arrays, size_t count);

/* Returns one of the layer's arrays, which lasts as long as the layer, and gives its length.
 * An array that is cut off is empty. */
const void *layer_items(GBytes *layer, size_t index, size_t item_size, size_t *count);
