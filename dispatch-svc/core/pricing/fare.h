/* What a ride costs. */
#pragma once

#include "api/domain/city.h"

/* In the currency's minor unit, rounded half up, once. */
int64_t fare_amount(const struct tariff *tariff, int64_t distance_m, int64_t duration_s);

/* From 1 to the cap, in whole hundredths. */
double surge_capped(double surge, double surge_max);

/* The fare with a capped surge, and then a discount. Rounded half up, once. */
int64_t fare_adjusted(int64_t amount, double surge, int64_t discount_percent);
