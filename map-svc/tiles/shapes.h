/* Paints the areas and lines of one sheet. */
#pragma once

#include <cairo.h>

#include "tiles/sheets.h"

/* Cairo's origin is the tile's corner, and its unit a pixel of a tile that is not doubled. */
void shapes_paint(cairo_t *cairo, const struct sheet *sheet, const struct tile *tile);
