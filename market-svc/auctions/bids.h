/* Placing and listing bids. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

extern const struct schema bid_schema, bid_list_schema;

struct next bid_place(struct request *request, const void *input);
