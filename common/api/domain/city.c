/* The schemas of a city's settings, with their defaults and limits. */
#include "api/domain/city.h"

/* The longest ride at these rates still costs less than 2^53, so every JSON reader holds it
 * exactly. */
#define RATE_MAX 1e9

const char *const pricings[] = { "upfront", "metered", NULL };

static const struct field tariff_fields[] = {
    FIELD(struct tariff, base, .max = RATE_MAX),
    FIELD(struct tariff, per_km, .max = RATE_MAX),
    FIELD(struct tariff, per_minute, .max = RATE_MAX),
    FIELD(struct tariff, minimum, .max = RATE_MAX),
    FIELD(struct tariff, pricing, .optional = true, .choices = pricings),
    DEFAULTED(struct tariff, waiting_per_minute, 0, 0, RATE_MAX),
    DEFAULTED(struct tariff, free_waiting_s, 180, 0, 3600),
    DEFAULTED(struct tariff, cancellation_fee, 0, 0, RATE_MAX),
    DEFAULTED(struct tariff, free_cancel_s, 120, 0, 3600),
    /* This row must stay last: only a class's tariff has it, and tariff_schema stops before it. */
    FIELD(struct class_tariff, vehicle_class, .choices = vehicle_classes),
};
const struct schema class_tariff_schema = SCHEMA(struct class_tariff, tariff_fields);
const struct schema tariff_schema = { tariff_fields, G_N_ELEMENTS(tariff_fields) - 1,
                                      sizeof(struct tariff) };

static const char *const dispatch_modes[] = { "direct", "grab", "bid", NULL };
const char *const dispatch_policies[] = { "assignment", "nearest", NULL };

static const struct field dispatch_rules_fields[] = {
    FIELD(struct dispatch_rules, mode, .optional = true, .choices = dispatch_modes),
    FIELD(struct dispatch_rules, policy, .optional = true, .choices = dispatch_policies),
    DEFAULTED(struct dispatch_rules, offer_s, 15, 1, 600),
    DEFAULTED(struct dispatch_rules, search_s, 300, 1, 3600),
    DEFAULTED(struct dispatch_rules, radius_m, 3000, 100, SEARCH_RADIUS_MAX_M),
    DEFAULTED(struct dispatch_rules, max_radius_m, 15000, 100, SEARCH_RADIUS_MAX_M),
    DEFAULTED(struct dispatch_rules, grab_size, 10, 1, GRAB_SIZE_MAX),
    DEFAULTED(struct dispatch_rules, no_show_s, 300, 0, 3600),
    DEFAULTED(struct dispatch_rules, silence_s, 180, 1, 3600),
    DEFAULTED(struct dispatch_rules, travel_factor, 1, 0.001, 10),
    DEFAULTED(struct dispatch_rules, lead_s, 1200, 1, 7200),
    DEFAULTED(struct dispatch_rules, bid_s, 30, 1, 600),
    DEFAULTED(struct dispatch_rules, bid_min_percent, 70, 1, 100),
    DEFAULTED(struct dispatch_rules, bid_max_percent, 200, 100, 1000),
    FIELD(struct dispatch_rules, pin, .optional = true),
    DEFAULTED(struct dispatch_rules, next_trip_s, 120, 0, 1800),
    DEFAULTED(struct dispatch_rules, planning_s, 180, 0, 3600),
    DEFAULTED(struct dispatch_rules, boarding_s, 30, 0, 600),
};
const struct schema dispatch_rules_schema = SCHEMA(struct dispatch_rules, dispatch_rules_fields);

static const struct field demand_rules_fields[] = {
    DEFAULTED(struct demand_rules, window_s, 600, 2, 3600),
    FIELD(struct demand_rules, advice, .optional = true, .fallback = true),
    DEFAULTED(struct demand_rules, surge_max, 1, 1, 5),
};
const struct schema demand_rules_schema = SCHEMA(struct demand_rules, demand_rules_fields);

static const struct field city_settings_fields[] = {
    FIELD(struct city_settings, id, .max = CITY_ID_MAX),
    FIELD(struct city_settings, currency, .max = 3),
    FIELD(struct city_settings, timezone, .max = 64),
    CITY_RULES_FIELDS,
};
const struct schema city_settings_schema = SCHEMA(struct city_settings, city_settings_fields);
