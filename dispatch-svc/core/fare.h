/* What a ride costs. */
#pragma once

#include "api/city.h"

/* In the currency's minor unit, rounded half up, once. */
int64_t fare_amount(const struct tariff *tariff, int64_t distance_m, int64_t duration_s);
