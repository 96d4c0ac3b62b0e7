/* How well each product was served, in recorded time, from the trips' own histories. */
#pragma once

#include "fleet/rider.h"

void product_stats_add(const struct trip_result *result);

/* Returns {ride, pool, delivery}, without the products that nobody asked for. */
json_t *product_stats_json(void);
