/* How every list is paged: a reply's `next` is the following request's `after`. */
#pragma once

#include "api/schema.h"

struct page {
    int64_t limit;
    const char *after;
};

/* The rows for `limit` and `after`, for an input struct that has those members beside its
 * filters. */
#define PAGE_FIELDS(type, ...)                                                  \
    FIELD(type, limit, .optional = true, .fallback = 50, .min = 1, .max = 500), \
        FIELD(type, after, .optional = true, .min = 1, .max = 64, __VA_ARGS__)

extern const struct schema page_schema;

/* Checks of `after`, for a list whose cursor is a UUID and for one whose cursor is a number. */
const char *id_cursor_check(const char *text);
const char *number_cursor_check(const char *text);
