/* Encodes features as they come, and at the end sorts them into blocks of neighbours. */
#include "map-import/drawing/writer.h"

enum { BLOCK_FEATURES_MAX = 32, NAME_CHARACTERS_MAX = 60 };

/* Features are stored in the order of this key: first by the block's sort, and then by place. */
struct sorted_feature {
    uint64_t key;
    struct drawing_feature feature;
};

enum { KEY_PLACE_BITS = 48 };

struct drawing_writer writer_start(void)
{
    return (struct drawing_writer){ g_array_new(false, false, sizeof(struct sorted_feature)),
                                    g_byte_array_new(), g_string_new_len("", 1),
                                    g_hash_table_new(g_str_hash, g_str_equal), MAP_BOX_EMPTY };
}

/* Interleaves the bits of the coordinates, so that near points mostly get near numbers. */
static uint64_t point_z_order(struct map_point at)
{
    uint32_t lat = (uint32_t)at.lat >> 8, lon = (uint32_t)at.lon >> 8;
    uint64_t order = 0;
    for (int bit = KEY_PLACE_BITS / 2 - 1; bit >= 0; bit--)
        order = order << 2 | (lat >> bit & 1) << 1 | (lon >> bit & 1);
    return order;
}

static void writer_write_path(struct drawing_writer *writer, struct drawing_feature *feature,
                              const struct map_point *points, size_t count)
{
    drawing_path_write(writer->paths, points, count);
    for (size_t i = 0; i < count; i++)
        map_box_add(&feature->box, points[i]);
}

static void writer_end_feature(struct drawing_writer *writer, struct drawing_feature feature)
{
    drawing_path_write(writer->paths, NULL, 0);
    uint64_t sort = feature.kind * 2 + (feature.text_at != 0);
    struct sorted_feature sorted = { sort << KEY_PLACE_BITS | point_z_order(feature.box.least),
                                     feature };
    g_array_append_val(writer->features, sorted);
    map_box_add(&writer->box, feature.box.least);
    map_box_add(&writer->box, feature.box.most);
    writer->shapes[feature.kind] += feature.text_at == 0;
    writer->name_count += feature.text_at != 0;
}

void writer_add_line(struct drawing_writer *writer, struct drawing_feature feature, GArray *line)
{
    feature.box = MAP_BOX_EMPTY;
    feature.paths_at = writer->paths->len;
    writer_write_path(writer, &feature, (const struct map_point *)line->data, line->len);
    writer_end_feature(writer, feature);
}

void writer_add_area(struct drawing_writer *writer, enum drawing_kind kind, const GPtrArray *rings)
{
    struct drawing_feature feature = { MAP_BOX_EMPTY, writer->paths->len, .kind = kind };
    for (size_t i = 0; i < rings->len; i++) {
        const GArray *ring = rings->pdata[i];
        writer_write_path(writer, &feature, (const struct map_point *)ring->data, ring->len);
    }
    writer_end_feature(writer, feature);
}

/* Returns the text's offset, or 0 if it is left out. Line breaks and the like become spaces. */
static uint32_t writer_keep_text(struct drawing_writer *writer, const char *text)
{
    if (!text || !text[strspn(text, " \t\r\n")] || g_utf8_strlen(text, -1) > NAME_CHARACTERS_MAX)
        return 0;
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(writer->text_offsets, text));
    if (offset)
        return offset;
    offset = writer->texts->len;
    g_hash_table_insert(writer->text_offsets, (char *)text, GUINT_TO_POINTER(offset));
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_blank = g_unichar_iscntrl(character) || g_unichar_isspace(character);
        g_string_append_unichar(writer->texts, is_blank ? ' ' : character);
    }
    g_string_append_c(writer->texts, '\0');
    return offset;
}

void writer_add_name(struct drawing_writer *writer, struct drawing_feature feature,
                     const char *text, const struct map_point *points, size_t count)
{
    feature.text_at = writer_keep_text(writer, text);
    feature.paths_at = writer->paths->len;
    if (!feature.text_at)
        return;
    writer_write_path(writer, &feature, points, count);
    writer_end_feature(writer, feature);
}

static int key_compare(const void *one, const void *other)
{
    uint64_t key = *(const uint64_t *)one, other_key = *(const uint64_t *)other;
    return (key > other_key) - (key < other_key);
}

/* Adds the feature, which has this index, to the last block or to a new one. */
static void blocks_add(GArray *blocks, const struct drawing_feature *feature, uint32_t index)
{
    struct drawing_block fresh = { feature->box, index, 1, feature->kind, feature->text_at != 0 };
    struct drawing_block *last =
        blocks->len ? &g_array_index(blocks, struct drawing_block, blocks->len - 1) : NULL;
    if (!last || last->count == BLOCK_FEATURES_MAX || last->kind != fresh.kind ||
        last->has_names != fresh.has_names) {
        g_array_append_val(blocks, fresh);
        return;
    }
    last->count++;
    map_box_add(&last->box, feature->box.least);
    map_box_add(&last->box, feature->box.most);
}

GBytes *writer_finish(struct drawing_writer *writer, struct map_box frame)
{
    g_autoptr(GArray) sorted = writer->features;
    g_autoptr(GByteArray) paths = writer->paths;
    g_autoptr(GString) texts = writer->texts;
    g_autoptr(GArray) features = g_array_new(false, false, sizeof(struct drawing_feature));
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct drawing_block));
    g_hash_table_unref(writer->text_offsets);
    g_array_sort(sorted, key_compare);
    for (uint32_t i = 0; i < sorted->len; i++) {
        const struct sorted_feature *next = &g_array_index(sorted, struct sorted_feature, i);
        g_array_append_val(features, next->feature);
        blocks_add(blocks, &next->feature, i);
    }
    const struct layer_array arrays[] = {
        [DRAWING_FRAME] = { &frame, sizeof frame },   [DRAWING_BLOCKS] = LAYER_ARRAY(blocks),
        [DRAWING_FEATURES] = LAYER_ARRAY(features),   [DRAWING_PATHS] = { paths->data, paths->len },
        [DRAWING_TEXTS] = { texts->str, texts->len },
    };
    return layer_pack(arrays, DRAWING_ARRAY_COUNT);
}
