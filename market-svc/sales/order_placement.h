/* Placing an order in a flash sale, either at once or through the queue. */
#pragma once

#include "api/schema.h"
#include "io/process/job.h"

extern const struct schema order_schema;

struct next order_place(struct request *request, const void *input);

/* Decides the orders that were placed with `Prefer: respond-async`. */
extern struct job queue_job;
