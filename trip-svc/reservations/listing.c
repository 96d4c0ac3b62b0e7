/* The filters of a driver's list of bookings, which SQL then reads. */
#include "api/domain/city.h"
#include "api/paging.h"
#include "routes.h"

struct booking_list_input {
    int64_t limit;
    const char *after, *city;
    bool mine;
};

static const struct field booking_list_fields[] = {
    PAGE_FIELDS(struct booking_list_input, .check = id_cursor_check),
    FIELD(struct booking_list_input, city, .optional = true, .min = 1, .max = CITY_ID_MAX),
    FIELD(struct booking_list_input, mine, .optional = true),
};
const struct schema booking_list_schema = SCHEMA(struct booking_list_input, booking_list_fields);
