/* The schemas of a city's settings, with their defaults and limits. */
#include "api/city.h"

/* The longest ride at these rates still costs less than 2^53, which JSON readers hold exactly. */
#define RATE_MAX 1e9

static const struct field tariff_fields[] = {
    FIELD(struct tariff, base, .max = RATE_MAX),
    FIELD(struct tariff, per_km, .max = RATE_MAX),
    FIELD(struct tariff, per_minute, .max = RATE_MAX),
    FIELD(struct tariff, minimum, .max = RATE_MAX),
};
const struct schema tariff_schema = SCHEMA(struct tariff, tariff_fields);

static const char *const dispatch_modes[] = { "direct", "grab", NULL };

#define RULE(member, fallback_, min_, max_)                                                        \
    FIELD(struct dispatch_rules, member, .optional = true, .fallback = (fallback_), .min = (min_), \
          .max = (max_))

static const struct field dispatch_rules_fields[] = {
    FIELD(struct dispatch_rules, mode, .optional = true, .choices = dispatch_modes),
    RULE(offer_s, 15, 1, 600),
    RULE(search_s, 300, 1, 3600),
    RULE(radius_m, 3000, 100, SEARCH_RADIUS_MAX_M),
    RULE(max_radius_m, 15000, 100, SEARCH_RADIUS_MAX_M),
    RULE(grab_size, 10, 1, GRAB_SIZE_MAX),
    RULE(no_show_s, 300, 0, 3600),
    RULE(silence_s, 180, 1, 3600),
};
const struct schema dispatch_rules_schema = SCHEMA(struct dispatch_rules, dispatch_rules_fields);
