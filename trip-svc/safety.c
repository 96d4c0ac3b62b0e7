/* The inputs of ratings, and of operators' calls about alarms. */
#include "api/paging.h"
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

struct alarm_input {
    const char *alarm_id, *resolution, *after;
    int64_t limit;
    int64_t version;
    int status;
};

static const struct field alarm_close_fields[] = {
    FIELD(struct alarm_input, alarm_id, .max = 64),
    FIELD(struct alarm_input, resolution, .optional = true, .max = REMARK_MAX),
    DEFAULTED(struct alarm_input, version, 0, 1, INT32_MAX),
};
const struct schema alarm_close_schema = SCHEMA(struct alarm_input, alarm_close_fields);

static const char *const alarm_statuses[] = { "open", "closed", NULL };
static const struct field alarm_list_fields[] = {
    PAGE_FIELDS(struct alarm_input, .check = id_cursor_check),
    FIELD(struct alarm_input, status, .optional = true, .choices = alarm_statuses),
};
const struct schema alarm_list_schema = SCHEMA(struct alarm_input, alarm_list_fields);
