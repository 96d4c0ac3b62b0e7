/* Makes a map's layer of streets. */
#pragma once

#include "map-import/osm/extract.h"

/* Appends to the summary what was kept and skipped. Returns NULL if no street is left. */
GBytes *streets_layer_build(const struct extract *extract, GString *summary);
