/* Picks the few hundred spellings that are worth matching against a query with care. */
#pragma once

#include "core/addresses/query.h"

enum { CANDIDATES_MAX = 400 };

/* Fills `spellings` with the most promising first, and returns their number. */
size_t candidates_find(const struct query *query, uint32_t spellings[CANDIDATES_MAX]);
