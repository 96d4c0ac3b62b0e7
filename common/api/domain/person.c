/* The schemas for exporting and erasing a person's data. */
#include "api/domain/person.h"

#include "api/token.h"

static const char *const parts[] = { "profile", "trips",    "offers",   "alarms",
                                     "trails",  "queues",   "trackers", "orders",
                                     "bids",    "auctions", "payments", NULL };

static const struct field export_fields[] = {
    FIELD(struct person_input, person_id, .max = PERSON_ID_MAX),
    FIELD(struct person_input, part, .optional = true, .choices = parts),
    DEFAULTED(struct person_input, limit, 50, 1, 50),
    FIELD(struct person_input, after, .optional = true, .min = 1, .max = 64),
};
const struct schema person_schema = { export_fields, 1, sizeof(struct person_input) };
const struct schema export_schema = SCHEMA(struct person_input, export_fields);

static const struct field erasure_fields[] = {
    FIELD(struct person_input, person_id, .max = PERSON_ID_MAX),
    FIELD(struct person_input, pseudonym, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct person_input, spans, .optional = true),
    FIELD(struct person_input, waits_for, .optional = true),
};
const struct schema erasure_schema = SCHEMA(struct person_input, erasure_fields);
