/* Gives the module the C library's allocator in the place of Redis's, so that ASan can see into it.
 */
#pragma once

#include <glib.h>

#include "server.h"

/* They are the same in every run, so that a failure can be repeated. */
static inline void seeded_bytes(unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = g_random_int();
}

static inline void server_use_heap(void)
{
    g_random_set_seed(1);
    server.Calloc = calloc;
    server.Realloc = realloc;
    server.Free = free;
    server.GetRandomBytes = seeded_bytes;
}
