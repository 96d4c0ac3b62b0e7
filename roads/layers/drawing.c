/* The projection and the encoding that a drawing's writer and its reader share. */
#include "roads/layers/drawing.h"

/* Web Mercator's square ends here. */
#define LATITUDE_MAX 85.0511

G_STATIC_ASSERT(sizeof(struct drawing_feature) == 28 && sizeof(struct drawing_block) == 24);

struct map_point drawing_project(struct map_point at)
{
    double lat = CLAMP(at.lat / MAP_STEPS_PER_DEGREE, -LATITUDE_MAX, LATITUDE_MAX);
    double stretched = atanh(sin(lat * RADIANS_PER_DEGREE)) / RADIANS_PER_DEGREE;
    return (struct map_point){ (int32_t)lrint(stretched * MAP_STEPS_PER_DEGREE), at.lon };
}

struct map_box drawing_project_box(struct map_box box)
{
    return (struct map_box){ drawing_project(box.least), drawing_project(box.most) };
}

struct map_box drawing_boxes_overlap(struct map_box one, struct map_box other)
{
    return (struct map_box){
        { MAX(one.least.lat, other.least.lat), MAX(one.least.lon, other.least.lon) },
        { MIN(one.most.lat, other.most.lat), MIN(one.most.lon, other.most.lon) },
    };
}

static void varint_write(GByteArray *bytes, int32_t number)
{
    uint8_t written[5], *end = written;
    uint32_t rest = (uint32_t)number << 1 ^ (number < 0 ? UINT32_MAX : 0);
    for (; rest >= 0x80; rest >>= 7)
        *end++ = rest | 0x80;
    *end++ = rest;
    g_byte_array_append(bytes, written, end - written);
}

static int32_t varint_read(const uint8_t **cursor)
{
    uint32_t bits = 0, byte = 0x80;
    for (int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
        byte = *(*cursor)++;
        bits |= (byte & 0x7f) << shift;
    }
    return (int32_t)(bits >> 1 ^ -(bits & 1));
}

void drawing_path_write(GByteArray *bytes, const struct map_point *points, size_t count)
{
    varint_write(bytes, (int32_t)count);
    for (size_t i = 0; i < count; i++) {
        varint_write(bytes, points[i].lat - (i ? points[i - 1].lat : 0));
        varint_write(bytes, points[i].lon - (i ? points[i - 1].lon : 0));
    }
}

bool drawing_path_read(const uint8_t **cursor, GArray *points)
{
    g_array_set_size(points, varint_read(cursor));
    struct map_point at = { 0, 0 };
    for (size_t i = 0; i < points->len; i++) {
        at.lat += varint_read(cursor);
        at.lon += varint_read(cursor);
        g_array_index(points, struct map_point, i) = at;
    }
    return points->len > 0;
}

struct drawing *drawing_open(GBytes *bytes)
{
    struct drawing *drawing = g_new(struct drawing, 1);
    size_t count = 0;
    const struct map_box *frame = layer_items(bytes, DRAWING_FRAME, sizeof *frame, &count);
    drawing->bytes = g_bytes_ref(bytes);
    drawing->frame = count > 0 ? *frame : MAP_BOX_EMPTY;
    drawing->blocks =
        layer_items(bytes, DRAWING_BLOCKS, sizeof *drawing->blocks, &drawing->block_count);
    drawing->features = layer_items(bytes, DRAWING_FEATURES, sizeof *drawing->features, &count);
    drawing->paths = layer_items(bytes, DRAWING_PATHS, 1, &count);
    drawing->texts = layer_items(bytes, DRAWING_TEXTS, 1, &count);
    return drawing;
}

void drawing_free(struct drawing *drawing)
{
    g_bytes_unref(drawing->bytes);
    g_free(drawing);
}
