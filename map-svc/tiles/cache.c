/* A hash table, and a queue in order of use. A key names the maps that its image was drawn from, so
 * the images of an old map are never asked for again, and drop out in their turn. */
#include "tiles/cache.h"

enum { CACHE_BYTES_MAX = 32 * 1024 * 1024, ENTRY_OVERHEAD_BYTES = 256 };

struct cached_tile {
    GList in_queue;
    char *key;
    GBytes *image;
};

static struct {
    GHashTable *tiles;
    GQueue by_use; /* the latest first */
    size_t bytes;
} cache;

static size_t cached_tile_bytes(const struct cached_tile *tile)
{
    return g_bytes_get_size(tile->image) + ENTRY_OVERHEAD_BYTES;
}

static void cached_tile_free(void *item)
{
    struct cached_tile *tile = item;
    cache.bytes -= cached_tile_bytes(tile);
    g_queue_unlink(&cache.by_use, &tile->in_queue);
    g_bytes_unref(tile->image);
    g_free(tile->key);
    g_free(tile);
}

GBytes *tile_cache_get(const char *key)
{
    struct cached_tile *tile = cache.tiles ? g_hash_table_lookup(cache.tiles, key) : NULL;
    if (!tile)
        return NULL;
    g_queue_unlink(&cache.by_use, &tile->in_queue);
    g_queue_push_head_link(&cache.by_use, &tile->in_queue);
    return tile->image;
}

void tile_cache_put(const char *key, GBytes *image)
{
    if (!cache.tiles)
        cache.tiles = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, cached_tile_free);
    struct cached_tile *tile = g_new(struct cached_tile, 1);
    *tile = (struct cached_tile){ { tile }, g_strdup(key), g_bytes_ref(image) };
    g_hash_table_replace(cache.tiles, tile->key, tile);
    g_queue_push_head_link(&cache.by_use, &tile->in_queue);
    cache.bytes += cached_tile_bytes(tile);
    while (cache.bytes > CACHE_BYTES_MAX) {
        const struct cached_tile *oldest = g_queue_peek_tail(&cache.by_use);
        g_hash_table_remove(cache.tiles, oldest->key);
    }
}
