/* The input of a list that has no filters. */
#include "api/page.h"

static const struct field page_fields[] = { PAGE_FIELDS(struct page) };
const struct schema page_schema = SCHEMA(struct page, page_fields);
