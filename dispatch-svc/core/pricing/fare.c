/* Fares in whole numbers, so that every machine agrees on them. */
#include "core/pricing/fare.h"

/* A thousandth of a kilometre and a sixtieth of a minute are both whole in these. */
enum { PARTS = 3000 };

int64_t fare_amount(const struct tariff *tariff, int64_t distance_m, int64_t duration_s)
{
    int64_t parts = tariff->per_km * distance_m * (PARTS / 1000) +
                    tariff->per_minute * duration_s * (PARTS / 60);
    return MAX(tariff->base + (parts + PARTS / 2) / PARTS, tariff->minimum);
}

double surge_capped(double surge, double surge_max)
{
    return floor(fmax(1, fmin(surge, surge_max)) * 100 + 1e-6) / 100;
}

int64_t fare_adjusted(int64_t amount, double surge, int64_t discount_percent)
{
    return (amount * llround(surge * 100) * (100 - discount_percent) + 5000) / 10000;
}
