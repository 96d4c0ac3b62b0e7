/* The fare formula: what a distance and a time cost on given terms, line by line.
 * All money is in the currency's minor unit. */
#pragma once

#include "api/domain/city.h"

/* Everything that a fare depends on besides the distance and the time. */
struct fare_terms {
    struct tariff tariff;
    int64_t fixed;  /* a flat or agreed fare that replaces the tariff's formula, or 0 */
    bool is_agreed; /* the fixed fare is a rider's own price, not a zone's flat fare */
    double surge;
    int64_t discount_percent;
    const json_t *surcharges; /* [{name, amount}] */
};

/* Reads the terms back from a price that price_json() made, or from a trip that was booked at one.
 * They borrow from `billing`. */
struct fare_terms fare_terms_read(const json_t *price, const json_t *billing);

/* Returns the fare as a new array of {kind, amount}, where a surcharge also has a `name`. Lines of
 * 0 are left out. The fare is rounded half up once before any surge and discount, and once after.
 * The lines are the differences between rounded running totals, so they add up to it exactly. */
json_t *fare_lines(const struct fare_terms *terms, int64_t distance_m, int64_t duration_s);

/* Returns the lines for the distance and time that a price was quoted for. */
json_t *fare_lines_as_quoted(const json_t *price, const json_t *billing);

int64_t fare_total(const json_t *lines);

/* Returns a surge that is from 1 to the cap, in whole hundredths. */
double surge_capped(double surge, double surge_max);
