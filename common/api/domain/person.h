/* The inputs for exporting and erasing a person's data. Each daemon does its part, and passes the
 * input on: from market-svc to trip-svc to geo-svc. */
#pragma once

#include "api/schema.h"

struct person_input {
    const char *person_id, *pseudonym, *after;
    json_t *spans, *waits_for;
    int64_t limit;
    int part;
};

extern const struct schema person_schema, export_schema, erasure_schema;
