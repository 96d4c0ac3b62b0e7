/* The input of a rating. SQL does the rest. */
#include "routes.h"

struct rating_input {
    const char *trip_id, *comment;
    int64_t stars;
};

static const struct field rating_fields[] = {
    FIELD(struct rating_input, trip_id, .max = 64),
    FIELD(struct rating_input, stars, .min = 1, .max = 5),
    FIELD(struct rating_input, comment, .optional = true, .max = REMARK_MAX),
};
const struct schema rating_schema = SCHEMA(struct rating_input, rating_fields);
