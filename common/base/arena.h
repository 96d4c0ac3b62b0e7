/* An arena owns memory and objects that are all freed together, such as those of one request. Each
 * is its own allocation, so that AddressSanitizer still catches an overrun. */
#pragma once

#include <glib.h>

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_entry *newest;
};

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* Returns zeroed memory. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Hands `object`, which may be NULL, to the arena, which will call `destroy` on it. Returns it. */
void *arena_own(struct arena *arena, void *object, GDestroyNotify destroy);

/* Returns an empty array that the arena owns. */
GArray *arena_array(struct arena *arena, size_t item_size);

/* Rewinding to a mark frees whatever the arena was given after the mark was taken. */
struct arena_entry *arena_mark(const struct arena *arena);
void arena_rewind(struct arena *arena, const struct arena_entry *mark);

/* Frees everything, newest first, and leaves the arena empty and ready. */
void arena_clear(struct arena *arena);

/* Declares an arena that is cleared when it goes out of scope. */
#define auto_arena __attribute__((cleanup(arena_clear))) struct arena
