/* Asks for one slice after another, and decodes each straight into its place. */
#include "travel/maps/layer_reader.h"

#include "io/postgres/postgres.h"

/* A multiple of 3, which base64 encodes without padding. */
enum { SLICE_SIZE = 768 * 1024 };

struct layer_reading {
    void *callers_state;
    const char *city, *name;
    int64_t revision;
    size_t size, offset;
    guchar *data;
    GBytes *bytes;
    layer_step then;
};

static struct next layer_read(struct request *request);

static struct next layer_finish(struct request *request, GBytes *bytes)
{
    const struct layer_reading *reading = request->state;
    request->state = reading->callers_state;
    return reading->then(request, bytes);
}

/* The row's body is a JSON string, whose quotes the decoder passes over. */
static struct next layer_on_slice(struct request *request, const struct row *row)
{
    struct layer_reading *reading = request->state;
    if (row->problem)
        return layer_finish(request, NULL);
    reading->offset += g_base64_decode_step(
        row->body, strlen(row->body), reading->data + reading->offset, &(int){ 0 }, &(guint){ 0 });
    return layer_read(request);
}

static struct next layer_read(struct request *request)
{
    const struct layer_reading *reading = request->state;
    if (reading->offset >= reading->size)
        return layer_finish(request, reading->bytes);
    return await_pg(request, "flagfall.map_slice",
                    json_pack("{s:s, s:s, s:I, s:I, s:i}", "city", reading->city, "layer",
                              reading->name, "revision", (json_int_t)reading->revision, "offset",
                              (json_int_t)reading->offset, "size", SLICE_SIZE),
                    layer_on_slice);
}

struct next await_layer(struct request *request, const char *city, const char *name,
                        const json_t *listed, layer_step then)
{
    size_t size = json_get_integer(listed, "size");
    guchar *data = g_malloc(size + 3);
    struct layer_reading *reading = ARENA_NEW(&request->arena, struct layer_reading, 1);
    *reading =
        (struct layer_reading){ request->state,
                                city,
                                name,
                                json_get_integer(listed, "revision"),
                                size,
                                .data = data,
                                .bytes = arena_own(&request->arena, g_bytes_new_take(data, size),
                                                   (GDestroyNotify)g_bytes_unref),
                                .then = then };
    request->state = reading;
    return layer_read(request);
}
