/* Simulated merchants, who look at each order and then confirm or refuse it. */
#pragma once

#include <jansson.h>

#include "api/token.h"

struct order {
    char merchant_id[PERSON_ID_MAX + 1];
    size_t number;
    bool refused;
    int64_t answer_ms;   /* after the booking */
    int64_t ready_at_ms; /* on the wall clock */
};

/* Returns the `order` member of a ride request. */
json_t *order_json(const struct order *order);

/* Tells the merchant of a booked order, as the shop's own system would. The order is copied. */
void merchant_notify(const struct order *order, const char *trip_id);
