/* The inputs of the calls that dispatch-svc makes to match trips and to survey demand. SQL answers
 * them. */
#include "api/domain/city.h"
#include "api/paging.h"
#include "routes.h"

struct round_input {
    int64_t limit;
    const char *after, *holder;
    bool newcomers;
    json_t *turns, *proposals;
    struct list drivers;
};

static const struct field round_fields[] = {
    PAGE_FIELDS(struct round_input),
    FIELD(struct round_input, holder, .max = 300),
    FIELD(struct round_input, turns, .optional = true),
    FIELD(struct round_input, newcomers, .optional = true),
};
const struct schema round_schema = SCHEMA(struct round_input, round_fields);

static const struct field proposals_fields[] = { FIELD(struct round_input, proposals) };
const struct schema proposals_schema = SCHEMA(struct round_input, proposals_fields);

static const struct field itineraries_fields[] = { FIELD(struct round_input, drivers,
                                                         .max = 1000) };
const struct schema itineraries_schema = SCHEMA(struct round_input, itineraries_fields);

struct demand_input {
    const char *city, *timezone;
    int64_t window_s, limit;
    bool advice;
};

static const struct field demand_fields[] = {
    FIELD(struct demand_input, city, .max = CITY_ID_MAX),
    FIELD(struct demand_input, timezone, .optional = true, .min = 1, .max = 64),
    FIELD(struct demand_input, window_s, .max = 3600),
    FIELD(struct demand_input, limit, .max = 20000),
    FIELD(struct demand_input, advice, .optional = true),
};
const struct schema demand_schema = SCHEMA(struct demand_input, demand_fields);
