/* The limits and field definitions that the inputs of several subjects share. Many inputs are
 * only validated here and then passed to SQL, so their structs are private to their files. */
#pragma once

#include "api/paging.h"
#include "api/schema.h"

/* An id of the wrong shape is not an error, and simply finds nothing, so its limit is generous. */
enum { ID_MAX = 1024 };

enum { TITLE_MAX = 200, QUANTITY_MAX = 1000, DAY_S = 86400, HOLD_MAX_S = 30 * DAY_S };

/* Times QUANTITY_MAX this is still below 2^53, so every JSON reader holds any amount exactly. */
#define PRICE_MAX 1e12

#define CURRENCY_FIELD(type) FIELD(type, currency, .max = 64, .check = currency_check)
#define NEWEST_FIRST(type) PAGE_FIELDS(type, .check = id_cursor_check)
#define ID_FIELD(type) FIELD(type, id, .max = ID_MAX)
#define FILTER(type, member) FIELD(type, member, .optional = true, .max = ID_MAX)
#define STATUS_FILTER(type, names) \
    FIELD(type, status, .optional = true, .fallback = NO_CHOICE, .choices = (names))

/* The input of a route that takes nothing but the {id} in its path. */
struct id_input {
    const char *id;
};

extern const struct schema id_schema;
