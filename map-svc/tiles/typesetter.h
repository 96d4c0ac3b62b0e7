/* Shapes names in any script, with whichever of the system's fonts has their letters. Lengths are
 * in ems. One thread at a time may use a typesetter. */
#pragma once

#include "tiles/style.h"

struct text_size {
    float width, height;
};

/* It is slow to make, since it finds the fonts. */
struct typesetter *typesetter_new(void);

/* The width is 0 if no font has the text's letters. */
struct text_size typesetter_measure(struct typesetter *typesetter, enum drawing_kind kind,
                                    const char *text);

/* Returns the outlines of the letters, around the text's middle, for cairo_path_destroy(). */
cairo_path_t *typesetter_outline(struct typesetter *typesetter, enum drawing_kind kind,
                                 const char *text);
