/* A layer is a little-endian GVariant of the type a(tay): for each array, its size and its bytes.
 * The size aligns the bytes for any struct, and shows when a layer has been cut off. */
#include "roads/layers/layer.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define LAYER_TYPE G_VARIANT_TYPE("a(tay)")

GBytes *layer_pack(const struct layer_array *arrays, size_t count)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, LAYER_TYPE);
    for (const struct layer_array *array = arrays; array < arrays + count; array++)
        g_variant_builder_add(&builder, "(t@ay)", (guint64)array->size,
                              g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING, array->items,
                                                      array->size, true, NULL, NULL));
    g_autoptr(GVariant) layer = g_variant_ref_sink(g_variant_builder_end(&builder));
    return g_variant_get_data_as_bytes(layer);
}

const void *layer_items(GBytes *layer, size_t index, size_t item_size, size_t *count)
{
    g_autoptr(GVariant) arrays = g_variant_new_from_bytes(LAYER_TYPE, layer, false);
    *count = 0;
    if (index >= g_variant_n_children(arrays))
        return NULL;
    g_autoptr(GVariant) bytes = NULL;
    guint64 size = 0;
    g_variant_get_child(arrays, index, "(t@ay)", &size, &bytes);
    if (size != g_variant_get_size(bytes))
        return NULL;
    *count = size / item_size;
    return g_variant_get_data(bytes);
}
