/* Writes a JSON list of drivers directly as text, since building a tree would cost more than
 * finding them. */
#pragma once

#include <glib.h>

#include "base/point.h"

/* Adds an object to the list that `text` ends in, and leaves it open. `id` may be NULL. */
void listing_add(GString *text, const char *id, struct point point);
