/* Listing payments, providers and the ledger, and confirming a payment by hand. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

extern const struct schema payment_list_schema, payment_confirm_schema, ledger_schema;

struct next payments_get(struct request *request, const void *input);
struct next providers_get(struct request *request, const void *input);
