/* Bytes that are being gathered for a reply or a save, in Redis's memory. */
#pragma once

#include "server.h"

/* When zeroed it is empty and ready. */
struct buffer {
    char *bytes;
    size_t length, room;
};

/* Lengthens the buffer by `size`, and returns where the new bytes go. */
static inline char *buffer_extend(struct buffer *buffer, size_t size)
{
    buffer->length += size;
    if (buffer->length > buffer->room) {
        buffer->room = 2 * buffer->length + 512;
        buffer->bytes = server.Realloc(buffer->bytes, buffer->room);
    }
    return buffer->bytes + buffer->length - size;
}

static inline void buffer_clear(struct buffer *buffer)
{
    server.Free(buffer->bytes);
    *buffer = (struct buffer){ 0 };
}

#define auto_buffer __attribute__((cleanup(buffer_clear))) struct buffer
