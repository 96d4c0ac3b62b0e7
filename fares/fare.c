/* Computes fares in whole numbers, so that every machine agrees on them. */
#include "fares/fare.h"

/* A metre's share of a kilometre and a second's share of a minute are both whole in these parts. */
enum { PARTS = 3000, PARTS_PER_METRE = PARTS / 1000, PARTS_PER_SECOND = PARTS / 60 };

/* The products below can pass 64 bits for a ride that was left open for months. */
__extension__ typedef __int128 wide;

static int64_t rounded_half_up(wide numerator, int denominator)
{
    return (int64_t)((numerator + denominator / 2) / denominator);
}

struct bill {
    json_t *lines;
    int64_t total;
};

/* Adds the line that brings the running total to `total`. */
static void bill_bring_to(struct bill *bill, const char *kind, const char *name, int64_t total)
{
    if (total != bill->total)
        json_array_append_new(bill->lines, json_pack("{s:s, s:s*, s:I}", "kind", kind, "name", name,
                                                     "amount", (json_int_t)(total - bill->total)));
    bill->total = total;
}

static void bill_add_tariff(struct bill *bill, const struct tariff *tariff, int64_t distance_m,
                            int64_t duration_s)
{
    wide by_distance = (wide)tariff->per_km * distance_m * PARTS_PER_METRE;
    wide by_time = (wide)tariff->per_minute * duration_s * PARTS_PER_SECOND;
    bill_bring_to(bill, "base", NULL, tariff->base);
    bill_bring_to(bill, "distance", NULL, tariff->base + rounded_half_up(by_distance, PARTS));
    bill_bring_to(bill, "time", NULL, tariff->base + rounded_half_up(by_distance + by_time, PARTS));
    bill_bring_to(bill, "minimum", NULL, MAX(bill->total, tariff->minimum));
}

json_t *fare_lines(const struct fare_terms *terms, int64_t distance_m, int64_t duration_s)
{
    struct bill bill = { json_array() };
    if (terms->fixed)
        bill_bring_to(&bill, terms->is_agreed ? "agreed_fare" : "flat_fare", NULL, terms->fixed);
    else
        bill_add_tariff(&bill, &terms->tariff, distance_m, duration_s);

    wide surged_hundredths = (wide)bill.total * llround(terms->surge * 100);
    bill_bring_to(&bill, "surge", NULL, rounded_half_up(surged_hundredths, 100));
    bill_bring_to(&bill, "pool_discount", NULL,
                  rounded_half_up(surged_hundredths * (100 - terms->discount_percent), 100 * 100));

    for (size_t i = 0; i < json_array_size(terms->surcharges); i++) {
        const json_t *surcharge = json_array_get(terms->surcharges, i);
        bill_bring_to(&bill, "surcharge", json_get_text(surcharge, "name"),
                      bill.total + json_get_integer(surcharge, "amount"));
    }
    return bill.lines;
}

struct fare_terms fare_terms_read(const json_t *price, const json_t *billing)
{
    const json_t *tariff = json_object_get(billing, "tariff");
    return (struct fare_terms){
        .tariff = { json_get_integer(tariff, "base"), json_get_integer(tariff, "per_km"),
                    json_get_integer(tariff, "per_minute"), json_get_integer(tariff, "minimum") },
        .fixed = json_get_integer(billing, "fixed"),
        .is_agreed = json_object_get(price, "bidding") != NULL,
        .surge = fmax(1, json_get_number(price, "surge")),
        .discount_percent = json_get_integer(json_object_get(price, "pool"), "discount_percent"),
        .surcharges = json_object_get(billing, "surcharges"),
    };
}

json_t *fare_lines_as_quoted(const json_t *price, const json_t *billing)
{
    struct fare_terms terms = fare_terms_read(price, billing);
    return fare_lines(&terms, json_get_integer(price, "distance_m"),
                      json_get_integer(price, "duration_s"));
}

int64_t fare_total(const json_t *lines)
{
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        total += json_get_integer(json_array_get(lines, i), "amount");
    return total;
}

double surge_capped(double surge, double surge_max)
{
    return floor(fmax(1, fmin(surge, surge_max)) * 100 + 1e-6) / 100;
}
