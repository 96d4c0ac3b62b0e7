/* Reads the polygons out of a GeoJSON document. */
#include "core/outline.h"
