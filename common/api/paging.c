/* Defines the input of a list that has no filters, and checks cursors. */
#include "api/paging.h"

static const struct field page_fields[] = { PAGE_FIELDS(struct page) };
const struct schema page_schema = SCHEMA(struct page, page_fields);

static const char bad_cursor[] = "must be the `next` of an earlier page";

/* SQL writes ids in lower case, so a cursor in upper case would fetch the wrong page. */
const char *id_cursor_check(const char *text)
{
    return g_uuid_string_is_valid(text) && !strpbrk(text, "ABCDEF") ? NULL : bad_cursor;
}

const char *number_cursor_check(const char *text)
{
    return g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, NULL, NULL) ? NULL : bad_cursor;
}
