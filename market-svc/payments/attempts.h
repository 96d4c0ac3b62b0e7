/* Starting an attempt to pay for an order or a trip. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

extern const struct schema payment_schema;

struct next payment_create(struct request *request, const void *input);
