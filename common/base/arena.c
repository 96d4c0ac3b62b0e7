/* Keeps an arena as a linked list of allocations, newest first. */
#include "base/arena.h"

#include <stddef.h>

struct arena_entry {
    struct arena_entry *older;
    void *object;
    GDestroyNotify destroy;
    max_align_t memory[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    struct arena_entry *entry = g_malloc0(sizeof *entry + size);
    entry->older = arena->newest;
    arena->newest = entry;
    return entry->memory;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_own(arena, text, g_free);
}

void *arena_own(struct arena *arena, void *object, GDestroyNotify destroy)
{
    arena_alloc(arena, 0);
    arena->newest->object = object;
    arena->newest->destroy = destroy;
    return object;
}

GArray *arena_array(struct arena *arena, size_t item_size)
{
    return arena_own(arena, g_array_new(FALSE, FALSE, item_size), (GDestroyNotify)g_array_unref);
}

struct arena_entry *arena_mark(const struct arena *arena)
{
    return arena->newest;
}

void arena_rewind(struct arena *arena, const struct arena_entry *mark)
{
    while (arena->newest != mark) {
        struct arena_entry *entry = arena->newest;
        arena->newest = entry->older;
        if (entry->object)
            entry->destroy(entry->object);
        g_free(entry);
    }
}

void arena_clear(struct arena *arena)
{
    arena_rewind(arena, NULL);
}
