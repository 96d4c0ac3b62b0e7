/* Writes the one line by which a rider knows an address. */
#pragma once

#include "core/addresses/index.h"

/* Finds which sites share a name, and where this map's language puts the house number. */
void index_prepare_labels(struct address_index *index);

/* Returns the name alone. */
const char *site_name(const struct address_index *index, uint32_t site, struct arena *arena);

const char *site_label(const struct address_index *index, uint32_t site, struct arena *arena);
const char *house_label(const struct address_index *index, uint32_t house, struct arena *arena);
