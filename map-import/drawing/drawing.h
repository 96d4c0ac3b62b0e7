/* Makes the layer from which map-svc draws tiles. */
#pragma once

#include "map-import/osm/extract.h"

/* Appends what it kept and skipped to the summary. */
GBytes *drawing_layer_build(const struct extract *extract, GString *summary);
