/* Saves an area as its drivers, packed into chunks. The table and the buckets are not saved but
 * rebuilt, so no payload can describe a broken one. */
#include "type.h"

#include "buffer.h"

enum { ENCODING = 1, METHODS_VERSION = 3, CHUNK_SIZE = 32 * 1024 };

struct type *area_type;

bool saved_drivers_are_valid(struct bytes saved)
{
    struct saved_driver driver;
    do {
        if (!saved_driver_take(&saved, &driver))
            return false;
    } while (bytes_left(saved));
    return true;
}

void saved_drivers_restore(struct bytes saved, struct area *area)
{
    for (struct saved_driver driver; saved_driver_take(&saved, &driver);)
        area_restore(area, &driver);
}

/* Fills the buffer with the drivers from `*cursor` on. Returns false if there are no more. */
static bool chunk_fill(struct buffer *chunk, const struct area *area, uint64_t *cursor)
{
    chunk->length = 0;
    while (*cursor < TABLE_END && chunk->length < CHUNK_SIZE)
        for (struct driver *at = table_scan(&area->table, cursor); at; at = at->next) {
            struct saved_driver saved = { at->record, at->id, at->work ?: "" };
            saved_driver_put(buffer_extend(chunk, saved_driver_size(&saved)), &saved);
        }
    return chunk->length > 0;
}

/* An empty chunk marks the end. */
static void type_save(struct stream *stream, void *area)
{
    auto_buffer chunk = { 0 };
    for (uint64_t cursor = 0; chunk_fill(&chunk, area, &cursor);)
        server.SaveStringBuffer(stream, chunk.bytes, chunk.length);
    server.SaveStringBuffer(stream, "", 0);
}

static void type_rewrite(struct stream *stream, struct string *key, void *area)
{
    auto_buffer chunk = { 0 };
    for (uint64_t cursor = 0; chunk_fill(&chunk, area, &cursor);)
        server.EmitAOF(stream, "FLAGFALL.RESTORE", "sb", key, chunk.bytes, chunk.length);
}

/* Returns whether the chunks were all sound, and had somebody in them. */
static bool chunks_load(struct stream *stream, struct area *area)
{
    for (;;) {
        size_t length = 0;
        auto_buffer chunk = { server.LoadStringBuffer(stream, &length) };
        if (server.IsIOError(stream))
            return false;
        if (length == 0)
            return area->table.count > 0;
        struct bytes saved = { chunk.bytes, chunk.bytes + length };
        if (!saved_drivers_are_valid(saved))
            return false;
        saved_drivers_restore(saved, area);
    }
}

static void *type_load(struct stream *stream, int encoding)
{
    if (encoding != ENCODING) {
        server.LogIOError(stream, "warning",
                          "An area was saved by another version of this module, in encoding %d",
                          encoding);
        return NULL;
    }
    struct area *area = area_new();
    if (chunks_load(stream, area))
        return area;
    server.LogIOError(stream, "warning", "A saved area is damaged");
    area_free(area);
    return NULL;
}

static size_t type_memory_usage(const void *area)
{
    return area_bytes(area);
}

static void type_free(void *area)
{
    area_free(area);
}

/* By this Redis decides whether to free an area on another thread. */
static size_t type_free_effort(struct string *key, const void *area)
{
    return ((const struct area *)area)->table.count + 1;
}

bool area_type_create(struct context *context)
{
    static const struct type_methods methods = {
        .version = METHODS_VERSION,
        .load = type_load,
        .save = type_save,
        .rewrite = type_rewrite,
        .memory_usage = type_memory_usage,
        .free = type_free,
        .free_effort = type_free_effort,
    };
    /* Redis wants a name of exactly nine characters. */
    area_type = server.CreateDataType(context, "ffbuckets", ENCODING, &methods);
    return area_type != NULL;
}
