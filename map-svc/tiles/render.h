/* Draws a tile as a PNG image. It is transparent where no map is. */
#pragma once

#include "tiles/sheets.h"
#include "tiles/typesetter.h"

GBytes *tile_render(const struct tile *tile, const GArray *sheets, struct typesetter *typesetter);

/* Returns an image of one transparent pixel, which a page stretches to fill any tile. */
GBytes *tile_render_empty(void);
