/* Orders once they are placed: listing, cancellation, check-in and the expiry of holds. */
#pragma once

#include "api/schema.h"
#include "io/process/job.h"

extern const struct schema order_list_schema, check_in_schema;

struct next order_cancel(struct request *request, const void *input);

/* Expires the orders that have not been paid for in time. */
extern struct job holds_job;
