/* Makes the layer of addresses, which roads/layers/addresses.h describes. */
#pragma once

#include "map-import/osm/extract.h"

/* Appends to `summary` a line on what it kept and skipped. */
GBytes *addresses_layer_build(const struct extract *extract, GString *summary);
