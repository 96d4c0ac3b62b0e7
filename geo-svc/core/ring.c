/* Turns GeoJSON rings into rings for a sphere. */
#include "core/outline.h"
