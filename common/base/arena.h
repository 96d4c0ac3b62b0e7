/* Memory and objects that all end together. Each is its own allocation, so ASan sees into it. */
#pragma once

#include <glib.h>

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_entry *newest;
};

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* Zeroed memory. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Has the arena destroy `object`, unless it is NULL. Returns it. */
void *arena_own(struct arena *arena, void *object, GDestroyNotify destroy);

/* Rewinding ends whatever came after the mark was taken. */
struct arena_entry *arena_mark(const struct arena *arena);
void arena_rewind(struct arena *arena, const struct arena_entry *mark);

/* Ends everything, newest first, and leaves the arena empty. */
void arena_clear(struct arena *arena);

#define auto_arena __attribute__((cleanup(arena_clear))) struct arena
