/* The filters of a list of trips, which SQL then reads. */
#include "api/domain/city.h"
#include "api/paging.h"
#include "routes.h"

struct trip_list_input {
    int64_t limit;
    const char *after, *rider_id, *driver_id, *merchant_id, *passenger, *city;
    int status, product;
    bool stuck;
};

static const char *const statuses[] = { "ordered", "scheduled",   "searching", "accepted",
                                        "arrived", "in_progress", "completed", "canceled",
                                        "expired", NULL };

static const struct field trip_list_fields[] = {
    PAGE_FIELDS(struct trip_list_input, .check = id_cursor_check),
    FIELD(struct trip_list_input, rider_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct trip_list_input, driver_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct trip_list_input, merchant_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct trip_list_input, passenger, .optional = true, .max = 200),
    FIELD(struct trip_list_input, product, .optional = true, .fallback = NO_CHOICE,
          .choices = products),
    FIELD(struct trip_list_input, stuck, .optional = true),
    FIELD(struct trip_list_input, city, .optional = true, .max = CITY_ID_MAX),
    FIELD(struct trip_list_input, status, .optional = true, .fallback = NO_CHOICE,
          .choices = statuses),
};
const struct schema trip_list_schema = SCHEMA(struct trip_list_input, trip_list_fields);
