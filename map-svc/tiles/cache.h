/* The images that were asked for most recently, up to a fixed number of bytes. It is used only on
 * the loop. */
#pragma once

#include <glib.h>

/* Returns the image, which lasts until the next tile_cache_put(), or NULL. */
GBytes *tile_cache_get(const char *key);

void tile_cache_put(const char *key, GBytes *image);
