/* Paints a tile's names, house numbers and one-way arrows. */
#pragma once

#include "tiles/sheets.h"
#include "tiles/typesetter.h"

/* Cairo is set up as for shapes_paint(). */
void labels_paint(cairo_t *cairo, const GArray *sheets, const struct tile *tile,
                  struct typesetter *typesetter);
