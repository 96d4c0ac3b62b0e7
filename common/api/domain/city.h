/* A city's settings, which geo-svc keeps and the other daemons work by. */
#pragma once

#include "api/domain/product.h"
#include "api/domain/vehicle.h"
#include "base/point.h"

enum { CITY_ID_MAX = 40, SEARCH_RADIUS_MAX_M = 50000, GRAB_SIZE_MAX = 50 };

extern const char *const pricings[];
enum pricing { PRICING_UPFRONT, PRICING_METERED };

/* Money is in the currency's minor unit. */
struct tariff {
    int64_t base;
    int64_t per_km;
    int64_t per_minute;
    int64_t minimum;
    int pricing;
    int64_t waiting_per_minute, free_waiting_s;
    int64_t cancellation_fee, free_cancel_s;
};

/* The tariff of one vehicle class. `tariff` must come first, because both structs share one table
 * of fields. Whatever an operator leaves out is as in the city's tariff, and geo-svc fills that in
 * before other daemons see it. */
struct class_tariff {
    struct tariff tariff;
    int vehicle_class;
};

enum dispatch_mode { DISPATCH_DIRECT, DISPATCH_GRAB, DISPATCH_BID };

extern const char *const dispatch_policies[];
enum dispatch_policy { POLICY_ASSIGNMENT, POLICY_NEAREST };

struct dispatch_rules {
    int mode;
    int policy;
    int64_t offer_s;
    int64_t search_s;
    int64_t radius_m;
    int64_t max_radius_m;
    int64_t grab_size;
    int64_t no_show_s;
    int64_t silence_s;
    double travel_factor; /* multiplies every travel time */
    int64_t lead_s;       /* how long before a booked pickup its search starts */
    int64_t bid_s, bid_min_percent, bid_max_percent;
    bool pin;
    int64_t next_trip_s; /* how near its end a ride must be for the driver to be given the next */
    int64_t planning_s;  /* how long a rider may go without an offer while plans are improved */
    int64_t boarding_s;  /* how long a car is taken to stand at each pickup */
};

struct demand_rules {
    int64_t window_s; /* how far back demand is counted */
    bool advice;
    double surge_max; /* the highest multiplier; 1 turns surge pricing off */
};

/* A city's forecast of demand is computed this many times in each `window_s`. */
enum { OUTLOOKS_PER_WINDOW = 20 };

/* A car that has moved since it was last advised is taken to be following that advice. */
static inline bool advice_is_followed(struct point advised_from, struct point now_at)
{
    const double beyond_gps_noise_m = 25;
    return point_distance_m(advised_from, now_at) >= beyond_gps_noise_m;
}

/* The forecast's map is made of geohash cells of this precision, and counts the drivers in at most
 * so many of them. */
enum { MAP_PRECISION = 6, MAP_CELLS_MAX = 10000 };

struct city_settings {
    const char *id, *currency, *timezone;
    unsigned products;
    struct tariff tariff;
    struct list class_tariffs;
    struct dispatch_rules dispatch;
    struct pool_terms pool;
    struct delivery_terms delivery;
    struct demand_rules demand;
};

/* The rows that geo-svc's schema of a city shares with city_settings_schema. */
#define CITY_RULES_FIELDS                                                                          \
    FIELD(struct city_settings, products, .optional = true, .choices = products,                   \
          .fallback = (1 << PRODUCT_COUNT) - 1),                                                   \
        FIELD(struct city_settings, tariff, .schema = &tariff_schema),                             \
        FIELD(struct city_settings, class_tariffs, .optional = true,                               \
              .schema = &class_tariff_schema, .max = CLASS_COUNT),                                 \
        FIELD(struct city_settings, dispatch, .optional = true, .schema = &dispatch_rules_schema), \
        FIELD(struct city_settings, pool, .optional = true, .schema = &pool_terms_schema),         \
        FIELD(struct city_settings, delivery, .optional = true, .schema = &delivery_terms_schema), \
        FIELD(struct city_settings, demand, .optional = true, .schema = &demand_rules_schema)

extern const struct schema tariff_schema, class_tariff_schema, dispatch_rules_schema,
    demand_rules_schema, city_settings_schema;
