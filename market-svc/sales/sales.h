/* Creating, editing and listing flash sales. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

extern const struct schema sale_schema, sale_edit_schema, sale_list_schema;

/* How long the id of a ticket type may be. */
enum { TICKET_TYPE_ID_MAX = 40 };

struct next sale_create(struct request *request, const void *input);
struct next sale_edit(struct request *request, const void *input);
