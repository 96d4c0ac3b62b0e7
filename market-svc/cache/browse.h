/* Reading a sale, an auction, or a page of either. */
#pragma once

#include "io/postgres/postgres.h"

/* The handler that replies with what the route's SQL function returns, through the cache if the
 * caller is a rider. */
struct next sql_browse(struct request *request, const void *input);

/* Gives the reply an ETag, if the row is a single sale or auction. */
void item_entity_tag_add(struct request *request, const struct row *row);
