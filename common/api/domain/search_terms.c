/* The schema of a search for drivers. */
#include "api/domain/search_terms.h"

#include "api/domain/city.h"

const char *const carried_kinds[] = { "ride", "pool", "delivery", "last_ride", NULL };

static const char *const offers_held[] = { "any", "room", "none", NULL };

static const struct field search_terms_fields[] = {
    FIELD(struct search_terms, point, .schema = &point_schema),
    FIELD(struct search_terms, radius_m, .max = SEARCH_RADIUS_MAX_M),
    FIELD(struct search_terms, limit, .min = 1, .max = SEARCH_LIMIT_MAX),
    FIELD(struct search_terms, needs, .optional = true, .schema = &needs_schema),
    FIELD(struct search_terms, offers, .optional = true, .choices = offers_held),
    FIELD(struct search_terms, joining, .optional = true, .choices = carried_kinds),
    FIELD(struct search_terms, excluded, .optional = true, .max = SEARCH_EXCLUDED_MAX),
    FIELD(struct search_terms, blurred, .optional = true),
};
const struct schema search_terms_schema = SCHEMA(struct search_terms, search_terms_fields);
