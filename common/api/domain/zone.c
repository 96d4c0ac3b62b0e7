/* The schema of a zone's settings. */
#include "api/domain/zone.h"

const char *const zone_kinds[] = { "airport", "rank", "no_pickup", "area", NULL };

static const struct field zone_terms_fields[] = {
    FIELD(struct zone_terms, id, .max = ZONE_ID_MAX),
    ZONE_TERMS_FIELDS,
};
const struct schema zone_terms_schema = SCHEMA(struct zone_terms, zone_terms_fields);
